"""One target's regression, before and after answers: its predictions and their likely errors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array
from dalab.regression.correction import Basis, Posterior

Predictor = Callable[[Array], Array]


@dataclass(frozen=True)
class Learner:
    """All that does not depend on the answers. The predictors take rows as they are given."""

    kind: str
    residuals: Array  # the sources' held-out ones
    predictors: Sequence[Predictor]  # the method's own first
    scaled: Predictor
    basis: Basis
    candidates: Array  # each predictor's values on the target's rows
    features: Array

    @classmethod
    def of(
        cls,
        kind: str,
        residuals: Array,
        predictors: Sequence[Predictor],
        scaled: Predictor,
        X: Array,
        own: Array,
        sample: Array,
    ) -> Learner:
        """`own` are the first predictor's values, and `sample` some rows in an order that their
        content decides."""
        candidates = np.array([own, *(predict(X) for predict in predictors[1:])])
        Z = scaled(X)
        basis = Basis.of(Z[sample], own[sample])
        return cls(kind, residuals, predictors, scaled, basis, candidates, basis(Z, own))

    def taught(self, rows: Array, answers: Array) -> Posterior:
        given = self.features[rows], self.candidates[:, rows]
        return Posterior.of(self.kind, self.residuals, *given, answers)

    def later(self, posterior: Posterior, X: Array) -> Array:
        """Its predictions for further rows."""
        candidates = np.array([predict(X) for predict in self.predictors])
        return posterior.predict(self.basis(self.scaled(X), candidates[0]), candidates)
