"""Joint distribution adaptation (Long et al. 2013)."""

from collections.abc import Iterator

from dalab.core.terms import balanced_mmd
from dalab.methods.base.adapter import Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import Rounds, Tolerance
from dalab.methods.projection import SYMBOLS, Projector


class JDA(Projector):
    """Aligns the domains' means, then their class means, guessing the target's classes each round.

    Solves (X' fro(M0 + Mc) X + lam I) a = theta X'HX a, where M0 measures the gap between the
    means, Mc the gaps between the class means, and H centres the rows.
    """

    id = "jda"
    title = "JDA"
    references = (
        "M. Long, J. Wang, G. Ding, J. Sun and P. S. Yu. Transfer feature learning with joint "
        "distribution adaptation. ICCV, 2013.",
    )
    objective = (
        r"\min\nolimits_A\ \textstyle\sum_{c=0}^C \operatorname{tr}(A^\top X M_c X^\top A)"
        r" + [[@lam \|A\|_F^2]]"
        r"\quad \text{s.t. } A^\top XHX^\top A = I,\ [[\operatorname{rank} A = @n_components]]"
    )
    symbols = SYMBOLS
    mechanism = "class means"
    ablations = {"conditional MMD": {"max_iter": 1}, "λ ridge": {"lam": 0}}

    max_iter: Rounds = 10
    tol: Tolerance = 0.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes = self._axes(problem)
        source, labels = problem.source_means(axes.X), None
        while True:
            terms = balanced_mmd(source, problem.target_means(axes.X, labels))
            step, _ = self._round(problem, axes, terms)
            yield step
            labels = step.labels
