"""Label shift without a classifier: class proportions from the means of the features."""

import numpy as np
from scipy import optimize, special

from dalab.core import two_sample
from dalab.core.arrays import Array, class_means, class_rows, evenly_spaced
from dalab.core.axes import effective_dimensions


def rows_in_proportions(y: Array, proportions: Array, least: int) -> Array:
    """Rows whose classes come in those proportions, to within what a sample of `least` rows can
    show."""
    members = class_rows(y, len(proportions))
    slack = np.sqrt(proportions * (1 - proportions) / least) / 2
    total = np.min([len(rows) for rows in members] / np.maximum(proportions - slack, 1e-9))
    counts = np.round(min(total, len(y)) * proportions).astype(int)
    kept = [
        rows[evenly_spaced(len(rows), count)] for rows, count in zip(members, counts, strict=True)
    ]
    return np.sort(np.concatenate(kept))


def mixture_proportions(source: Array, y: Array, other: Array) -> Array:
    """The proportions in which the sources' class means come nearest to the mean of `other`. It is
    cruder than EM, and needs no classifier."""
    means = class_means(source, y, y.max() + 1)[0]
    heavy = 10 * np.sqrt(source.shape[1])  # a row of these makes the proportions sum to 1
    system, wanted = np.c_[means, np.full(len(means), heavy)].T, np.r_[other.mean(0), heavy]
    proportions = optimize.nnls(system, wanted, maxiter=30 * len(means))[0]
    return proportions / proportions.sum() if proportions.any() else np.bincount(y) / len(y)


def label_shift_explains(source: Array, y: Array, other: Array) -> bool:
    """Whether some class proportions explain how two sets of z-scores differ. A quick test, of the
    largest gap between the means, their sum of squares (with Satterthwaite's degrees of freedom),
    and the distances to the nearest sources."""
    (means, counts), proportions = (
        class_means(source, y, y.max() + 1),
        mixture_proportions(source, y, other),
    )
    squared = (other.mean(0) - proportions @ means) ** 2 / (
        1 / len(other) + np.sum(proportions**2 / counts)
    )
    variance = np.maximum(source.var(0), other.var(0)) + two_sample.BLUR**2
    if np.max(squared / variance) > two_sample.critical_gap(len(variance)) ** 2:
        return False
    freedom = effective_dimensions(source / np.sqrt(variance, dtype=source.dtype))
    if freedom * np.mean(squared / variance) > special.chdtri(freedom, two_sample.LEVEL):
        return False
    own, theirs = two_sample.near_distances(source), two_sample.near_distances(source, other)
    return two_sample.distance_discrepancy(own, (proportions / counts)[y], theirs) <= 1
