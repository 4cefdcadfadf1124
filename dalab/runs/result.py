"""A fitted run's predictions, scored against the target's labels where there are any."""

from functools import cached_property
from html import escape
from typing import Any

import pandas as pd
from sklearn.metrics import roc_auc_score

from dalab.runs.fit import Callback, new_fit, share, shared_fit
from dalab.runs.labelling import Labelling
from dalab.runs.run import Run, show
from dalab.runs.scores import consistency
from dalab.runs.truth import Truth


class Result(Labelling):
    @property
    def seconds(self) -> float:
        return self.fit.seconds

    def __repr__(self) -> str:
        figures = ", ".join(f"{name.lower()} {value}" for name, value in self._figures().items())
        return f"<Result of {self.run.algorithm.title} on {self.run.task}: {figures}>"

    def _repr_html_(self) -> str:
        rows = self._figures() | {name: show(value) for name, value in self.run.params.items()}
        table = pd.Series(rows).to_frame().to_html(header=False)
        notes = "".join(f"<br><small>{escape(note)}</small>" for note in self.run.notes)
        return f"<b>{escape(self.run.algorithm.title)}</b>: {escape(self.run.task)}{table}{notes}"

    def _figures(self) -> dict[str, str]:
        figures = {}
        if self.accuracy is not None:
            figures["Accuracy"] = f"{self.accuracy:.1%}"
        elif self.estimate:
            figures["Likely accuracy"] = "{:.0%} to {:.0%}".format(*self.estimate)
        return figures | {"Rounds": str(self.model.n_iter_), "Seconds": f"{self.seconds:.2f}"}

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds all that later rows need, so that it never fits again."""
        for name in (
            "shifts",
            "temperature",
            "estimate",
            *(["prior", "posterior"] * self.run.learns),
        ):
            getattr(self, name)
        return vars(self)

    @cached_property
    def truth(self) -> Truth:
        return Truth.of(self.run)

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
        return float(roc_auc_score(labels == classes[1], self.uncalibrated[self.truth.known, 1]))

    @cached_property
    def accuracy_per_iteration(self) -> list[float | None] | None:
        scores = [self.truth.accuracy(entry.labels) for entry in self.model.history_]
        return None if self.accuracy is None else scores


def solve(run: Run, callback: Callback | None = None) -> Result:
    """Fit the run's method on its task. With answers, an earlier fit is used if there is one."""
    if run.answers and not callback:
        return solve_cached(run)
    fit = new_fit(run, callback)
    share(run, fit)
    return Result(run, fit)


def solve_cached(run: Run, callback: Callback | None = None) -> Result:
    """The same, with an earlier fit whenever there is one."""
    return Result(run, shared_fit(run, callback))
