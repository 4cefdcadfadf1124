"""The sources' support: the region that their rows cover, and how much of a target lies outside."""

from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array, evenly_spaced, unit
from dalab.core.neighbors import nearest, neighborhoods
from dalab.core.two_sample import AXES, BLUR, NEIGHBORS, distance_discrepancy, mean_distances
from dalab.shift.domain_classifier import MAX_ROWS, linear_scores

TAIL = 0.05  # of the sources' own rows count as outliers
DISPLACED = 1.15  # the outlier factor of a target's most ordinary rows, over the sources'


@dataclass(frozen=True)
class Coverage:
    """How a target's rows lie against the sources' own."""

    distances: Array  # each row's mean distance to its nearest source rows
    outside: float  # the fraction of the rows that the sources do not cover
    displaced: bool  # even the most ordinary rows lie between the sources' rows, not among them


@dataclass(frozen=True)
class Support:
    """A row's outlier factor is its distance to its nearest source rows, over theirs to their own
    (after Breunig and others 2000). Sampling one region more often leaves it as it is."""

    X: Array
    distances: Array
    factors: Array

    @classmethod
    def of(cls, X: Array) -> Support:
        near = neighborhoods(X, 2 * NEIGHBORS)[:, 1:]
        distances = mean_distances(X, X, near)
        return cls(X, distances, distances / distances[near].mean(1))

    def coverage(self, target: Array) -> Coverage:
        """The fraction outside is that of the outliers or, if larger, of the rows beyond the
        sources' range in one column. Among many features all distances are alike, so a domain
        classifier looks for outliers too."""
        rows = target[evenly_spaced(len(target), MAX_ROWS)]
        near = nearest(self.X, rows, 2 * NEIGHBORS)
        distances = mean_distances(self.X, rows, near)
        factors = distances / self.distances[near].mean(1)
        beyond = (rows < self.X.min(0) - BLUR) | (rows > self.X.max(0) + BLUR)
        fractions = [_in_tail(self.factors, factors), beyond.mean(0).max()]
        if rows.shape[1] > AXES:
            fractions.append(_in_tail(*linear_scores(unit(self.X), unit(rows))))
        outside = (max(fractions) - TAIL) / (1 - TAIL)
        displaced = np.quantile(factors, 0.25) > DISPLACED * np.quantile(self.factors, 0.25)
        return Coverage(distances, max(0.0, float(outside)), bool(displaced))

    def discrepancy(self, coverage: Coverage, weights: Array | None = None) -> float:
        """Above 1, the target's rows lie farther from the weighted sources than their own do."""
        return distance_discrepancy(self.distances, weights, coverage.distances)

    def holds_most(self, coverage: Coverage) -> bool:
        """Whether most target rows are covered, and lie about as near as the sources' own."""
        median = np.quantile(coverage.distances, (1 - coverage.outside) / 2)
        near = median <= DISPLACED * np.median(self.distances)
        return bool(near and coverage.outside < 0.5 and not coverage.displaced)

    def novelty(self, coverage: Coverage) -> float:
        """How far the target's rows lie from the sources': 1 is as far as their own."""
        return float(coverage.distances.mean() / self.distances.mean())


def _in_tail(own: Array, scores: Array) -> float:
    return float(np.mean(scores > np.quantile(own, 1 - TAIL) + 1e-3))
