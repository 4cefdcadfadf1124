"""The target's labels. They are read here, after the fit, and only to score."""

from dataclasses import dataclass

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
    def of(cls, run: Run) -> Truth:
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

    def accuracy(self, predicted: Array) -> float | None:
        return float(self.right(predicted).mean()) if self.known.any() else None

    def balanced_accuracy(self, predicted: Array) -> float | None:
        if not self.known.any():
            return None
        by_class = pd.Series(self.right(predicted)).groupby(self.labels[self.known], sort=False)
        return float(by_class.mean().mean())
