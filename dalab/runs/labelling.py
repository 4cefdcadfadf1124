"""A fitted run's predictions and how sure they are. Nothing here reads the target's labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dalab.active.accuracy_range import Estimate, estimate_accuracy, updated
from dalab.active.learner import Posterior, Prior
from dalab.active.temperature import temperature_for, tempered
from dalab.autoda import alternatives
from dalab.core.arrays import Array
from dalab.methods.base.adapter import Adapter
from dalab.runs.fit import Fit, shared_fit, target_probabilities
from dalab.runs.run import Run
from dalab.runs.scores import content_order, twin_numbers
from dalab.runs.shift import Shift, shifts
from dalab.runtime.cache import remember
from dalab.runtime.parallel import own_threads


@dataclass(frozen=True, eq=False, repr=False)
class Labelling:
    run: Run
    fit: Fit

    @property
    def model(self) -> Adapter:
        """The fitted estimator. It knows nothing of the run's answers."""
        return self.fit.model

    def _derived[T](self, name: object, compute: Callable[[], T]) -> T:
        return remember((self.fit.id, name), compute, read_only=True)

    @cached_property
    def shifts(self) -> list[Shift]:
        return shifts(self.run)

    @property
    def is_explained(self) -> bool:
        """Whether the two-sample tests confirm an explanation of each target's shift."""
        return all(shift.is_confirmed for shift in self.shifts)

    @property
    def classes(self) -> Array:
        """The sources' classes, then any that only the answers have."""
        return self.posterior.classes if self.run.learns else self.model.classes_

    @cached_property
    def predictions(self) -> Array:
        """A class for each target row, in the input's order."""
        if self.run.learns:
            return self.classes[self.uncalibrated.argmax(1)]
        return self.model.history_[-1].labels

    @cached_property
    def uncalibrated(self) -> Array:
        """Probabilities, for each target row and each of `classes`."""
        if self.run.learns:
            return self.posterior.probabilities
        return target_probabilities(self.run, self.fit)

    def uncalibrated_of(self, X: Array, target: int) -> Array:
        """The same for later rows of the target with that `sample_domain`."""
        domain = np.full(X.shape[0], target)
        if self.run.learns:
            return self.posterior.correction(self.prior.candidates(X, domain))
        return self.model.predict_proba(X, domain)

    @cached_property
    def temperature(self) -> float:
        """The one at which the mean confidence is the likeliest accuracy."""
        return temperature_for(self.uncalibrated[self._unanswered], self._estimate.middle)

    @cached_property
    def probabilities(self) -> Array:
        calibrated = tempered(self.uncalibrated, self.temperature)
        if self.run.learns:
            calibrated[self.posterior.positions] = self.uncalibrated[self.posterior.positions]
        return calibrated

    @cached_property
    def confidence(self) -> Array:
        """The probability that each prediction is right."""
        return self.probabilities.max(1)

    @property
    def estimate(self) -> tuple[float, float] | None:
        """A 90% range for the accuracy on the rows that were not answered, if there are any."""
        if len(self.run.answers) == self.run.target_size:
            return None
        return self._estimate.low, self._estimate.high

    @property
    def twins(self) -> Array:
        return self._derived("twins", lambda: twin_numbers(self.run))

    @cached_property
    def prior(self) -> Prior:
        def prepare() -> Prior:
            run, model = self.run.without_answers(), self.model
            temperature = 1 if model.is_calibrated else Labelling(run, self.fit).temperature
            with own_threads():
                others = {
                    run.ids[s.target]: s.alternatives()
                    for s in self.shifts
                    if run.algorithm.diagnoses
                }
                weights = alternatives.prior_weights(self.is_explained)
                return Prior.of(
                    model, run.target_rows(), content_order(run), temperature, others, weights
                )

        return self._derived("prior", prepare)

    @cached_property
    def posterior(self) -> Posterior:
        return self._derived(self.run.key, lambda: Posterior.of(self.prior, self.run.answers))

    @property
    def _unanswered(self) -> Array:
        """The rows without an answer, or all if there is none."""
        rows = np.delete(np.arange(len(self.uncalibrated)), list(self.run.answers))
        return rows if len(rows) else np.arange(len(self.uncalibrated))

    @cached_property
    def _estimate(self) -> Estimate:
        run, rows = self.run, self._unanswered
        judge = self if run.judge() == run else Labelling(run.judge(), shared_fit(run.judge()))
        confidence = judge.uncalibrated[rows, self.uncalibrated[rows].argmax(1)]
        labels = self.uncalibrated.argmax(1)
        priors = [shift.drift_prior(None if run.learns else labels) for shift in self.shifts]
        weights = np.average(priors, 0, [len(run.data[name]) for name in run.targets])
        if run.learns:
            guesses = self.posterior.correction.held_out.argmax(1)
            held_out = judge.posterior.correction.held_out[np.arange(len(guesses)), guesses]
            weights = updated(weights, held_out, guesses == self.posterior.labels)
        return estimate_accuracy(confidence, weights, run.first_row())
