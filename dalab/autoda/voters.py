"""AutoDA's three kinds of voter. Each yields its votes on the target's rows, round after round."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice, repeat

import numpy as np

from dalab.autoda.rotation import rotations
from dalab.autoda.scores import NearbyVotes, as_votes, smoothed, surest
from dalab.core.arrays import Array, evenly_spaced, unit
from dalab.core.classifiers import train
from dalab.core.eigen import least_eigenvectors
from dalab.core.graphs import laplacian
from dalab.core.kernel import Nystrom, RowPenalty, solve_weights
from dalab.core.neighbors import SteadyNeighbors, neighborhoods
from dalab.core.quadratic import Quadratic, squares
from dalab.core.terms import Means, ridge, within_scatter
from dalab.runtime.parallel import gram, product

LANDMARKS = 400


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
    """The trusted sources' rows, then the target's, with all that the voters share."""

    def __init__(self, X: Array, centred: Array, sources: list[Array], n_classes: int) -> None:
        """`sources` holds each source's labels. `centred` is X about each domain's own mean."""
        y = np.concatenate(sources)
        self.X, self.centred, self.y, self.n_classes = X, centred, y, n_classes
        self.ends = np.cumsum(list(map(len, sources)))
        self.source = Means.of(X[: len(y)], y, n_classes)
        # The least share of all source rows whose classes a source has.
        self.coverage = min(self.source.counts[np.unique(own)].sum() for own in sources) / len(y)
        self.within = 1 / len(y) * within_scatter(X[: len(y)], y, self.source)
        self.covariance = gram(X - X.mean(0)).astype(float) / len(X)
        target = centred[len(y) :]
        self.target_graph = laplacian(target, neighborhoods(target, 3), sharp=True)

    def class_gaps(self, F: Array, source: Means, guess: Guess) -> tuple[Quadratic, Array]:
        """The squared gaps between class means in features F, and the gaps themselves. A class
        counts only as much as both domains have of it."""
        target = Means.of(F[len(self.y) + guess.rows], guess.labels, self.n_classes)
        gaps = source.by_class - target.by_class
        return squares(gaps, np.minimum(guess.shares, source.counts / source.size)), gaps


@dataclass(frozen=True)
class Rotating:
    """Rotates the sources onto the target, whose rows then take their neighbours' classes."""

    dimensions: int
    whitening: float  # from 0, the axes as they are, to 1, equal variance on all
    apart: bool  # a rotation for each source, or one for all

    def votes(self, space: Space) -> Iterator[Array]:
        X = space.centred[:, : self.dimensions]
        variance = X.var(0)
        X = unit(X * (variance + 0.02 * variance.mean() + 1e-12) ** (-self.whitening / 2))
        *sources, target = np.split(X, space.ends if self.apart else space.ends[-1:])
        classes = np.eye(space.n_classes, dtype=X.dtype)[space.y]
        steps = zip(*(rotations(source, target) for source in sources), strict=True)
        for turns in islice(steps, 1, None, 2):
            turned = np.concatenate(list(map(product, sources, turns)))
            votes = NearbyVotes(turned, classes).predict_proba(target)
            yield smoothed(votes, space.target_graph, 0.5)


@dataclass(frozen=True)
class Projecting:
    """ICDAV's two steps at a fixed scale: project, then fit a kernel classifier along a graph."""

    dimensions: int
    neighbors: int
    rho: float
    compactness: float
    width: float  # of the kernel

    def directions(self, space: Space, guess: Guess | None) -> Array:
        cost = self.compactness * space.within + ridge(0.001)
        if guess is None:
            cost += 3 * squares(space.source.overall - space.X[len(space.y) :].mean(0))
        else:
            by_class, gaps = space.class_gaps(space.X, space.source, guess)
            cost += by_class + 3 * squares(guess.shares @ gaps)
        A = cost.matrix(space.X.shape[1]).astype(np.float32)
        return unit(least_eigenvectors(A, space.covariance, self.dimensions).T).T

    def votes(self, space: Space) -> Iterator[Array]:
        n, guess, neighbors = len(space.y), None, SteadyNeighbors(self.neighbors)
        for number in count(1):
            Z = unit(product(space.X, self.directions(space, guess)))
            if neighbors.moved(Z):
                graph = laplacian(Z, neighborhoods(Z, self.neighbors), sharp=True)
                penalty = RowPenalty(n, len(Z), self.rho * graph)
            Z /= self.width
            features = Nystrom.on(Z, LANDMARKS)(Z)
            source = Means.of(features[:n], space.y, space.n_classes)
            form = penalty.on(features) + ridge(0.1)
            if guess:
                weight = 5 * n * (len(Z) - n) / len(Z) / space.n_classes**0.5
                form += weight * space.class_gaps(features, source, guess)[0]
            votes = as_votes(product(features[n:], solve_weights(form, source.sums)))
            del features  # the voters take turns, so only one should hold these
            yield votes
            guess = Guess.of(votes, min(1, 0.4 + 0.1 * number))


@dataclass(frozen=True)
class Plain:
    """A classifier that never sees the target, on a sample of the sources with every class."""

    classifier: str

    def votes(self, space: Space) -> Iterator[Array]:
        X, y = space.X, space.y
        rows = np.union1d(evenly_spaced(len(y), 20_000), np.unique(y, return_index=True)[1])
        # A heavy penalty keeps logistic regression to the broad differences, which shift the least.
        model = train(self.classifier, X[rows], y[rows], penalty=50)
        return repeat(model.predict_proba(X[len(y) :]))
