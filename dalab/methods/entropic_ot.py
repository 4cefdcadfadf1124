"""Entropic optimal transport with class regularisation (Courty et al. 2017)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from dalab.core.arrays import Array, class_means, evenly_spaced, sample_with_every_class
from dalab.core.neighbors import nearest
from dalab.methods.base.adapter import Adapter, Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import ClassifierKind, Param, Rounds, Tolerance
from dalab.methods.projection import label_through
from dalab.runtime.parallel import product

MAX_ROWS = 4000  # of each side, in the plan
SMOOTHING = 1e-3  # under the square roots of the class penalty, as in POT
PRECISION = 1e-3  # of the plan's margins, relative
LEAST_EXPONENT = -60  # of the Gibbs kernel, so that single precision holds it


@dataclass(frozen=True)
class Barycentres:
    """Moves each source row as the plan moves its nearest planned row."""

    planned: Array
    moves: Array

    def __call__(self, X: Array, is_source: bool) -> Array:
        return X + self.moves[nearest(self.planned, X)[:, 0]] if is_source else X


class EntropicOT(Adapter):
    """Carries the sources onto the target by a plan that keeps each class together.

    The plan G has equal row sums and equal column sums, and minimises
    <G, C> - epsilon H(G) + eta sum over target rows j and classes c of sqrt(sum of G[c, j]).
    C holds the squared distances over their mean, and H is the entropy. Each round makes the last
    term linear about the previous plan. A source row moves to the mean of where it is sent.
    """

    id = "entropic-ot"
    title = "Entropic OT"
    references = (
        "N. Courty, R. Flamary, D. Tuia and A. Rakotomamonjy. Optimal transport for domain "
        "adaptation. IEEE Transactions on Pattern Analysis and Machine Intelligence 39(9), 2017.",
    )
    objective = (
        r"\min\nolimits_G\ \langle G, C \rangle - [[@epsilon H(G)]]"
        r" + [[@eta \textstyle\sum_j \sum_c \|G(c, j)\|_1^{1/2}]]"
    )
    symbols = (
        "The plan $G$ says how much of each source sample goes to each target sample. $C$ "
        "holds their squared distances, and $H$ is the entropy. $G(c, j)$ is what target "
        "sample $j$ receives from class $c$."
    )
    mechanism = "transport"
    ablations = {"η class penalty": {"eta": 0}}

    epsilon: Annotated[
        float,
        Param("ε", "entropy", "Larger values send each row to more places.",
              low=0.005, high=2, least=0.001, main=True),
    ] = 0.03  # fmt: skip
    eta: Annotated[
        float,
        Param("η", "class penalty", "Makes each target row receive from one class.",
              high=10, main=True),
    ] = 0.1  # fmt: skip
    classifier: ClassifierKind = "1nn"
    max_iter: Rounds = 10
    tol: Tolerance = 0.005

    def _steps(self, problem: Problem) -> Iterator[Step]:
        from ot.bregman import sinkhorn_knopp
        from ot.utils import dist

        rows = sample_with_every_class(problem.y, MAX_ROWS)
        Xs, y, Xt = problem.X[rows], problem.y[rows], problem.target_cloud
        Xt = Xt[evenly_spaced(len(Xt), MAX_ROWS)]
        distances = dist(Xs - Xs.mean(0), Xt - Xs.mean(0))
        distances /= distances.mean() or 1
        supply, demand = (np.full(len(X), 1 / len(X), np.float32) for X in (Xs, Xt))
        penalty = np.zeros((problem.n_classes, len(Xt)), np.float32)
        while True:
            cost = distances + self.eta * penalty[y]
            # A constant in a row or a column changes no plan, and the kernel must not underflow.
            cost -= cost.min(1, keepdims=True)
            cost -= cost.min(0)
            cost = np.minimum(cost, -LEAST_EXPONENT * self.epsilon, out=cost)
            limit = PRECISION / np.sqrt(len(Xt))
            plan = sinkhorn_knopp(supply, demand, cost, self.epsilon, 200, limit, warn=False)
            arrivals = product(plan / plan.sum(1, keepdims=True), Xt)
            step = label_through(Barycentres(Xs, arrivals - Xs), problem, self.classifier)
            yield replace(step, terms={"transport": float(np.vdot(plan, distances))})
            means, counts = class_means(plan, y, problem.n_classes)
            penalty = (0.5 / np.sqrt(means * counts[:, None] + SMOOTHING)).astype(np.float32)
