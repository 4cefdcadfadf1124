"""TD-DDC's three terms on the principal axes, and what its fits share of them."""

from collections.abc import Callable

import numpy as np

from dalab.core import terms
from dalab.core.arrays import Array
from dalab.core.axes import Axes
from dalab.core.classifiers import NearestNeighbor
from dalab.core.quadratic import Quadratic
from dalab.methods.base.problem import Problem
from dalab.runtime.parallel import gram

FEWEST_AXES = 200
COST_RATIO = 4


def axes_that_matter(axes: Axes, lam: float, k: int) -> int:
    """On the other axes, the ridge alone costs several times what all terms cost on axis k."""
    ridge = lam / (2 * axes.energy + 1e-12)
    return max(FEWEST_AXES, int(np.sum(ridge <= COST_RATIO * (1 + ridge[:k][-1]))))


class Terms:
    """The terms on the first `used` axes. `labels` are the target's pseudo-labels, if any."""

    def __init__(self, problem: Problem, every: Axes, used: int, pairing: str) -> None:
        self._problem, self._every, self._pairing = problem, every, pairing
        self.axes = every.first(used)
        X, energy = self.axes.X, Quadratic(diagonal=self.axes.energy)
        self.scatter = energy + terms.variance(self.axes)  # X'X + X'HX
        self._sources = [
            terms.Means.of(X[rows], problem.y[rows], problem.n_classes) for rows in problem.sources
        ]
        # Every source is paired with the target, so the target's scatter counts once for each.
        target = self._shared("target", lambda: gram(every.X[problem.target]))
        self._fixed_cor = energy + (len(self._sources) - 1) * target
        if pairing == "row":
            for rows in problem.sources:
                pair = self._as_given(rows), self._as_given(problem.target)
                self._fixed_cor -= terms.row_correlation(*pair)

    def first_labels(self) -> Array | None:
        """1-NN's, for pairing by class. The printed method starts without any."""
        if self._pairing == "row":
            return None
        problem, X = self._problem, self._every.X
        classifier = NearestNeighbor(X[problem.source], problem.y)
        return problem.shared(("1-NN", X.shape), lambda: classifier.predict(X[problem.target]))

    def cor(self, labels: Array | None) -> Quadratic:
        if self._pairing == "row":
            return self._fixed_cor
        target = self._problem.target_means(self.axes.X, labels)
        return self._fixed_cor - terms.class_correlation(self._sources, target)

    def mmd(self, labels: Array | None) -> Quadratic:
        target, total = self._problem.target_means(self.axes.X, labels), Quadratic()
        for source in self._sources:
            total += terms.marginal_mmd(source, target) + terms.conditional_mmd(source, target)
        return total

    def dis(self, Z: Array | None, labels: Array | None, weight: float) -> Quadratic:
        """Dis times `weight`, with the pairs chosen in Z, or at first in the input."""
        if not weight:  # the search for pairs is most of a round's work
            return Quadratic()
        if Z is None:
            X = self._every.X
            return weight * self._shared("pairs", lambda: self._pair_scatter(X, X, labels))
        return weight * Quadratic(dense=self._pair_scatter(self.axes.X, Z, labels))

    def _pair_scatter(self, X: Array, Z: Array, labels: Array | None) -> Array:
        problem = self._problem
        domains = [(rows, problem.y[rows]) for rows in problem.sources]
        if labels is not None:
            domains.append((problem.target, labels))
        return np.sum([terms.pair_scatter(X[rows], Z[rows], y) for rows, y in domains], 0)

    def _as_given(self, rows: slice) -> Array:
        return self.axes.X[rows][np.argsort(self._problem.order[rows])]

    def _shared(self, name: str, compute: Callable[[], Array]) -> Quadratic:
        """A scatter on every axis, which no slider changes, cut down to this fit's axes."""
        whole = self._problem.shared((name, self._every.X.shape, self._pairing), compute)
        used = len(self.axes.energy)
        return Quadratic(dense=whole[:used, :used])
