"""Whether a move puts a target's rows back into the sources' clusters.

Sampling one region more often leaves a cluster where it is, so such a move is no coincidence.
"""

import numpy as np
from scipy import linalg, special
from scipy.spatial.distance import cdist

from dalab.core.arrays import Array, class_means
from dalab.shift.offset import covariance

# In nats a row, what a uniform distribution gains over a Gaussian. Only clusters gain more.
FLAT = np.log(np.pi * np.e / 6) / 2


def return_to_clusters(source: Array, y: Array, target: Array, moved: Array) -> float:
    """A z-score of how much better the moved rows suit one Gaussian a class, against one for all.
    It is 0 if the sources' classes form no clusters."""
    y = np.unique(y, return_inverse=True)[1]
    means, counts = class_means(source, y, int(y.max()) + 1)
    rows = np.concatenate([source, target, moved])
    mixture = _log_density(rows, means, counts / len(y), source - means[y])
    gains = mixture - _log_density(rows, source.mean(0)[None], np.ones(1), source)
    own, before, after = np.split(gains, [len(source), len(source) + len(target)])
    if own.mean() - means[1:].size / (2 * len(y)) <= FLAT:  # less what the means gain by chance
        return 0.0
    return float(np.mean(after - before) * np.sqrt(len(target)) / (np.std(after - before) + 1e-9))


def _log_density(X: Array, means: Array, weights: Array, residuals: Array) -> Array:
    """Of a mixture of Gaussians with one covariance, up to a constant."""
    whiten = linalg.cholesky(linalg.inv(covariance(residuals)), lower=True)
    exponents = -cdist(X @ whiten, means @ whiten, "sqeuclidean") / 2
    return special.logsumexp(exponents, 1, weights) + np.log(whiten.diagonal()).sum()
