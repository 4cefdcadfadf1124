"""The target's labels. They are read here, after the fit, and only to score."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from dalab.core.arrays import Array
from dalab.runs.run import Run


@dataclass(frozen=True)
class Truth:
    """The target's labels, as far as they are known. Those of answered rows are not."""

    labels: Array  # None where unknown
    known: Array

    @classmethod
    def of(cls, run: Run) -> Self:
        targets = [run.data[name] for name in run.targets]
        labels = [np.full(len(d), None) if d.y is None else d.y.astype(object) for d in targets]
        whole, known = np.concatenate(labels), np.concatenate([d.labelled for d in targets])
        whole[list(run.answers)], known[list(run.answers)] = None, False
        return cls(whole, known)

    def right(self, predicted: Array) -> Array:
        """For each labelled row, whether its prediction is right."""
        return (predicted.astype(object) == self.labels)[self.known]

    def marks(self, predicted: Array) -> Array:
        """For each row, 1 if its prediction is right, 0 if not, and NaN if it has no label."""
        return np.where(self.known, predicted.astype(object) == self.labels, np.nan)

    def score(self, predicted: Array) -> float | None:
        """Accuracy."""
        return float(self.right(predicted).mean()) if self.known.any() else None

    def second_score(self, predicted: Array) -> float | None:
        """Balanced accuracy."""
        if not self.known.any():
            return None
        by_class = pd.Series(self.right(predicted)).groupby(self.labels[self.known], sort=False)
        return float(by_class.mean().mean())

    def changes(self, old: Array, new: Array) -> Array:
        """For each row: 0 if it is the same, 1 if it was mended, 2 if broken, and otherwise 3."""
        old, new = old.astype(object), new.astype(object)
        return np.select([old == new, new == self.labels, old == self.labels], [0, 1, 2], 3)


class NumberTruth(Truth):
    def errors(self, predicted: Array) -> Array:
        """For each row, its prediction minus its label, and NaN if it has none."""
        return predicted - np.where(self.known, self.labels, np.nan).astype(float)

    def marks(self, predicted: Array) -> Array:
        """Each row's share of the RMSE, to first order. Their mean is the RMSE, and their spread
        gives its standard error."""
        squares, rmse = self.errors(predicted) ** 2, self.score(predicted)
        return (squares + rmse**2) / (2 * rmse) if rmse else squares

    def score(self, predicted: Array) -> float | None:
        """The root mean squared error."""
        errors = self.errors(predicted)[self.known]
        return float(np.sqrt(np.mean(errors**2))) if len(errors) else None

    def second_score(self, predicted: Array) -> float | None:
        """R², if the labels vary."""
        variance = self.known.any() and self.labels[self.known].astype(float).var()
        return 1 - (self.score(predicted) or 0) ** 2 / variance if variance else None

    def changes(self, old: Array, new: Array) -> Array:
        """A change counts from a tenth of the predictions' deviation."""
        least, gain = old.std() / 10, np.abs(self.errors(old)) - np.abs(self.errors(new))
        return np.select([np.abs(new - old) <= least, gain > least, gain < -least], [0, 1, 2], 3)
