"""The baseline without adaptation, for labels that are numbers: stacked base learners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from dalab.core.arrays import Array, evenly_spaced
from dalab.regression import learners
from dalab.regression.learners import Fitted, Predictor
from dalab.runtime.parallel import map_each

MAX_ROWS, MAX_CELLS, BLOCK_ROWS = 20_000, 10_000_000, 8192
BOOSTED_FEATURES, BOOSTED_ROWS = 200, 100
EVEN_ROWS = 20  # the weights are drawn towards equal ones, as by so many rows
LEAST_WEIGHT = 0.02
LINEAR = 1.02  # ridge stands alone within this factor of the best error, as only it extrapolates
STRAY = 2  # a member this many times farther from the median than usual loses weight on that row


@dataclass(frozen=True)
class Ensemble:
    """Its members predict values of mean 0 and variance 1."""

    members: Sequence[Predictor]
    weights: Array
    usual_gaps: Array  # each member's mean squared gap to the median, plus the squared error
    mean: float
    deviation: float
    residuals: Array  # on held-out source rows, in the labels' units

    @classmethod
    def fit(cls, X: Array, y: Array) -> Ensemble:
        rows = evenly_spaced(len(y), min(MAX_ROWS, MAX_CELLS // X.shape[1]))
        X, mean, deviation = X[rows].astype(float), y[rows].mean(), y[rows].std() or 1
        y = (y[rows] - mean) / deviation
        fits = map_each(lambda learner: learner(X, y), _learners(*X.shape))
        held_out = np.column_stack([predictions for predictions, _ in fits])
        weights = _stacking_weights(held_out - y[:, None])
        errors = np.mean((np.c_[held_out[:, -1], held_out @ weights] - y[:, None]) ** 2, 0)
        if errors[0] <= LINEAR * errors[1]:
            weights = np.eye(len(weights))[-1]
        residuals = y - held_out @ weights
        gaps = np.mean((held_out - np.median(held_out, 1)[:, None]) ** 2, 0) + np.mean(residuals**2)
        members = [member for _, member in fits]
        return cls(members, weights, gaps + 1e-30, mean, deviation, deviation * residuals)

    @property
    def rmse(self) -> float:
        """On held-out source rows."""
        return float(np.sqrt(np.mean(self.residuals**2)))

    def predict(self, X: Array) -> Array:
        blocks = [X[start : start + BLOCK_ROWS] for start in range(0, len(X), BLOCK_ROWS)]
        return self.mean + self.deviation * np.concatenate([*map(self._vote, blocks)])

    def _vote(self, X: Array) -> Array:
        """Outside the sources' rows, one member may go far astray."""
        X = X.astype(float)
        each = np.column_stack(map_each(lambda member: member(X), self.members))
        gaps = (each - np.median(each, 1)[:, None]) ** 2 / self.usual_gaps
        weights = self.weights / np.maximum(1, gaps / STRAY**2)
        return np.sum(weights * each, 1) / weights.sum(1)


def _learners(rows: int, features: int) -> list[Callable[[Array, Array], Fitted]]:
    """The members that suit a table of this shape, slowest first. Ridge is the last."""
    boosted = features <= BOOSTED_FEATURES and rows >= BOOSTED_ROWS
    return [
        *([learners.boosting] if boosted else []),
        learners.forest,
        learners.kernel_ridge,
        learners.whitened_kernel,
        learners.relevance_kernel,
        learners.ridge,
    ]


def _stacking_weights(errors: Array) -> Array:
    """Those of least held-out squared error that are not negative and add up to 1. Minimising
    |E w|^2 + (1 - sum w)^2 gives them up to a factor."""
    rows, count = errors.shape
    least = np.sqrt(np.mean(errors**2, 0).min()) + 1e-12
    system = np.r_[errors / least, np.sqrt(EVEN_ROWS) * np.eye(count)] / np.sqrt(rows)
    weights = nnls(np.r_[system, np.ones((1, count))], np.r_[np.zeros(len(system)), 1])[0]
    weights[weights < LEAST_WEIGHT * weights.sum()] = 0
    return weights / weights.sum()
