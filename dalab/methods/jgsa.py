"""Joint geometrical and statistical alignment (Zhang, Li and Ogunbona 2017)."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from scipy.linalg import block_diag

from dalab.core.arrays import unit
from dalab.core.eigen import fix_signs, least_eigenvectors
from dalab.core.terms import between_scatter, within_scatter
from dalab.methods.base.adapter import Adapter, Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import AUTO, AxisCount, FewComponents, Param, Rounds, Tolerance
from dalab.methods.projection import TwoMaps, label_by_nearest, label_through
from dalab.runtime.parallel import gram, product


class JGSA(Adapter):
    """Learns a projection A for the sources and a nearby one, B, for the target.

    Maximises (mu St(B) + beta Sb(A)) / (MMD + alpha ||A - B||^2 + beta Sw(A) + mu ||B||^2), where
    St is the target's scatter, and Sb and Sw the sources' between- and within-class scatters.
    """

    id = "jgsa"
    title = "JGSA"
    references = (
        "J. Zhang, W. Li and P. Ogunbona. Joint geometrical and statistical alignment for visual "
        "domain adaptation. CVPR, 2017.",
    )
    objective = (
        r"\max\nolimits_{A,B}\ \big(@mu S_t(B) + [[@beta S_b(A)]]\big) \big/ "
        r"\big(\mathrm{MMD}(A, B)"
        r" + [[@alpha \|A - B\|_F^2]] + [[@beta S_w(A)]] + @mu \|B\|_F^2\big),"
        r"\quad [[\operatorname{rank} A = @n_components]]"
    )
    symbols = (
        "$A$ projects the sources and $B$ the target. $S_t$ is the target's scatter, and "
        "$S_b$ and $S_w$ are the sources' between and within classes. MMD holds the gaps "
        "between the means and between the class means."
    )
    mechanism = "class means"
    ablations = {
        "α closeness": {"alpha": 0},
        "β discrimination": {"beta": 0},
        "μ variance": {"mu": 0},
    }
    usual = {"alpha": 1.0, "n_components": 30}
    usual_axes = 300

    alpha: Annotated[
        float, Param("α", "closeness", "Keeps the two projections alike.", words=(AUTO,), main=True)
    ] = AUTO
    beta: Annotated[
        float, Param("β", "discrimination", "Keeps the source classes apart.", main=True)
    ] = 0.1
    mu: Annotated[float, Param("μ", "variance", "Preserves the target's spread.")] = 1.0
    n_components: FewComponents = AUTO
    n_axes: AxisCount = AUTO
    max_iter: Rounds = 10
    tol: Tolerance = 0.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes = self._principal_axes(problem)
        X, d = axes.X, axes.X.shape[1]
        Xs, Xt, source = X[problem.source], X[problem.target], problem.source_means(X)
        gain = block_diag(
            self.beta * between_scatter(source).matrix(d), self.mu * gram(Xt - Xt.mean(0))
        )
        fixed = np.kron([[1, -1], [-1, 1]], self.alpha * np.eye(d)) + 1e-9 * np.eye(2 * d)
        fixed += block_diag(
            self.beta * within_scatter(Xs, problem.y, source).matrix(d), self.mu * np.eye(d)
        )
        _, labels = label_by_nearest(problem, X)
        while True:
            target = problem.target_means(X, labels)
            overall, by_class = (
                np.r_[source.overall, -target.overall],
                np.c_[source.by_class, -target.by_class],
            )
            gaps = np.outer(overall, overall) + by_class.T @ by_class / problem.n_classes
            cost = fixed + gaps / (1 / len(Xs) + 1 / len(Xt))
            W = fix_signs(unit(least_eigenvectors(-gain, cost, min(self.n_components, d)).T).T)
            maps = TwoMaps(product(axes.basis, W[:d]), product(axes.basis, W[d:]))
            step = label_through(maps, problem, "1nn")
            yield step
            labels = step.labels
