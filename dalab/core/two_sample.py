"""Could two sets of rows come from one distribution? Each test is blind to something else."""

from dataclasses import astuple, dataclass

import numpy as np
from scipy import special

from dalab.core.arrays import Array, evenly_spaced, unit
from dalab.core.axes import principal_axes
from dalab.core.neighbors import nearest, neighborhoods, squared_gaps
from dalab.runtime.parallel import stack_blocks

LEVEL = 0.001  # the chance that a test rejects wrongly
FARTHER = 1.3  # estimated proportions, and a scaling fitted to the sources, explain less than this
MAX_ROWS = 600  # of each side, in the tests on distances
# Rows are blurred by this many deviations, so that no test turns on ties or on rounding.
BLUR = 0.2
NEIGHBORS, AXES = 5, 30  # among many noisy features, only the leading axes have near neighbours


@dataclass(frozen=True)
class Discrepancy:
    """Each test's statistic over its critical value, so that above 1 the sets differ."""

    columns: float  # the mean of some column
    energy: float  # the energy distance (Székely and Rizzo 2004)
    neighbors: float  # rows lie beside rows of their own set (Schilling 1986)

    @classmethod
    def between(cls, A: Array, B: Array) -> Discrepancy:
        """A and B hold z-scores."""
        columns = np.abs(mean_gaps(A, B)).max() / critical_gap(A.shape[1])
        A, B = (X[evenly_spaced(len(X), MAX_ROWS)] for X in (A, B))
        both = np.concatenate([A, B])
        both = both + BLUR * np.random.default_rng(0).standard_normal(both.shape, np.float32)
        in_first = np.arange(len(both)) < len(A)
        on_axes = principal_axes(both - both.mean(0), 2 * AXES).X[:, :AXES]
        if both.shape[1] > AXES:  # short rows would be everyone's neighbours
            on_axes = unit(on_axes)
        splits = np.random.default_rng(0).permuted(np.tile(in_first, (100, 1)), axis=1)
        splits[0] = in_first
        signs = (splits - in_first.mean()).astype(np.float32)  # the true split, then random ones
        return cls(float(columns), _energy(both, signs), _segregation(on_axes, signs))

    @property
    def worst(self) -> float:
        return max(astuple(self))

    @property
    def alike(self) -> bool:
        return self.worst <= 1


def mean_gaps(A: Array, B: Array) -> Array:
    """Each column's gap between the means, in standard errors."""
    n, m = len(A), len(B)
    gap = B.mean(0, dtype=float) - A.mean(0, dtype=float)
    within = (n * A.var(0, dtype=float) + m * B.var(0, dtype=float)) / (n + m)
    variance = within + gap**2 * n * m / (n + m) ** 2 + BLUR**2
    return gap / np.sqrt(variance * (1 / n + 1 / m))


def critical_gap(columns: int, level: float = LEVEL) -> float:
    """The largest of that many gaps that chance explains, by Bonferroni."""
    return float(-special.ndtri(level / 2 / columns))


def near_distances(reference: Array, X: Array | None = None) -> Array:
    """Each row's mean distance to its three nearest reference rows, or theirs to each other."""
    near = neighborhoods(reference, 3)[:, 1:] if X is None else nearest(reference, X, 3)
    return mean_distances(reference, reference if X is None else X, near)


def mean_distances(reference: Array, X: Array, near: Array) -> Array:
    """The same, given each row's nearest reference rows."""
    return np.sqrt(squared_gaps(reference, X, near[:, :3])).mean(1) + BLUR


def distance_discrepancy(own: Array, weights: Array | None, other: Array) -> float:
    """Above 1, the `other` distances are longer than the weighted `own`, beyond chance and by
    enough to matter."""
    weights = np.ones(len(own)) if weights is None else weights
    weights, own, other = weights / weights.sum(), np.log(own), np.log(other)
    gap, variance = other.mean() - weights @ own, weights @ (own - weights @ own) ** 2
    error = np.sqrt(variance * (weights @ weights) + max(variance, other.var()) / len(other))
    return float(gap / max(-special.ndtri(LEVEL) * error, np.log(FARTHER)))


def kolmogorov_smirnov(A: Array, B: Array) -> Array:
    """For each column, the largest gap between the two cumulative distributions."""

    def gaps(columns: slice) -> Array:
        both = np.concatenate([A[:, columns], B[:, columns]]).T
        order = np.argsort(both)
        steps = np.where(order < len(A), 1 / len(A), -1 / len(B)).cumsum(1)[:, :-1]
        rises = np.diff(np.take_along_axis(both, order, 1)) > 0
        return np.abs(steps * rises).max(1).round(9)

    return stack_blocks(gaps, A.shape[1], 256)


def energy_coefficient(A: Array, B: Array) -> float:
    """The energy distance over twice the mean distance between the sets: from 0 to 1."""
    A, B = (X[evenly_spaced(len(X), MAX_ROWS)] for X in (A, B))
    distances, n = _distances(np.concatenate([A, B])), len(A)
    within = sum(D.sum() / max(1, D.size - len(D)) for D in (distances[:n, :n], distances[n:, n:]))
    return float(max(0, 1 - within / (2 * distances[:n, n:].mean() or 1)))


def _distances(X: Array) -> Array:
    X = X - X.mean(0)
    lengths = np.einsum("ij,ij->i", X, X)
    return np.sqrt((lengths[:, None] + lengths - 2 * (X @ X.T)).clip(0))


def _energy(X: Array, signs: Array) -> float:
    """Under random splits the statistic is a weighted sum of chi-squares, with the eigenvalues of
    the centred distances as weights. Its tail is matched in three moments (Pearson 1959)."""
    K = -_distances(X)
    K = K - K.mean(0) - K.mean(1)[:, None] + K.mean()
    statistic = float(signs[0] @ K @ signs[0] / signs[0].var())
    probes = K @ signs[1:].T  # they estimate the third moment, to save a product of matrices
    second = float(np.sum(K**2, dtype=float))
    third = second * float(np.sum(probes * (K @ probes)) / np.sum(probes**2))
    freedom = second**3 / third**2
    critical = np.trace(K) + third / second * (special.chdtri(freedom, LEVEL) - freedom)
    return max(0.0, statistic / float(critical))


def _segregation(X: Array, signs: Array) -> float:
    """How many links between neighbours stay within a set, against random splits of the rows. The
    signs are centred, so that a row which is everyone's neighbour counts for neither set."""
    near = neighborhoods(X, NEIGHBORS)[:, 1:]
    within = np.einsum("si,sik->s", signs, signs[:, near])
    excess = (within[0] - within[1:].mean()) / (within[1:].std() + 1e-9)
    return float(max(0, excess) / -special.ndtri(LEVEL))
