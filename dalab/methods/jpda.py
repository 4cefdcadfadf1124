"""Joint probability distribution adaptation (Zhang and Wu 2020)."""

from collections.abc import Iterator

from dalab.core.terms import joint_mmd
from dalab.methods.base.adapter import Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import Repulsion, Rounds, Tolerance
from dalab.methods.projection import SYMBOLS, Projector


class JPDA(Projector):
    """Draws like classes together across the domains, and pushes unlike ones apart.

    Solves (X'(fro(Rsame) - mu fro(Rdiff))X + lam I) a = theta X'HX a, where Rsame and Rdiff
    measure the gaps between class means that are weighted by the classes' proportions.
    """

    id = "jpda"
    title = "JPDA"
    references = (
        "W. Zhang and D. Wu. Discriminative joint probability maximum mean discrepancy (DJP-MMD) "
        "for domain adaptation. IJCNN, 2020.",
    )
    objective = (
        r"\min\nolimits_A\ \operatorname{tr}(A^\top X (R_\text{same} - @mu R_\text{diff}) X^\top A)"
        r" + [[@lam \|A\|_F^2]]"
        r"\quad \text{s.t. } A^\top XHX^\top A = I,\ [[\operatorname{rank} A = @n_components]]"
    )
    symbols = SYMBOLS + (
        "The two $R$ measure the gaps across domains between like and unlike classes."
    )
    mechanism = "class means"
    ablations = {"μ repulsion": {"mu": 0}, "λ ridge": {"lam": 0}}
    repels = True

    mu: Repulsion = 0.1
    max_iter: Rounds = 10
    tol: Tolerance = 0.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes = self._axes(problem)
        source, labels = problem.source_means(axes.X), None
        while True:
            gaps = joint_mmd(source, problem.target_means(axes.X, labels), self.mu)
            step, _ = self._round(problem, axes, {"joint MMD": gaps})
            yield step
            labels = step.labels
