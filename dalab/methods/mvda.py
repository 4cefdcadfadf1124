"""Modified visual domain adaptation: the projection step of ICDAV, on its own."""

from collections.abc import Callable, Iterator
from typing import Annotated

from dalab.core.arrays import Array
from dalab.core.terms import balanced_mmd, ridge, within_scatter
from dalab.methods.base import Step
from dalab.methods.params import AxisCount, Balance, Param, Rounds, Tolerance
from dalab.methods.problem import Problem
from dalab.methods.projection import Projection, Projector, label_by_nearest, project

# Labels the target from the projected rows and the previous round's labels.
Labeller = Callable[[Projection, Array, Array | None], Step]


class MVDA(Projector):
    """JDA with a learnt balance between its two gaps, and tighter source classes.

    Solves (X' fro((1 - eta) M0 + eta Mc) X + compactness Sw + lam I) a = theta X'HX a, where Sw is
    the sources' within-class scatter. With eta="auto" it comes from A-distances in each round.
    """

    id = "mvda"
    title = "MVDA"
    ablations = {
        "η balance": {"eta": 0.5},
        "s compactness": {"compactness": 0},
        "λ ridge": {"lam": 0},
    }

    eta: Balance = "auto"
    compactness: Annotated[
        float, Param("s", "compactness", "Pulls source samples towards their class mean.", high=10)
    ] = 0.01
    n_axes: AxisCount = 320
    max_iter: Rounds = 10
    tol: Tolerance = 0.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes = self._axes(problem)
        source = problem.source_means(axes.X)
        fixed = {"ridge": ridge(self.lam)}
        if self.compactness:
            scatter = within_scatter(axes.X[problem.source], problem.y, source)
            fixed["compactness"] = self.compactness * scatter
        eta, labels, label = 0.0, None, self._labeller(problem)
        while True:
            terms = balanced_mmd(source, problem.target_means(axes.X, labels), eta) | fixed
            projection, Z, values = project(axes, terms, self.n_components)
            step = label(projection, Z, labels)
            yield Step(projection, step.classifier, step.labels, values | step.terms, eta)
            labels, eta = step.labels, problem.balance(self.eta, Z, step.labels)

    def _labeller(self, problem: Problem) -> Labeller:
        return lambda embed, Z, labels: Step(embed, *label_by_nearest(problem, Z))
