"""Subspace alignment (Fernando et al. 2013)."""

from collections.abc import Iterator

from dalab.methods.base.adapter import Adapter, Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import AUTO, ClassifierKind, FewComponents
from dalab.methods.projection import TwoMaps, label_through


class SA(Adapter):
    """Maps the sources' principal subspace onto the target's.

    With Ps and Pt the k leading principal axes of each, the rows become Xs Ps Ps' Pt and Xt Pt.
    """

    id = "sa"
    title = "SA"
    references = (
        "B. Fernando, A. Habrard, M. Sebban and T. Tuytelaars. Unsupervised visual domain "
        "adaptation using subspace alignment. ICCV, 2013.",
    )
    objective = (
        r"\min\nolimits_M\ \|P_s M - P_t\|_F^2,"
        r"\quad [[\operatorname{rank} P_s = \operatorname{rank} P_t = @n_components]]"
    )
    symbols = "$P_s$ and $P_t$ hold the leading principal axes of the sources and of the target."
    usual = {"n_components": 80}

    n_components: FewComponents = AUTO
    classifier: ClassifierKind = "1nn"

    def _steps(self, problem: Problem) -> Iterator[Step]:
        k = self.n_components
        (Ps, _), (Pt, _) = problem.own_axes(k + k // 2 + 20)
        maps = TwoMaps(Ps[:, :k] @ (Ps[:, :k].T @ Pt[:, :k]), Pt[:, :k])
        yield label_through(maps, problem, self.classifier)
