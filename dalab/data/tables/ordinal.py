"""Whether labels that repeat, such as ages or the codes of 68 faces, are amounts or names."""

import numpy as np
from scipy import stats

from dalab.data.matrices import Array

BINS, LEVEL, SMOOTH = 5, 0.001, 0.5


def are_amounts(labels: Array, X: Array) -> bool:
    """Rows with nearby amounts are alike, and rows with nearby codes are not.

    A nested analysis of variance of each column tells which: over five ranges of the labels, and
    over the labels within those. If no column tells, amounts are known by fractions
    or by a smooth histogram.
    """
    values, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    ranges = np.arange(len(values)) * BINS // len(values)
    X = X[:, np.ptp(X, axis=0) > 0]
    X = stats.rankdata(X, axis=0) - (len(X) + 1) / 2
    by_range, by_label = _explained(X, ranges[codes]), _explained(X, codes)
    freedom = BINS - 1, len(values) - BINS, max(1, len(X) - len(values))
    between = by_range / freedom[0]
    within = (by_label - by_range) / freedom[1] + 1e-9
    rest = (np.sum(X**2, 0) - by_label) / freedom[2] + 1e-9
    level = LEVEL / max(1, X.shape[1])
    ordered = stats.f.sf(between / within, *freedom[:2]) < level
    named = ~ordered & (stats.f.sf(within / rest, *freedom[1:]) < level)
    if ordered.sum() != named.sum():
        return bool(ordered.sum() > named.sum())
    bumps = counts - counts.mean()
    return bool((values % 1).any() or bumps[1:] @ bumps[:-1] > SMOOTH * (bumps @ bumps))


def _explained(X: Array, groups: Array) -> Array:
    """Each centred column's sum of squares between the groups."""
    sums = np.zeros((groups.max() + 1, X.shape[1]))
    np.add.at(sums, groups, X)
    return np.sum(sums**2 / np.bincount(groups)[:, None], 0)
