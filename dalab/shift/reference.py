"""What a target is tested against: a sample of the sources, and the classifier trained on them."""

from dataclasses import dataclass, replace

import numpy as np

from dalab.core.arrays import Array, evenly_spaced, sample_with_every_class
from dalab.core.proportions import rows_in_proportions
from dalab.core.two_sample import Discrepancy
from dalab.shift.ensemble import Ensemble
from dalab.shift.support import Support

MAX_ROWS = 5000  # of each side


@dataclass(frozen=True)
class Sample:
    """Its rows are z-scores."""

    support: Support

    @property
    def X(self) -> Array:
        return self.support.X


@dataclass(frozen=True)
class Reference(Sample):
    y: Array
    ensemble: Ensemble
    checked: Array  # rows that the ensemble held out
    held_out: Array  # their probabilities

    @classmethod
    def of(cls, X: Array, y: Array) -> Reference:
        rows, ensemble = sample_with_every_class(y, MAX_ROWS), Ensemble.fit(X, y)
        kept = evenly_spaced(len(ensemble.checked), MAX_ROWS)
        checked = X[ensemble.checked[kept]], ensemble.held_out[kept]
        return cls(Support.of(X[rows]), y[rows], ensemble, *checked)

    def discrepancy(self, target: Array, proportions: Array | None = None) -> float:
        """By the two-sample tests, against sources with those class proportions."""
        if proportions is None:
            return Discrepancy.between(self.X, target).worst
        rows = rows_in_proportions(self.y, proportions, len(target))
        return Discrepancy.between(self.X[rows], target).worst

    def with_missing(self, missing: Array) -> Reference:
        """With cells blanked in that pattern, as if they had been missing and were imputed."""
        if not missing.any():
            return self
        support = Support.of(blanked(self.X, missing))
        return replace(self, support=support, checked=blanked(self.checked, missing))


def blanked(X: Array, missing: Array) -> Array:
    """The cells of that mask, repeated down the rows, at their column's mean."""
    return np.where(np.resize(missing, X.shape), X.mean(0), X)
