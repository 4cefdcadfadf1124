"""Label shift: the target's classes are the sources' own, in other proportions."""

import numpy as np
from scipy import special

from dalab.core.arrays import Array
from dalab.core.two_sample import BLUR, critical_gap

LEVEL = 0.02  # the chance that each of the two tests here rejects wrongly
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


def residual_discrepancy(sides: tuple[Array, Array], ratios: tuple[Array, Array]) -> float:
    """Under label shift, the density ratio that it implies is all that tells a target row from a
    source row. This is the score test for each column beside it in a logistic regression, over its
    critical value. Both arguments hold the sources' rows, then the target's."""
    X, log_ratio = np.concatenate(sides), np.log(np.concatenate(ratios))
    in_target, design = np.arange(len(X)) >= len(sides[0]), np.c_[np.ones(len(X)), log_ratio]
    fitted = special.expit(log_ratio + special.logit(in_target.mean()))
    variance = fitted * (1 - fitted)
    weighted = design.T * variance
    residuals = X - design @ np.linalg.lstsq(weighted @ design, weighted @ X)[0]
    scores = (in_target - fitted) @ residuals / np.sqrt(variance @ (residuals**2 + BLUR**2))
    return float(np.abs(scores).max() / critical_gap(X.shape[1], LEVEL))


def proportion_margins(probabilities: Array, n_source: int, errors: float) -> Array:
    """How far each class's mean probability may lie from its true proportion. Sampling counts for
    more where the probabilities explain little of the labels. `errors` is the fraction of the rows
    that a drift may have put in other classes."""
    (rows, classes), estimate = probabilities.shape, probabilities.mean(0, dtype=float)
    variance = estimate * (1 - estimate) + 1e-12
    explained = (probabilities.var(0, dtype=float) / variance).clip(0.02)
    sampling = special.ndtri(0.95) * np.sqrt(variance * (1 / rows + 1 / n_source) / explained)
    return sampling + errors * np.sqrt(variance / (classes - 1))
