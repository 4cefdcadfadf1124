"""A range for an accuracy that cannot be measured.

A row of confidence c is right with probability sigmoid(a + b logit(c)). Calibrated confidences have
a = 0 and b = 1, which the prior favours only if the shift is explained. Answers inform a and b
through their held-out confidences. As that is conditional on the confidence, it does not matter
that the rows were chosen for being hard.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from dalab.core.arrays import Array

LEVEL = 0.9
A, B = (grid.ravel() for grid in np.meshgrid(np.linspace(-5, 5, 401), np.linspace(0.2, 1.6, 8)))
CONFIDENCES = 200  # quantiles that stand for all rows
SUREST = 0.997
UNEXPLAINED = (0, 1.3), (0.9, 0.4)  # the mean and deviation of a, and of b
SURPRISE = 0.08  # the chance that an explained shift hides a change in what the labels mean
CALIBRATION_ERROR, LEAST_ERROR = 1.25, 0.08  # of a: in standard errors on the sources, and at least
# What two numbers cannot describe, in deviations of one row's outcome: for an explained shift as
# long as no answer has moved the probabilities, after that, and for any other shift.
MISFITS = 0.035, 0.1, 0.115


@dataclass(frozen=True)
class Estimate:
    low: float
    middle: float
    high: float


def estimate_accuracy(
    confidence: Array, held_out: Array, right: Array, calibrated_on: int | None
) -> Estimate:
    """Of the rows with that `confidence`. `held_out` and `right` describe the answered rows.
    `calibrated_on` counts the source rows, and is None unless the shift is explained."""
    sample = np.quantile(confidence, (np.arange(CONFIDENCES) + 0.5) / CONFIDENCES)
    probabilities = special.expit(_log_odds(sample))
    mean, variance = probabilities.mean(1), (probabilities * (1 - probabilities)).mean(1)
    likelihood = special.log_expit(np.where(right, 1, -1) * _log_odds(held_out)).sum(1)
    likelihood = np.exp(likelihood - likelihood.max())

    priors = {MISFITS[2]: _normal(*UNEXPLAINED)}
    if calibrated_on:
        information = calibrated_on * np.mean(sample * (1 - sample)) + 1
        error = np.hypot(CALIBRATION_ERROR / np.sqrt(information), LEAST_ERROR)
        priors[MISFITS[2]] *= SURPRISE
        priors[MISFITS[1 if len(right) else 0]] = (1 - SURPRISE) * _normal((0, error), (1, 0.03))
    accuracies, below = np.linspace(0, 1, 501), np.zeros(501)
    total = sum(prior @ likelihood for prior in priors.values())
    for misfit, prior in priors.items():
        weights = prior * likelihood / total
        deviation = np.sqrt(variance / len(confidence) + misfit**2 * mean * (1 - mean) + 1e-6)
        kept = weights > 1e-6
        below += special.ndtr((accuracies[:, None] - mean[kept]) / deviation[kept]) @ weights[kept]
    tail = (1 - LEVEL) / 2
    low, middle, high = np.interp([tail, 0.5, 1 - tail], below, accuracies).tolist()
    # An accuracy is a whole number of rows.
    rows = len(confidence)
    return Estimate(float(np.floor(low * rows) / rows), middle, float(np.ceil(high * rows) / rows))


def _log_odds(confidence: Array) -> Array:
    """For each pair of a and b, and each confidence."""
    return A[:, None] + B[:, None] * special.logit(confidence.clip(1 - SUREST, SUREST))


def _normal(a: tuple[float, float], b: tuple[float, float]) -> Array:
    return special.softmax(-0.5 * ((A - a[0]) / a[1]) ** 2 - 0.5 * ((B - b[0]) / b[1]) ** 2)
