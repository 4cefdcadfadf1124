"""A fitted run whose labels are classes: its predictions, how sure they are, and its scores."""

from functools import cached_property

import numpy as np
from sklearn.metrics import roc_auc_score

from dalab.active.accuracy_range import Estimate, estimate_accuracy, updated
from dalab.active.learner import Posterior, Prior
from dalab.active.selection import most_informative
from dalab.active.temperature import temperature_for, tempered
from dalab.autoda import alternatives
from dalab.core.arrays import Array
from dalab.runs.fit import shared_fit, target_probabilities
from dalab.runs.scored import Result
from dalab.runs.scores import consistency, content_order
from dalab.runs.shift import ClassShift
from dalab.runs.truth import Truth
from dalab.runtime.parallel import own_threads


class ClassResult(Result):
    shifts: list[ClassShift]  # type: ignore[assignment]

    @property
    def KEPT(self) -> tuple[str, ...]:  # type: ignore[override]
        return "shifts", "temperature", "estimate", *(["prior", "posterior"] * self.run.learns)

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

    def predict_later(self, X: Array, target: int) -> Array:
        if self.run.learns:
            return self.classes[self.uncalibrated_of(X, target).argmax(1)]
        return self.model.predict(X, np.full(X.shape[0], target))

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
    def order(self) -> Array:
        return self.prior.order

    @property
    def places(self) -> Array:
        return self.prior.predicted.views["position"]

    @property
    def certainty(self) -> dict[str, Array]:
        return {"confidence": self.confidence}

    @property
    def doubt(self) -> Array:
        return -self.confidence

    def choose(self, pool: Array, answered: Array, count: int) -> list[int]:
        predicted = self.prior.predicted
        probabilities = self.uncalibrated if self.run.learns else predicted.probabilities[0]
        views = predicted[pool].views, predicted[answered].views
        return pool[most_informative(views[0], probabilities[pool], views[1], count)].tolist()

    @cached_property
    def prior(self) -> Prior:
        def prepare() -> Prior:
            run, model = self.run.without_answers(), self.model
            temperature = 1 if model.is_calibrated else ClassResult(run, self.fit).temperature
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
        judge = self if run.judge() == run else ClassResult(run.judge(), shared_fit(run.judge()))
        confidence = judge.uncalibrated[rows, self.uncalibrated[rows].argmax(1)]
        labels = self.uncalibrated.argmax(1)
        priors = [shift.drift_prior(None if run.learns else labels) for shift in self.shifts]
        weights = np.average(priors, 0, [len(run.data[name]) for name in run.targets])
        if run.learns:
            guesses = self.posterior.correction.held_out.argmax(1)
            held_out = judge.posterior.correction.held_out[np.arange(len(guesses)), guesses]
            weights = updated(weights, held_out, guesses == self.posterior.labels)
        return estimate_accuracy(confidence, weights, run.first_row())

    @cached_property
    def truth(self) -> Truth:
        return Truth.of(self.run)

    @property
    def accuracy(self) -> float | None:
        return self.score

    @property
    def accuracy_per_iteration(self) -> list[float | None] | None:
        return self.score_per_iteration

    @cached_property
    def consistency(self) -> float:
        """A score of the fit, from 0 to 1, that needs no target labels."""
        return consistency(self.run, self.model.history_[-1].labels)

    @cached_property
    def balanced_accuracy(self) -> float | None:
        return self.second_score

    @cached_property
    def auc(self) -> float | None:
        """The area under the ROC curve, if the sources and the target have the same two classes."""
        labels, classes = self.truth.labels[self.truth.known], self.classes.tolist()
        if len(classes) != 2 or {*labels} != {*classes}:
            return None
        return float(roc_auc_score(labels == classes[1], self.uncalibrated[self.truth.known, 1]))
