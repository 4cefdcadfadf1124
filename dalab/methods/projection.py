"""The step that most methods repeat: minimise a sum of terms, project, label by 1-NN."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array, unit
from dalab.core.axes import Axes
from dalab.core.classifiers import NearestNeighbor, train
from dalab.core.eigen import least_directions
from dalab.core.quadratic import Quadratic
from dalab.core.terms import ridge, variance
from dalab.methods.base.adapter import Adapter, Embedder, Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import AUTO, AxisCount, Components, Kernel, Ridge
from dalab.runtime.parallel import product, stack_blocks

SYMBOLS = (
    "The columns of $X$ are the samples, $A$ projects them, and $H$ centres them. $M_0$ measures "
    "the gap between the domains' means, and $M_c$ the gap between their means of class $c$. "
)


@dataclass(frozen=True)
class Projection:
    """Rows onto principal axes, then onto `directions`, then to length 1."""

    basis: Array
    directions: Array

    def __call__(self, X: Array, is_source: bool) -> Array:
        return unit(product(X, self.basis @ self.directions))


@dataclass(frozen=True)
class TwoMaps:
    """One linear map for source rows and another for target rows."""

    source: Array
    target: Array

    def __call__(self, X: Array, is_source: bool) -> Array:
        return product(X, self.source if is_source else self.target)


def label_through(embed: Embedder, problem: Problem, classifier: str) -> Step:
    """Train on the embedded sources, and label the embedded target."""
    model = train(classifier, embed(problem.X[problem.source], True), problem.y)
    return Step(embed, model, model.predict(embed(problem.X[problem.target], False)))


def project(
    axes: Axes, terms: Mapping[str, Quadratic], k: int, constraint: Quadratic | None = None
) -> tuple[Projection, Array, dict[str, float]]:
    """The projection of least cost per `constraint`, the rows in it, and each term's value."""
    A = least_directions(sum(terms.values(), Quadratic()), constraint or variance(axes), k)
    values = {name: term.value(A) for name, term in terms.items()}
    A = A.astype(np.float32)
    Z = stack_blocks(lambda rows: unit(axes.X[rows] @ A), len(axes.X), 4096)
    return Projection(axes.basis, A), Z, values


def label_by_nearest(problem: Problem, Z: Array) -> tuple[NearestNeighbor, Array]:
    classifier = NearestNeighbor(Z[problem.source], problem.y)
    return classifier, classifier.predict(Z[problem.target])


class Projector(Adapter):
    """A method that keeps the k directions of least cost per variance."""

    usual = {"lam": 0.1}

    lam: Ridge = AUTO
    n_components: Components = 100
    kernel: Kernel = "primal"
    n_axes: AxisCount = AUTO

    def _axes(self, problem: Problem) -> Axes:
        axes = self._principal_axes(problem)
        return axes.dual() if self.kernel == "linear" else axes

    def _round(
        self, problem: Problem, axes: Axes, terms: Mapping[str, Quadratic], eta: float | None = None
    ) -> tuple[Step, Array]:
        """One round with these terms and the ridge. Also returns the projected rows."""
        terms = {**terms, "ridge": ridge(self.lam)}
        projection, Z, values = project(axes, terms, self.n_components)
        return Step(projection, *label_by_nearest(problem, Z), values, eta), Z
