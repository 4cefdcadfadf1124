"""Transfer component analysis (Pan et al. 2011)."""

from collections.abc import Iterator

from dalab.core.terms import balanced_mmd
from dalab.methods.base.adapter import Step
from dalab.methods.base.problem import Problem
from dalab.methods.projection import SYMBOLS, Projector


class TCA(Projector):
    """Finds a projection in which the domains have the same mean.

    Solves (X' fro(M0) X + lam I) a = theta X'HX a once, where M0 measures the gap between the
    means and H centres the rows.
    """

    id = "tca"
    title = "TCA"
    references = (
        "S. J. Pan, I. W. Tsang, J. T. Kwok and Q. Yang. Domain adaptation via transfer component "
        "analysis. IEEE Transactions on Neural Networks 22(2), 2011.",
    )
    objective = (
        r"\min\nolimits_A\ \operatorname{tr}(A^\top X M_0 X^\top A) + [[@lam \|A\|_F^2]]"
        r"\quad \text{s.t. } A^\top XHX^\top A = I,\ [[\operatorname{rank} A = @n_components]]"
    )
    symbols = SYMBOLS
    ablations = {"λ ridge": {"lam": 0}}

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes = self._axes(problem)
        gaps = balanced_mmd(problem.source_means(axes.X), problem.target_means(axes.X, None))
        yield self._round(problem, axes, {"marginal MMD": gaps["marginal MMD"]})[0]
