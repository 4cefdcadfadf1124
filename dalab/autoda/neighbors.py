"""Class probabilities from those of nearby rows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dalab.core.arrays import Array
from dalab.core.neighbors import nearest, squared_gaps

NEIGHBORS, SPREADING_STEPS = 7, 12


def spread(probabilities: Array, laplacian: sparse.csr_array) -> Array:
    """Label spreading (Zhou et al. 2004): each row takes half of its value from its neighbours."""
    spread = probabilities
    for _ in range(SPREADING_STEPS):
        spread = (spread - laplacian @ spread + probabilities) / 2
    return spread


@dataclass(frozen=True)
class SoftNeighbors:
    """Nearest neighbours whose labels are probabilities. A fitted row gets its own back."""

    Z: Array
    probabilities: Array

    def predict(self, Z: Array) -> Array:
        return self.predict_proba(Z).argmax(1)

    def predict_proba(self, Z: Array) -> Array:
        near = nearest(self.Z, Z, NEIGHBORS)
        gaps = squared_gaps(self.Z, Z, near).astype(float) + 1e-12
        weights = (gaps.min(1, keepdims=True) / gaps) ** 2
        total = sum(
            w[:, None] * self.probabilities[j] for w, j in zip(weights.T, near.T, strict=True)
        )
        return total / np.sum(total, axis=1, keepdims=True)
