"""Manifold embedded distribution alignment (Wang et al. 2018)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from dalab.core.arrays import Array, unit
from dalab.core.graphs import laplacian
from dalab.core.kernel import Nystrom, RowPenalty, solve_weights
from dalab.core.neighbors import neighborhoods
from dalab.core.terms import balanced_mmd, ridge
from dalab.methods import params
from dalab.methods.base.adapter import Adapter, Step
from dalab.methods.base.problem import Problem
from dalab.methods.projection import Projection, label_by_nearest
from dalab.runtime.parallel import product


def geodesic_flow(Ps: Array, Pt: Array) -> Array:
    """A factor of the projector averaged along the path between two subspaces."""
    U, cosines, Vt = np.linalg.svd(Ps.T @ Pt, full_matrices=False)
    angles = np.arccos(cosines.clip(0, 1))
    a, b = Ps @ U, unit((Pt @ Vt.T - Ps @ U * cosines).T).T
    # In the plane of a and b, the average has its axes along and across the path's midpoint.
    cos, sin, bulge = np.cos(angles / 2), np.sin(angles / 2), np.sinc(angles / np.pi) / 2
    along, across = a * cos + b * sin, b * cos - a * sin
    return np.hstack([along * np.sqrt(0.5 + bulge), across * np.sqrt(0.5 - bulge)])


class MEDA(Adapter):
    """A kernel classifier on geodesic-flow features, whose scores are aligned across domains.

    The scores are K W, with W = ((E + lam fro((1 - mu) M0 + mu Mc) + rho L) K + zeta I)^-1 EY
    and the symbols of ICDAV.
    """

    id = "meda"
    title = "MEDA"
    references = (
        "J. Wang, W. Feng, Y. Chen, H. Yu, M. Huang and P. S. Yu. Visual domain adaptation with "
        "manifold embedded distribution alignment. ACM Multimedia, 2018.",
    )
    objective = (
        r"\min\nolimits_f\ \textstyle\sum_i (y_i - f(z_i))^2 + @zeta \|f\|_K^2"
        r" + [[@lam f^\top ((1 - @mu) M_0 + @mu \sum_c M_c) f]]"
        r" + [[@rho f^\top L(@n_neighbors) f]],\quad [[z = \sqrt{G(@n_components)}\, x]]"
    )
    symbols = (
        "The class scores $f$ are fitted to the source labels $y_i$. $M_0$ and $M_c$ measure "
        "the gaps between the domains' means and class means. $L$ is the Laplacian of the "
        "graph of $p$ neighbours, and $G$ the geodesic flow between subspaces of $k$ "
        "dimensions."
    )
    mechanism = "graph"
    ablations = {"λ alignment": {"lam": 0}, "μ balance": {"mu": 0.5}, "ρ Laplacian": {"rho": 0}}
    usual = {"n_components": 20}

    lam: Annotated[
        float, params.Param("λ", "alignment", "Makes scores alike in both domains.", main=True)
    ] = 10.0
    n_components: params.FewComponents = params.AUTO
    n_neighbors: params.Neighbors = 10
    mu: params.Mixture = "auto"
    rho: params.Smoothness = 1.0
    zeta: params.KernelRidge = 0.1
    n_landmarks: params.Landmarks = 600
    max_iter: params.Rounds = 10
    tol: params.Tolerance = 0.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        k = self.n_components
        flow = geodesic_flow(*(P[:, :k].astype(float) for P, _ in problem.own_axes(2 * k + 60)))
        embed = Projection(flow, np.eye(flow.shape[1]))
        Z = embed(problem.X, False)
        kernel = Nystrom.on(Z, self.n_landmarks)
        features = kernel(Z)
        graph = self.rho * laplacian(Z, neighborhoods(Z, self.n_neighbors), self_loops=True)
        fixed = RowPenalty(len(problem.y), len(Z), graph).on(features) + ridge(self.zeta)
        source = problem.source_means(features)
        _, labels = label_by_nearest(problem, Z)
        while True:
            mu = problem.balance(self.mu, Z, labels)
            gaps = balanced_mmd(source, problem.target_means(features, labels), mu)
            gaps = {name: self.lam * term for name, term in gaps.items()}
            weights = solve_weights(sum(gaps.values(), fixed), source.sums)
            labels = product(features[problem.target], weights).argmax(1)
            values = {name: term.value(weights) for name, term in gaps.items()}
            yield Step(embed, kernel.classifier(weights), labels, values, mu)
