"""Iterative joint classifier and domain adaptation (Noori Saray and Tahmoresnezhad 2022)."""

from collections.abc import Iterator
from typing import Annotated

from dalab.core.kernel import Nystrom, solve_weights
from dalab.core.manifold import Manifold
from dalab.core.terms import balanced_mmd, joint_mmd, ridge
from dalab.methods.base.adapter import Step
from dalab.methods.base.problem import Problem
from dalab.methods.mvda import MVDA
from dalab.methods.params import (
    AUTO,
    KernelRidge,
    Neighbors,
    Param,
    Repulsion,
    Smoothness,
    SuitedLandmarks,
)
from dalab.methods.projection import label_by_nearest, project
from dalab.runtime.parallel import product

FEWEST_LANDMARKS, LANDMARKS_A_CLASS, MOST_LANDMARKS = 400, 40, 1000
MOST_KERNEL_VALUES = 20_000_000


class ICDAV(MVDA):
    """Alternates MVDA's projection with a kernel classifier that follows the data's manifold.

    Each round first keeps the k directions a of least theta in

        (X' fro((1 - eta) M0 + eta Mc) X + compactness Sw + lam I) a = theta X'HX a.

    M0 measures the gap between the domains' means and Mc those between the class means, Sw is the
    sources' within-class scatter, H centres the rows, and fro divides by the Frobenius norm. With K
    an RBF kernel on the projected rows, the class scores are then K W, where

        W = ((E + gamma (fro(Rsame) - mu fro(Rdiff)) + omega B + rho L) K + zeta I)^-1 E Y.

    E selects the source rows and Y holds their one-hot labels. Rsame and Rdiff measure the gaps
    across domains between like and unlike classes. B is the Hessian energy, and L the Laplacian
    of the graph of `n_neighbors` neighbours.
    """

    id = "icdav"
    title = "ICDAV"
    references = (
        "S. Noori Saray and J. Tahmoresnezhad. Iterative joint classifier and domain adaptation "
        "for visual transfer learning. International Journal of Machine Learning and Cybernetics, "
        "2022. doi:10.1007/s13042-021-01428-z.",
    )
    objective = (
        r"\min\nolimits_A\ \textstyle (1 - @eta) D_0 + @eta D_c + @compactness S_w + [[@lam "
        r"\|A\|_F^2]],"
        r"\ [[\operatorname{rank} A = @n_components]];\quad \min\nolimits_f\ \sum_i (y_i - "
        r"f(z_i))^2"
        r" + [[@gamma (R_\text{same} - @mu R_\text{diff})]] + @omega f^\top B f"
        r" + [[@rho f^\top L(@n_neighbors) f]] + @zeta \|f\|_K^2"
    )
    symbols = (
        "First $A$ projects each sample to $z_i$. $D_0$ is the gap between the domains' "
        "means, $D_c$ the gaps between class means, and $S_w$ the sources' scatter within "
        "classes. Then the class scores $f$ are fitted to the source labels $y_i$. The two "
        "$R$ are the scores' gaps across domains between like and unlike classes. $B$ is the "
        "Hessian energy, and $L$ the Laplacian of the graph of $p$ neighbours."
    )
    mechanism = "graph"
    ablations = {
        "η balance": {"eta": 0.5},
        "λ ridge": {"lam": 0},
        "γ joint MMD": {"gamma": 0},
        "μ repulsion": {"mu": 0},
        "ω Hessian": {"omega": 0},
        "ρ Laplacian": {"rho": 0},
        "ζ classifier ridge": {"zeta": 0},
    }
    usual = {"lam": 0.2, "gamma": 5.0}

    n_neighbors: Neighbors = 3
    gamma: Annotated[
        float,
        Param(
            "γ",
            "joint MMD",
            "Makes each class score alike in both domains.",
            words=(AUTO,),
            main=True,
        ),
    ] = AUTO
    mu: Repulsion = 0.01
    omega: Annotated[
        float, Param("ω", "Hessian", "Makes scores vary linearly along the manifold.", high=10)
    ] = 0.01
    rho: Smoothness = 1.0
    zeta: KernelRidge = 0.03
    n_landmarks: SuitedLandmarks = AUTO

    def _landmark_count(self, problem: Problem) -> int:
        """The scores of many classes need a kernel of higher rank."""
        if self.n_landmarks != AUTO:
            return self.n_landmarks
        most = min(MOST_LANDMARKS, MOST_KERNEL_VALUES // len(problem.X))
        return max(FEWEST_LANDMARKS, min(LANDMARKS_A_CLASS * problem.n_classes, most))

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes = self._axes(problem)
        source, fixed = problem.source_means(axes.X), self._fixed_terms(problem, axes)
        manifold = Manifold(len(problem.y), self.n_neighbors, self.rho, self.omega, problem.shared)
        eta, labels = 0.0, None
        while True:
            # 1. Project, as MVDA does. The first pseudo-labels are 1-NN's.
            gaps = balanced_mmd(source, problem.target_means(axes.X, labels), eta)
            projection, Z, values = project(axes, gaps | fixed, self.n_components)
            if labels is None:
                labels = label_by_nearest(problem, Z)[1]

            # 2. Fit the classifier. K = F F' for Nyström features F, so K W = F weights.
            kernel = Nystrom.on(Z, self._landmark_count(problem))
            F = kernel(Z)
            in_source, in_target = problem.source_means(F), problem.target_means(F, labels)
            joint = self.gamma * joint_mmd(in_source, in_target, self.mu)
            cost = manifold.penalty(Z).on(F) + joint + ridge(self.zeta)
            weights = solve_weights(cost, in_source.sums)

            # 3. Relabel the target, and balance the next round's gaps.
            scores = product(F, weights)
            labels = scores[problem.target].argmax(1)
            values |= manifold.values(scores)
            values["joint MMD"] = joint.value(weights)
            values["classifier ridge"] = ridge(self.zeta).value(weights)
            del F  # the largest array of a fit: the next round should not hold two
            yield Step(projection, kernel.classifier(weights), labels, values, eta)
            eta = problem.balance(self.eta, Z, labels)
