"""Correlation alignment (Sun, Feng and Saenko 2016)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from dalab.core.arrays import Array
from dalab.methods.base.adapter import Adapter, Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import AUTO, AxisCount, ClassifierKind, Param
from dalab.methods.projection import label_through
from dalab.runtime.parallel import product


@dataclass(frozen=True)
class Recolouring:
    """Stretches source rows about their mean, along one set of axes after another, and moves
    them to the target's mean."""

    usual_axes = 1024

    source_mean: Array
    stretches: list[tuple[Array, Array]]
    target_mean: Array

    def __call__(self, X: Array, is_source: bool) -> Array:
        if not is_source:
            return X
        X = X - self.source_mean
        for directions, factors in self.stretches:
            X += product(product(X, directions * (factors - 1)), directions.T)
        return X + self.target_mean


class CORAL(Adapter):
    """Whitens the sources, then gives them the target's mean and covariance.

    Centred source rows become X (Cs + lam v I)^-1/2 (Ct + lam v I)^1/2, where Cs and Ct are the
    domains' covariances and v is the mean variance of a feature, which is 1 on z-scores.
    """

    id = "coral"
    title = "CORAL"
    references = (
        "B. Sun, J. Feng and K. Saenko. Return of frustratingly easy domain adaptation. AAAI, "
        "2016.",
    )
    objective = r"\min\nolimits_A\ \|A^\top (C_s + [[@lam I]]) A - (C_t + [[@lam I]])\|_F^2"
    symbols = (
        "$C_s$ and $C_t$ are the source's and the target's covariances. A centred source "
        r"sample $x$ becomes $A^\top x$."
    )
    mechanism = "transport"
    ablations = {"λ ridge": {"lam": 0}}

    lam: Annotated[
        float, Param("λ", "ridge", "Larger values change the sources less.", main=True)
    ] = 1.0
    classifier: ClassifierKind = "1nn"
    n_axes: AxisCount = AUTO

    def _steps(self, problem: Problem) -> Iterator[Step]:
        floor = max(self.lam, 1e-4) * (problem.X.var(0, dtype=float).mean() or 1)
        (Ps, source), (Pt, target) = problem.own_axes(self.axis_count())
        stretches = [(Ps, (1 + source / floor) ** -0.5), (Pt, (1 + target / floor) ** 0.5)]
        start, end = problem.X[problem.source].mean(0), problem.target_cloud.mean(0)
        yield label_through(Recolouring(start, stretches, end), problem, self.classifier)
