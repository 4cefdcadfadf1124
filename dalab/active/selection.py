"""Which rows to ask about: greedy variance reduction under the correction's Gaussian process."""

import numpy as np

from dalab.active.correction import label_deviation
from dalab.active.similarity import Views, kernel
from dalab.core.arrays import Array


def most_informative(pool: Views, probabilities: Array, answered: Views, count: int) -> list[int]:
    """Rows of the pool. Each in turn removes the most variance from the predictions, given the
    answered rows and the ones chosen before it."""
    importance = label_deviation(probabilities).astype(np.float32) ** 2
    covariance = kernel(pool, pool)
    if known := len(answered["position"]):
        across = kernel(answered, pool)
        covariance -= across.T @ np.linalg.solve(kernel(answered, answered) + np.eye(known), across)
    covariance, free, chosen = covariance.astype(np.float32), np.ones(len(importance), bool), []
    for _ in range(min(count, len(free))):
        variance = covariance.diagonal() + 1
        row = int(np.where(free, importance @ covariance**2 / variance, -1).argmax())
        covariance -= np.outer(covariance[row], covariance[row] / variance[row])
        free[row] = False
        chosen.append(row)
    return chosen
