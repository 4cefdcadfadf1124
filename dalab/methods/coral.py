"""Correlation alignment (Sun, Feng and Saenko 2016)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from dalab.core.arrays import Array
from dalab.core.parallel import product
from dalab.methods.base import Adapter, Step
from dalab.methods.params import AxisCount, ClassifierKind, Param
from dalab.methods.problem import Problem
from dalab.methods.projection import label_through


@dataclass(frozen=True)
class Recolouring:
    """Stretches source rows along one set of axes after another."""

    stretches: list[tuple[Array, Array]]

    def __call__(self, X: Array, is_source: bool) -> Array:
        for directions, factors in self.stretches if is_source else ():
            X = X + product(product(X, directions * (factors - 1)), directions.T)
        return X


class CORAL(Adapter):
    """Whitens the sources, then gives them the target's covariance.

    Source rows become X (Cs + lam v I)^-1/2 (Ct + lam v I)^1/2, where Cs and Ct are the domains'
    covariances and v is the mean variance of a feature, which is 1 on z-scores.
    """

    id = "coral"
    title = "CORAL"
    ablations = {"λ ridge": {"lam": 0}}

    lam: Annotated[
        float, Param("λ", "ridge", "Larger values change the sources less.", main=True)
    ] = 1.0
    classifier: ClassifierKind = "1nn"
    n_axes: AxisCount = 1024

    def _steps(self, problem: Problem) -> Iterator[Step]:
        floor = max(self.lam, 1e-4) * (problem.X.var(0, dtype=float).mean() or 1)
        (Ps, source), (Pt, target) = problem.own_axes(self.n_axes)
        stretches = [(Ps, (1 + source / floor) ** -0.5), (Pt, (1 + target / floor) ** 0.5)]
        yield label_through(Recolouring(stretches), problem, self.classifier)
