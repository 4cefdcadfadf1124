"""What changed, where the labels are numbers."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from dalab.core.arrays import Array
from dalab.regression.correction import DRAWN_ROWS, Basis, Posterior, rmse_range
from dalab.regression.ensemble import Ensemble
from dalab.runs.shift.common import Shift
from dalab.shift.offset import Affine


class NumberShift(Shift):
    @property
    def _ensemble(self) -> Ensemble:
        return self._found.pooled.ensemble

    @property
    def residuals(self) -> Array:
        return self._ensemble.residuals

    @property
    def source_score(self) -> float:
        return self._ensemble.rmse

    @property
    def labels(self) -> tuple[Array, Array]:
        """The sources' labels, and AutoDA's predictions for this target."""
        span = self.run.target_span(self.target)
        assert self._problem.values is not None
        return self._problem.values, self._fit.model.history_[-1].labels[span.start : span.stop]

    def rejected(self) -> list[Callable[[Array], Array]]:
        """The alternative that AutoDA rejected, if there is one: the rows unmoved, or moved."""
        found = self._explanation
        if found.move is None:
            return []
        move = None if found.correction else found.move
        return [partial(_predict, self._ensemble, move, self.scaler)]

    @cached_property
    def estimate(self) -> tuple[float, float]:
        rows = self._problem.order[self._problem.domains[self._id]][:DRAWN_ROWS]
        rows = rows - self.run.first_row(self.target)
        X, own = self.run.data[self.target].X[rows], self.labels[1][rows]
        candidates = np.array([own, *(predict(X) for predict in self.rejected())])
        features = Basis.of(self.scaler(X), own)(self.scaler(X), own)
        prior = Posterior.of(self.kind, self.residuals, features[:0], candidates[:, :0], own[:0])
        return rmse_range(np.mean((prior.draws(features, candidates) - own) ** 2, 1))

    def _differ(self, first: Array, second: Array) -> Array:
        """By more than the usual error."""
        return np.abs(first - second) > self.source_score


def _predict(
    ensemble: Ensemble, move: Affine | None, scaler: Callable[[Array], Array], X: Array
) -> Array:
    return ensemble.predict(move(scaler(X)) if move else scaler(X))
