"""From a classifier's scores to calibrated probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.special import log_softmax, softmax

from dalab.core.arrays import Array

BIAS_DEVIATION = 0.3  # of a normal prior, which keeps a few rows from moving the boundaries


@dataclass(frozen=True)
class Calibration:
    """A temperature, and a bias for each class (Alexandari, Kundaje and Shrikumar 2020)."""

    sharpness: float
    bias: Array

    @classmethod
    def fit(cls, scores: Array, y: Array, with_bias: bool) -> Calibration:
        """By maximum likelihood. Label smoothing of one row in n + 1 keeps the optimum finite."""
        n, n_classes = scores.shape
        scale = float(scores.std()) or 1.0
        truth = np.full(scores.shape, 1 / n_classes / (n + 1))
        truth[np.arange(n), y] += n / (n + 1)

        def loss(theta: Array) -> tuple[float, Array]:
            logs = log_softmax(theta[0] / scale * scores + theta[1:], axis=1)
            errors = np.exp(logs) - truth
            pull = theta[1:] / BIAS_DEVIATION**2
            slopes = np.r_[np.vdot(errors, scores) / scale, with_bias * (errors.sum(0) + pull)]
            return float(pull @ theta[1:] / 2 - np.vdot(truth, logs)) / n, slopes / n

        start, bounds = np.r_[1.0, np.zeros(n_classes)], [(0.01, None)] + [(None, None)] * n_classes
        theta = optimize.minimize(loss, start, jac=True, bounds=bounds, tol=1e-6).x
        return cls(theta[0] / scale, theta[1:])

    def __call__(self, scores: Array) -> Array:
        return softmax(self.sharpness * scores + self.bias, axis=1)
