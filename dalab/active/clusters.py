"""A second opinion from the target's own clusters."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from dalab.core.arrays import Array

STEPS, SHRINKAGE = 5, 0.02
DOUBT = 0.1  # shared evenly by the classes, as a mixture is too sure of itself


@dataclass(frozen=True)
class Clusters:
    """A Gaussian for each class, with one covariance, by a few steps of EM."""

    weights: Array
    intercepts: Array

    @classmethod
    def of(cls, Z: Array, chances: Array) -> "Clusters":
        """EM starts from those probabilities."""
        Z = Z.astype(float)
        scatter = Z.T @ Z
        for _ in range(STEPS):
            members = chances + 1e-4 / chances.shape[1]
            sizes = members.sum(0, dtype=float)
            means = members.T @ Z / sizes[:, None]
            within = (scatter - means.T * sizes @ means) / len(Z)
            floor = SHRINKAGE * abs(within.diagonal().mean()) + 1e-3 * scatter.trace() / Z.size
            weights = np.linalg.solve(within + (floor + 1e-9) * np.eye(len(within)), means.T)
            intercepts = np.log(sizes) - (means.T * weights).sum(0) / 2
            chances = softmax(Z @ weights + intercepts, axis=1)
        return cls(weights, intercepts)

    def __call__(self, Z: Array) -> Array:
        chances = softmax(Z @ self.weights + self.intercepts, axis=1)
        return (1 - DOUBT) * chances + DOUBT / chances.shape[1]
