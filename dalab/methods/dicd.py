"""Domain invariant and class discriminative feature learning (Li et al. 2018)."""

from collections.abc import Iterator
from typing import Annotated

from dalab.core.terms import balanced_mmd, class_separation
from dalab.methods.base.adapter import Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import Param, Rounds, Tolerance
from dalab.methods.projection import SYMBOLS, Projector


class DICD(Projector):
    """JDA that also tightens each class and spreads the classes, within each domain.

    Solves (X'(fro(M0 + Mc) + beta fro(Dsame - rho Ddiff))X + lam I) a = theta X'HX a, where Dsame
    and Ddiff measure the distances between rows of like and of unlike classes.
    """

    id = "dicd"
    title = "DICD"
    references = (
        "S. Li, S. Song, G. Huang, Z. Ding and C. Wu. Domain invariant and class discriminative "
        "feature learning for visual domain adaptation. IEEE Transactions on Image Processing "
        "27(9), 2018.",
    )
    objective = (
        r"\min\nolimits_A\ \textstyle\sum_{c=0}^C \operatorname{tr}(A^\top X M_c X^\top A)"
        r" + [[@beta \operatorname{tr}(A^\top X (D_\text{same} - @rho D_\text{diff}) X^\top A)]]"
        r" + [[@lam \|A\|_F^2]]"
        r"\quad \text{s.t. } A^\top XHX^\top A = I,\ [[\operatorname{rank} A = @n_components]]"
    )
    symbols = SYMBOLS + (
        "The two $D$ measure the distances within a domain between like and unlike classes."
    )
    mechanism = "class means"
    ablations = {"β discrimination": {"beta": 0}, "ρ spreading": {"rho": 0}}
    repels = True
    usual_axes = 400

    beta: Annotated[
        float, Param("β", "discrimination", "Weight of the distances within domains.", main=True)
    ] = 1.0
    rho: Annotated[float, Param("ρ", "spreading", "Pushes unlike classes apart.", high=10)] = 1.0
    max_iter: Rounds = 10
    tol: Tolerance = 0.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes = self._axes(problem)
        X, source, labels = axes.X, problem.source_means(axes.X), None
        fixed = class_separation(X[problem.source], problem.y, source, self.rho)
        while True:
            target = problem.target_means(X, labels)
            separation, size = fixed
            if labels is not None:
                form, more = class_separation(X[problem.target], labels, target, self.rho)
                separation, size = separation + form, size + more
            terms = balanced_mmd(source, target)
            terms["discrimination"] = self.beta / size**0.5 * separation
            step, _ = self._round(problem, axes, terms)
            yield step
            labels = step.labels
