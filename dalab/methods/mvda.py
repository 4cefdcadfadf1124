"""Modified visual domain adaptation: the projection step of ICDAV, on its own."""

from collections.abc import Iterator
from typing import Annotated

from dalab.core.axes import Axes
from dalab.core.quadratic import Quadratic
from dalab.core.terms import balanced_mmd, ridge, within_scatter
from dalab.methods.base.adapter import Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import Balance, Param, Rounds, Tolerance
from dalab.methods.projection import SYMBOLS, Projector, label_by_nearest, project


class MVDA(Projector):
    """JDA with a learnt balance between its two gaps, and tighter source classes.

    Solves (X' fro((1 - eta) M0 + eta Mc) X + compactness Sw + lam I) a = theta X'HX a, where Sw is
    the sources' within-class scatter. With eta="auto" it comes from A-distances in each round.
    """

    id = "mvda"
    title = "MVDA"
    references = (
        "S. Noori Saray and J. Tahmoresnezhad. Iterative joint classifier and domain adaptation "
        "for visual transfer learning. International Journal of Machine Learning and Cybernetics, "
        "2022. doi:10.1007/s13042-021-01428-z.",
    )
    objective = (
        r"\min\nolimits_A\ \operatorname{tr}(A^\top (X ((1 - @eta) M_0 + @eta M_c) X^\top"
        r" + @compactness S_w) A) + [[@lam \|A\|_F^2]]"
        r"\quad \text{s.t. } A^\top XHX^\top A = I,\ [[\operatorname{rank} A = @n_components]]"
    )
    symbols = SYMBOLS + ("$S_w$ is the sources' scatter within classes.")
    mechanism = "class means"
    ablations = {
        "η balance": {"eta": 0.5},
        "s compactness": {"compactness": 0},
        "λ ridge": {"lam": 0},
    }
    usual_axes = 320

    eta: Balance = "auto"
    compactness: Annotated[
        float, Param("s", "compactness", "Pulls source samples towards their class mean.", high=10)
    ] = 0.01
    max_iter: Rounds = 10
    tol: Tolerance = 0.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes = self._axes(problem)
        source, fixed = problem.source_means(axes.X), self._fixed_terms(problem, axes)
        eta, labels = 0.0, None
        while True:
            gaps = balanced_mmd(source, problem.target_means(axes.X, labels), eta)
            projection, Z, values = project(axes, gaps | fixed, self.n_components)
            classifier, labels = label_by_nearest(problem, Z)
            yield Step(projection, classifier, labels, values, eta)
            eta = problem.balance(self.eta, Z, labels)

    def _fixed_terms(self, problem: Problem, axes: Axes) -> dict[str, Quadratic]:
        """Those that no pseudo-label changes."""
        terms = {"ridge": ridge(self.lam)}
        if self.compactness:
            scatter = within_scatter(
                axes.X[problem.source], problem.y, problem.source_means(axes.X)
            )
            terms["compactness"] = self.compactness * scatter
        return terms
