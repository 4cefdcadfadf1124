"""Which target rows resemble no source class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dalab.core.arrays import Array, evenly_spaced
from dalab.core.axes import principal_axes
from dalab.core.neighbors import nearest
from dalab.core.two_sample import AXES, near_distances
from dalab.methods.base.problem import Problem
from dalab.shift.diagnosis import Diagnosis
from dalab.shift.support import TAIL

MARGIN = 1.1  # an outlier is this many times as far out as the sources' farthest
FEW_ROWS = 20  # too few to tell how far out the target lies as a whole
MAX_ROWS = 1000  # of each domain
CLUSTER_AXES, CLUSTER_ROWS = 10, 10


@dataclass(frozen=True)
class NewClusters:
    """Among many features, distances are mostly noise. On a few principal axes, a class that the
    sources lack shows as target rows that lie near each other and far from the sources."""

    centre: Array
    basis: Array
    rows: Array  # a sample of the target, on the axes
    far: Array  # which of them are

    @classmethod
    def of(cls, sources: list[Array], target: Array) -> NewClusters:
        """Each domain is centred apart."""
        samples = [X[evenly_spaced(len(X), MAX_ROWS)] for X in (*sources, target)]
        axes = principal_axes(np.concatenate([X - X.mean(0) for X in samples]), CLUSTER_AXES)
        source, rows = np.split(axes.X, [-len(samples[-1])])
        own, distances = near_distances(source), near_distances(source, rows)
        far = distances > _drift(own, distances) * np.quantile(own, 1 - TAIL)
        return cls(samples[-1].mean(0), axes.basis, rows, far)

    def __call__(self, X: Array) -> Array:
        near = nearest(self.rows, (X - self.centre) @ self.basis, CLUSTER_ROWS)
        return self.far[near].mean(1) > 0.5


def unfamiliar(problem: Problem, found: Diagnosis[Any, Any], target: int, X: Array) -> Array:
    """Which rows of that target are outliers, or belong to a cluster that the sources lack."""
    flagged, fitted = _outliers(problem, found, target, X), problem.X[problem.domains[target]]
    if X.shape[1] <= AXES or len(fitted) < FEW_ROWS or found.explanations[target].kind == "none":
        return flagged
    sources = [problem.X[rows] for rows in problem.sources_but(found.dropped).values()]
    key = "new clusters", target, *found.dropped
    return flagged | problem.shared(key, lambda: NewClusters.of(sources, fitted))(X)


def _outliers(problem: Problem, found: Diagnosis[Any, Any], target: int, X: Array) -> Array:
    """They lie farther from the sources than nearly all source rows do, both as they are and once
    corrected."""
    explanation = found.explanations[target]
    source = found.pooled if explanation.correction is None else found.aligned

    def distances(rows: Array) -> Array:
        moved = near_distances(source.X, explanation.embed(rows))
        if explanation.unmoved_weight:
            return np.minimum(moved, near_distances(found.pooled.X, rows))
        return moved

    own, fitted = source.support.distances, problem.X[problem.domains[target]][:MAX_ROWS]
    return distances(X) > MARGIN * _drift(own, distances(fitted)) * np.quantile(own, 0.995)


def _drift(own: Array, distances: Array) -> float:
    """How much farther out the target lies as a whole, which is no sign of a new class."""
    if len(distances) < FEW_ROWS:
        return 1
    return max(1, float(np.quantile(distances, 0.25) / np.quantile(own, 0.25)))
