"""Label shift: the target's classes are the sources' own, in other proportions."""

import numpy as np
from scipy import special

from dalab.core.arrays import Array

LEVEL = 0.02  # the chance of finding other shares where there are none
MAX_STEPS, TOLERANCE = 200, 1e-4


def reweighted(probabilities: Array, ratios: Array) -> Array:
    """Class probabilities once each class has become `ratios` times as common."""
    weighted = probabilities * ratios
    return weighted / weighted.sum(1, keepdims=True)


def estimate_shares(probabilities: Array, shares: Array) -> Array:
    """The target's class shares by EM (Saerens, Latinne and Decaestecker 2002), from probabilities
    that were calibrated at `shares`. Those count as one more row, so that no class is ruled out."""
    likelihoods, estimate = probabilities / shares, shares
    for _ in range(MAX_STEPS):
        counts = estimate * (1 / (likelihoods @ estimate) @ likelihoods)
        before, estimate = estimate, (counts + shares) / (len(likelihoods) + 1)
        if np.abs(estimate - before).max() < TOLERANCE:
            break
    return estimate


def share_discrepancy(probabilities: Array, shares: Array, estimate: Array, n_source: int) -> float:
    """The likelihood ratio of `estimate` to `shares`, over its critical value."""
    ratio = 2 * np.log(probabilities @ (estimate / shares)).sum()
    noise = 1 + len(probabilities) / n_source  # the sources' shares are a sample too
    return float(max(0, ratio) / noise / special.chdtri(len(shares) - 1, LEVEL))
