"""A fitted run: its predictions, how sure they are, and their scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from dalab.active.accuracy_range import Estimate, estimate_accuracy, power_for, sharpened
from dalab.active.learner import Learnt, Prior
from dalab.core.arrays import Array
from dalab.methods.base.adapter import Adapter
from dalab.runs.fit import Callback, Fit, new_fit, share, shared_fit
from dalab.runs.run import Run, show
from dalab.runs.scores import consistency, problem_of
from dalab.runs.shift import Shift, shifts
from dalab.runs.truth import Truth
from dalab.runtime.cache import remember
from dalab.runtime.parallel import own_threads

T = TypeVar("T")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    run: Run
    fit: Fit

    @property
    def model(self) -> Adapter:
        """The fitted estimator. It knows nothing of the run's answers."""
        return self.fit.model

    @property
    def seconds(self) -> float:
        return self.fit.seconds

    def __repr__(self) -> str:
        figures = ", ".join(f"{name.lower()} {value}" for name, value in self._figures().items())
        return f"<Result of {self.run.kind.title} on {self.run.task}: {figures}>"

    def _repr_html_(self) -> str:
        rows = self._figures() | {name: show(value) for name, value in self.run.params.items()}
        table = pd.Series(rows).to_frame().to_html(header=False)
        notes = "".join(f"<br><small>{escape(note)}</small>" for note in self.run.notes)
        return f"<b>{escape(self.run.kind.title)}</b>: {escape(self.run.task)}{table}{notes}"

    def _figures(self) -> dict[str, str]:
        if self.accuracy is None:
            figures = {"Likely accuracy": "{:.0%} to {:.0%}".format(*self.estimate)}
        else:
            figures = {"Accuracy": f"{self.accuracy:.1%}"}
        return figures | {"Rounds": str(self.model.n_iter_), "Seconds": f"{self.seconds:.2f}"}

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds all that later rows need, so that it never fits again."""
        for name in "shifts", "power", "estimate", *(["prior", "learnt"] * self.run.learns):
            getattr(self, name)
        return vars(self)

    def _derived(self, name: object, compute: Callable[[], T]) -> T:
        return remember((self.fit.id, name), compute, read_only=True)

    @cached_property
    def truth(self) -> Truth:
        return Truth.of(self.run)

    @cached_property
    def shifts(self) -> list[Shift]:
        return shifts(self.run)

    @property
    def classes(self) -> Array:
        """The sources' classes, then any that only the answers have."""
        return self.learnt.classes if self.run.learns else self.model.classes_

    @cached_property
    def predictions(self) -> Array:
        """A class for each target row, in the input's order."""
        if self.run.learns:
            return self.classes[self.chances.argmax(1)]
        return self.model.history_[-1].labels

    @cached_property
    def accuracy(self) -> float | None:
        return self.truth.accuracy(self.predictions)

    @cached_property
    def consistency(self) -> float:
        """A score of the fit, from 0 to 1, that needs no target labels."""
        return consistency(self.run, self.model.history_[-1].labels)

    @cached_property
    def balanced_accuracy(self) -> float | None:
        return self.truth.balanced_accuracy(self.predictions)

    @cached_property
    def auc(self) -> float | None:
        """The area under the ROC curve, if the sources and the target have the same two classes."""
        labels, classes = self.truth.labels[self.truth.known], self.classes.tolist()
        if len(classes) != 2 or {*labels} != {*classes}:
            return None
        return float(roc_auc_score(labels == classes[1], self.chances[self.truth.known, 1]))

    @cached_property
    def accuracy_per_iteration(self) -> list[float | None] | None:
        scores = [self.truth.accuracy(entry.labels) for entry in self.model.history_]
        return None if self.accuracy is None else scores

    @cached_property
    def prior(self) -> Prior:
        def prepare() -> Prior:
            before = Result(self.run.without_answers(), self.fit)
            power = 1 if before.is_calibrated_itself else before.power
            with own_threads():
                run = before.run
                others = {
                    run.ids[s.target]: s.candidates() for s in self.shifts if run.method == "auto"
                }
                rows, order = run.target_rows(), _content_order(run)
                return Prior.of(self.model, rows, order, power, self.is_explained, others)

        return self._derived("prior", prepare)

    @cached_property
    def learnt(self) -> Learnt:
        return self._derived(self.run.key, lambda: Learnt.of(self.run.answers, self.prior))

    @cached_property
    def chances(self) -> Array:
        """For each target row and each of `classes`, before they are calibrated."""
        if self.run.learns:
            return self.learnt.chances
        return self._derived("chances", lambda: self.model.predict_proba(*self.run.target_rows()))

    def chances_of(self, X: Array, target: int) -> Array:
        """The same for later rows of the target with that `sample_domain`."""
        domain = np.full(X.shape[0], target)
        if self.run.learns:
            return self.learnt.correction(self.prior.reader(X, domain))
        return self.model.predict_proba(X, domain)

    @property
    def is_calibrated_itself(self) -> bool:
        """Whether the probabilities come from the baseline's blend, and not from a vote."""
        return self.run.method == "auto" and not self.model.report_.checks

    @cached_property
    def power(self) -> float:
        """Calibrates `chances`: their mean confidence becomes the likeliest accuracy."""
        return power_for(self.chances[self._open], self._estimate.middle)

    @cached_property
    def probabilities(self) -> Array:
        calibrated = sharpened(self.chances, self.power)
        if self.run.learns:
            calibrated[self.learnt.positions] = self.chances[self.learnt.positions]
        return calibrated

    @cached_property
    def confidence(self) -> Array:
        """The probability that each prediction is right."""
        return self.probabilities.max(1)

    @property
    def is_explained(self) -> bool:
        """Whether each target's shift is of a kind under which confidences can be trusted."""
        return all(shift.kind != "deeper" for shift in self.shifts)

    @property
    def estimate(self) -> tuple[float, float]:
        """A 90% range for the accuracy on the rows that were not answered. It reads no label."""
        return self._estimate.low, self._estimate.high

    @property
    def _open(self) -> Array:
        """The rows without an answer, or all if there is none."""
        rows = np.delete(np.arange(len(self.chances)), list(self.run.answers))
        return rows if len(rows) else np.arange(len(self.chances))

    @cached_property
    def _estimate(self) -> Estimate:
        """AutoDA's probabilities judge each prediction, whichever method made it."""
        run, judge = self.run, self
        if run.method != "auto":
            judge = solved(run.using("auto"))
        rows, chances = self._open, judge.chances
        confidence = chances[rows, self.chances[rows].argmax(1)]
        held_out, right = np.zeros(0), np.zeros(0, bool)
        if run.learns:
            guesses = self.learnt.correction.held_out.argmax(1)
            held_out = judge.learnt.correction.held_out[np.arange(len(guesses)), guesses]
            right = guesses == self.learnt.labels
        calibrated_on = run.first_row() if self.is_explained else None
        return estimate_accuracy(confidence, held_out, right, calibrated_on)


def _content_order(run: Run) -> Array:
    """Each target has its share of any first few."""
    problem = problem_of(run, "source")
    rank = np.concatenate([np.linspace(0, 1, len(run.data[name])) for name in run.targets])
    return (problem.order[problem.target] - len(problem.y))[np.argsort(rank, kind="stable")]


def solve(run: Run, callback: Callback | None = None) -> Result:
    """Fit the run's method on its task. With answers, an earlier fit is used if there is one."""
    if run.answers and not callback:
        return solved(run)
    fit = new_fit(run, callback)
    share(run, fit)
    return Result(run, fit)


def solved(run: Run, callback: Callback | None = None) -> Result:
    """The same, with an earlier fit whenever there is one."""
    return Result(run, shared_fit(run, callback))
