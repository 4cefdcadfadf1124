"""A range for an accuracy that cannot be measured.

A row of confidence c is right with probability c + t c for t < 0, and c + t (1 - c) for t > 0. So
the drift t is 0 for calibrated confidences, -1 if every row is wrong and 1 if every row is right.
The kind of shift gives its prior. Answers inform it through their held-out confidences; as that is
conditional on the confidence, it does not matter that the rows were chosen.

`benchmarks/answers.py` measures the constants.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from dalab.core.arrays import Array

LEVEL = 0.9
DRIFTS = np.arange(-99, 100) / 100
# The chance that the confidences have drifted at all, by the kind of shift.
DRIFT_CHANCE = {"none": 0.08, "shares": 0.08, "offset": 0.08, "covariate": 0.5, "deeper": 1.0}
# If so: the scale of a fall, that of a rise, and the chance of a rise.
CALIBRATED, VOTED = (0.1, 0.3, 0.33), (0.2, 5.0, 0.6)
RIVAL_CHANCE = 0.2  # that a rival explanation is the true one
# The error of this model, which no answer removes, in standard deviations of one row's outcome.
MISFIT = np.where(DRIFTS == 0, 0.06, 0.1)


@dataclass(frozen=True)
class Estimate:
    low: float
    middle: float
    high: float


def drift_prior(kind: str, voted: bool) -> Array:
    """A vote's confidences were never calibrated, unlike the ensemble's."""
    fall, rise, rising = VOTED if voted else CALIBRATED
    sides = (DRIFTS < 0, fall, 1 - rising), (DRIFTS > 0, rise, rising)
    drifted = sum(
        weight * special.softmax(np.where(side, stats.t.logpdf(DRIFTS / scale, 6), -np.inf))
        for side, scale, weight in sides
    )
    chance = 1 if voted else DRIFT_CHANCE[kind]
    return chance * drifted + (1 - chance) * (DRIFTS == 0)


def with_rival(prior: Array, confidence: float, rival: float) -> Array:
    """The prior, if another explanation fits too and would make the accuracy `rival`."""
    nearest = np.abs(_drifted(np.array([confidence]))[:, 0] - rival).argmin()
    return (1 - RIVAL_CHANCE) * prior + RIVAL_CHANCE * (np.arange(len(prior)) == nearest)


def updated(prior: Array, held_out: Array, right: Array) -> Array:
    """The posterior, from the answered rows' held-out confidences and whether each was right."""
    chances = _drifted(held_out.clip(0.003, 0.997))
    likelihood = np.log(np.where(right, chances, 1 - chances)).sum(1)
    posterior = prior * special.softmax(likelihood)
    return posterior / posterior.sum()


def estimate_accuracy(confidence: Array, weights: Array, n_source: int) -> Estimate:
    """Of the rows with that `confidence`, given the `weights` of the drifts."""
    rows, accuracies = len(confidence), np.linspace(0, 1, 501)
    mean = _drifted(confidence.mean(dtype=float, keepdims=True))[:, 0]
    deviation = np.sqrt(mean * (1 - mean) * (1 / rows + 1 / n_source + MISFIT**2) + 1e-6)
    below = special.ndtr((accuracies[:, None] - mean) / deviation) @ weights
    tail = (1 - LEVEL) / 2
    low, middle, high = np.interp([tail, 0.5, 1 - tail], below, accuracies).tolist()
    # An accuracy is a whole number of rows.
    return Estimate(float(np.floor(low * rows) / rows), middle, float(np.ceil(high * rows) / rows))


def _drifted(confidence: Array) -> Array:
    """For each drift and each confidence, the chance of being right."""
    drift = DRIFTS[:, None]
    return confidence + drift * np.where(drift < 0, confidence, 1 - confidence)
