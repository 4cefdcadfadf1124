"""Label shift: the target's classes are the sources' own, in other proportions."""

import numpy as np
from scipy import special

from dalab.core.arrays import Array

LEVEL = 0.02  # the chance of finding other proportions where there are none
MAX_STEPS, TOLERANCE = 200, 1e-4


def reweighted(probabilities: Array, ratios: Array) -> Array:
    """Class probabilities once each class has become `ratios` times as common."""
    weighted = probabilities * ratios
    return weighted / weighted.sum(1, keepdims=True)


def estimate_proportions(probabilities: Array, proportions: Array) -> Array:
    """The target's class proportions by EM (Saerens, Latinne and Decaestecker 2002), from
    probabilities that were calibrated at `proportions`. Those count as one more row, so that no
    class is ruled out."""
    likelihoods, estimate = probabilities / proportions, proportions
    for _ in range(MAX_STEPS):
        counts = estimate * (1 / (likelihoods @ estimate) @ likelihoods)
        before, estimate = estimate, (counts + proportions) / (len(likelihoods) + 1)
        if np.abs(estimate - before).max() < TOLERANCE:
            break
    return estimate


def proportion_discrepancy(
    probabilities: Array, proportions: Array, estimate: Array, n_source: int
) -> float:
    """The likelihood ratio of `estimate` to `proportions`, over its critical value."""
    ratio = 2 * np.log(probabilities @ (estimate / proportions)).sum()
    noise = 1 + len(probabilities) / n_source  # the sources' proportions are a sample too
    return float(max(0, ratio) / noise / special.chdtri(len(proportions) - 1, LEVEL))
