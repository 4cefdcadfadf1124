"""The classifiers that label rows once they are projected. Classes are numbers from 0."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from dalab.core.arrays import Array
from dalab.core.neighbors import nearest, squared_gaps


class Classifier(Protocol):
    def predict(self, Z: Array) -> Array: ...

    def predict_proba(self, Z: Array) -> Array: ...


@dataclass(frozen=True)
class NearestNeighbor:
    Z: Array
    y: Array

    def predict(self, Z: Array) -> Array:
        return self.y[nearest(self.Z, Z)[:, 0]]

    def predict_proba(self, Z: Array) -> Array:
        """Each class among the ten nearest rows is weighted by its closest member."""
        near = nearest(self.Z, Z, 10)
        gaps = squared_gaps(self.Z, Z, near).astype(float) + 1e-12
        weights = np.minimum(gaps[:, :1] / gaps, 1 - 1e-6) ** 8
        weights[:, 0] = 1  # ties go to the class that `predict` gives
        odds = np.zeros((len(Z), self.y.max() + 1))
        np.maximum.at(odds, (np.arange(len(Z))[:, None], self.y[near]), weights)
        return odds / odds.sum(1, keepdims=True)


def train(kind: str, Z: Array, y: Array, penalty: float = 1) -> Classifier:
    """The kind is "1nn" or "logistic". A `penalty` of 1 is scikit-learn's, on z-scores."""
    if kind == "1nn":
        return NearestNeighbor(Z, y)
    from sklearn.linear_model import LogisticRegression

    variance = float(Z.var(0, dtype=float).mean()) or 1
    return LogisticRegression(alpha=penalty * variance, max_iter=1000).fit(Z, y)
