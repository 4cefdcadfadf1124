"""AutoDA's learners: ICDAV's two steps, at three fixed scales."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from dalab.core.arrays import Array, unit
from dalab.core.eigen import least_eigenvectors
from dalab.core.graphs import laplacian
from dalab.core.kernel import KernelMap, on_features, solve_weights, source_loss
from dalab.core.neighbors import SteadyNeighbors, neighborhoods
from dalab.core.parallel import gram, product
from dalab.core.quadratic import Quadratic, squares
from dalab.core.terms import Means, ridge, within_scatter
from dalab.core.votes import smoothed, surest

LANDMARKS = 400


@dataclass(frozen=True)
class Scale:
    dimensions: int
    neighbors: int
    rho: float
    compactness: float
    width: float  # of the kernel
    along_target: bool = False  # link rows within domains only, and spread scores over the target


BROAD = Scale(160, 8, 4, 0.02, 1.4)
LOCAL = Scale(64, 3, 1, 0.1, 1)
COMPACT = Scale(32, 5, 4, 0.02, 1.4, along_target=True)


@dataclass(frozen=True)
class Guess:
    """The pseudo-labels that are admitted: which target rows, and their classes."""

    rows: Array
    labels: Array
    shares: Array  # of all the target's rows

    @classmethod
    def of(cls, votes: Array, admitted: float) -> "Guess":
        labels, rows = votes.argmax(1), surest(votes, admitted)
        return cls(rows, labels[rows], np.bincount(labels, minlength=votes.shape[1]) / len(labels))


class Space:
    """Source rows, then target rows, with all that the learners on them share."""

    def __init__(self, X: Array, y: Array, n_classes: int) -> None:
        self.X, self.y, self.n_classes = X, y, n_classes
        self.source = Means.of(X[: len(y)], y, n_classes)
        self.within = 1 / len(y) * within_scatter(X[: len(y)], y, self.source)
        self.covariance = gram(X - X.mean(0)).astype(float) / len(X)

    def class_gaps(self, F: Array, source: Means, guess: Guess) -> tuple[Quadratic, Array]:
        """The squared gaps between class means in features F, and the gaps themselves. A class
        counts only as much as both domains have of it."""
        target = Means.of(F[len(self.y) + guess.rows], guess.labels, self.n_classes)
        gaps = source.by_class - target.by_class
        return squares(gaps, np.minimum(guess.shares, source.counts / source.size)), gaps

    def directions(self, scale: Scale, guess: Guess | None) -> Array:
        cost = scale.compactness * self.within + ridge(0.001)
        if guess is None:
            cost += 3 * squares(self.source.overall - self.X[len(self.y) :].mean(0))
        else:
            by_class, gaps = self.class_gaps(self.X, self.source, guess)
            cost += by_class + 3 * squares(guess.shares @ gaps)
        return unit(
            least_eigenvectors(cost.matrix(self.X.shape[1]), self.covariance, scale.dimensions).T
        ).T


class Learner:
    def __init__(self, space: Space, scale: Scale, target_graph: sparse.csr_array) -> None:
        self.space, self.scale, self.target_graph = space, scale, target_graph
        self.neighbors = SteadyNeighbors(scale.neighbors)

    def scores(self, guess: Guess | None) -> Array:
        """Class scores for the target: project, then fit a kernel classifier along a graph."""
        space, scale, n = self.space, self.scale, len(self.space.y)
        Z = unit(product(space.X, space.directions(scale, guess)))
        if self.neighbors.moved(Z):
            parts = (Z[:n], Z[n:]) if scale.along_target else (Z,)
            graphs = [laplacian(P, neighborhoods(P, scale.neighbors), sharp=True) for P in parts]
            graph = sparse.block_diag(graphs, "csr")
            self.penalty = source_loss(n, len(Z)) + scale.rho * graph
        Z /= scale.width
        features = KernelMap.on(Z, LANDMARKS)(Z)
        source = Means.of(features[:n], space.y, space.n_classes)
        form = on_features(features, self.penalty) + ridge(0.1)
        if guess:
            weight = 5 * n * (len(Z) - n) / len(Z) / space.n_classes**0.5
            form += weight * space.class_gaps(features, source, guess)[0]
        scores = product(features[n:], solve_weights(form, source.sums))
        return smoothed(scores, self.target_graph, 0.8) if scale.along_target else scores
