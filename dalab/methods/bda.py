"""Balanced distribution adaptation (Wang et al. 2017)."""

from collections.abc import Iterator

from dalab.core.terms import balanced_mmd
from dalab.methods.base.adapter import Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import Mixture, Rounds, Tolerance
from dalab.methods.projection import SYMBOLS, Projector


class BDA(Projector):
    """JDA with a balance between the overall gap and the class gaps.

    Solves (X' fro((1 - mu) M0 + mu Mc) X + lam I) a = theta X'HX a. With mu="auto" the balance
    comes from A-distances in the previous round's projection.
    """

    id = "bda"
    title = "BDA"
    references = (
        "J. Wang, Y. Chen, S. Hao, W. Feng and Z. Shen. Balanced distribution adaptation for "
        "transfer learning. ICDM, 2017.",
    )
    objective = (
        r"\min\nolimits_A\ \operatorname{tr}(A^\top X ((1 - @mu) M_0"
        r" + @mu \textstyle\sum_c M_c) X^\top A) + [[@lam \|A\|_F^2]]"
        r"\quad \text{s.t. } A^\top XHX^\top A = I,\ [[\operatorname{rank} A = @n_components]]"
    )
    symbols = SYMBOLS
    mechanism = "class means"
    ablations = {"μ balance": {"mu": 0.5}, "conditional MMD": {"mu": 0}, "marginal MMD": {"mu": 1}}

    mu: Mixture = "auto"
    max_iter: Rounds = 10
    tol: Tolerance = 0.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes = self._axes(problem)
        source, labels, mu = problem.source_means(axes.X), None, 0.0
        while True:
            terms = balanced_mmd(source, problem.target_means(axes.X, labels), mu)
            step, Z = self._round(problem, axes, terms, mu)
            yield step
            labels, mu = step.labels, problem.balance(self.mu, Z, step.labels)
