"""Linear optimal transport (Flamary, Lounici and Ferrari 2019)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from dalab.core.arrays import Array
from dalab.methods.base.adapter import Adapter, Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import AUTO, AxisCount, ClassifierKind, Param
from dalab.methods.projection import label_through
from dalab.runtime.parallel import gram, product


@dataclass(frozen=True)
class MongeMap:
    """Moves source rows by a linear map on the principal axes, and leaves the rest of them."""

    source_mean: Array
    basis: Array
    change: Array  # the map less the identity, from the axes to the features
    target_mean: Array

    def __call__(self, X: Array, is_source: bool) -> Array:
        if not is_source:
            return X
        X = X - self.source_mean
        return X + product(product(X, self.basis), self.change) + self.target_mean


class LinearOT(Adapter):
    """Moves the sources onto the target by the cheapest linear map.

    Centred source rows are multiplied by Cs^-1/2 (Cs^1/2 Ct Cs^1/2)^1/2 Cs^-1/2, the Monge map
    between two Gaussians. Cs and Ct are the domains' covariances plus lam v I, where v is the mean
    variance of a feature.
    """

    id = "linear-ot"
    title = "Linear OT"
    references = (
        "R. Flamary, K. Lounici and A. Ferrari. Concentration bounds for linear Monge mapping "
        "estimation and optimal transport domain adaptation. arXiv:1905.10155, 2019.",
    )
    objective = (
        r"\min\nolimits_A\ \mathbb E \|A^\top x - x\|^2"
        r"\quad \text{s.t. } A^\top (C_s + [[@lam I]]) A = C_t + [[@lam I]]"
    )
    symbols = (
        "$C_s$ and $C_t$ are the source's and the target's covariances. A centred source "
        r"sample $x$ becomes $A^\top x$."
    )
    mechanism = "transport"
    ablations = {"λ ridge": {"lam": 0}}
    usual_axes = 400

    lam: Annotated[
        float, Param("λ", "ridge", "Larger values change the sources less.", main=True)
    ] = 1.0
    classifier: ClassifierKind = "1nn"
    n_axes: AxisCount = AUTO

    def _steps(self, problem: Problem) -> Iterator[Step]:
        from ot.gaussian import bures_wasserstein_mapping

        basis = self._principal_axes(problem).basis
        ridge = max(self.lam, 1e-4) * (problem.X.var(0, dtype=float).mean() or 1)
        eye, origin = np.eye(basis.shape[1]), np.zeros(basis.shape[1])
        sides = problem.X[problem.source], problem.target_cloud
        Cs, Ct = (gram(product(X - X.mean(0), basis)) / len(X) + ridge * eye for X in sides)
        monge, _ = bures_wasserstein_mapping(origin, origin, Cs, Ct)
        change = ((monge - eye) @ basis.T).astype(np.float32)
        embed = MongeMap(sides[0].mean(0), basis, change, sides[1].mean(0))
        yield label_through(embed, problem, self.classifier)
