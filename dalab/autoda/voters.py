"""AutoDA's voters. Each yields the target's class probabilities, round by round."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, repeat
from typing import cast

import numpy as np
from scipy.special import softmax

from dalab.autoda.neighbors import SoftNeighbors, spread
from dalab.autoda.rotation import rotations
from dalab.core.arrays import Array, sample_with_every_class, unit
from dalab.core.classifiers import train
from dalab.core.graphs import laplacian
from dalab.core.kernel import KernelClassifier
from dalab.core.neighbors import neighborhoods
from dalab.methods.base.problem import Problem
from dalab.methods.icdav import FEWEST_LANDMARKS, ICDAV
from dalab.runtime.parallel import product

AXES, DIMENSIONS = 256, 64  # principal axes that the voters read; directions of a projection
MAX_SOURCE_ROWS = 20_000  # for the voters that do not adapt
PENALTY = 50  # keeps logistic regression to the broad differences, which shift the least


def centred_axes(problem: Problem) -> Array:
    """The rows on the principal axes, about their own domain's mean and at length 1."""

    def centre() -> Array:
        X = problem.axes(AXES).X
        return np.concatenate([unit(X[own] - X[own].mean(0)) for own in problem.domains.values()])

    return problem.shared("centred axes", centre)


def by_rotation(problem: Problem, axes: int, whitening: float, apart: bool) -> Iterator[Array]:
    """Rotates the sources onto the target, together or `apart`, and labels it by its neighbours.
    `whitening` runs from 0, the axes as they are, to 1, equal variance on all."""
    X = centred_axes(problem)
    graph = laplacian(X[problem.target], neighborhoods(X[problem.target], 3))
    variance = X[:, :axes].var(0)
    X = unit(X[:, :axes] * (variance + 0.02 * variance.mean() + 1e-12) ** (-whitening / 2))
    sources = [X[own] for own in (problem.sources if apart else [problem.source])]
    target, one_hot = X[problem.target], np.eye(problem.n_classes, dtype=X.dtype)[problem.y]
    steps = zip(*(rotations(source, target) for source in sources), strict=True)
    for matrices in islice(steps, 1, None, 2):  # two steps a round
        rotated = np.concatenate(list(map(product, sources, matrices, strict=True)))
        yield spread(SoftNeighbors(rotated, one_hot).predict_proba(target), graph)


def by_icdav(problem: Problem) -> Iterator[Array]:
    """Without its Hessian and its learnt balance, which take time and add nothing to the vote."""
    icdav = ICDAV(
        n_components=DIMENSIONS, n_axes=AXES, n_landmarks=FEWEST_LANDMARKS, omega=0, eta=0.5
    )
    icdav.set_params(**ICDAV.usual)
    for step in icdav._steps(problem):
        classifier = cast(KernelClassifier, step.classifier)
        scores = classifier.scores(step.embed(problem.X[problem.target], False))
        yield softmax(2 * scores.astype(float) / (scores.std() or 1), axis=1)


def by_sources_alone(problem: Problem, classifier: str) -> Iterator[Array]:
    X, rows = problem.axes(AXES).X, sample_with_every_class(problem.y, MAX_SOURCE_ROWS)
    model = train(classifier, X[rows], problem.y[rows], PENALTY)
    return repeat(model.predict_proba(X[problem.target]))


@dataclass(frozen=True)
class Voter:
    rounds: Callable[[Problem], Iterator[Array]]
    # Is taken off its score. Labels that were fitted to the target are easier to learn there.
    optimism: float


VOTERS = {
    "coarse rotation": Voter(partial(by_rotation, axes=64, whitening=0.25, apart=False), 0.05),
    "fine rotation": Voter(partial(by_rotation, axes=96, whitening=0.5, apart=True), 0.05),
    "ICDAV's projection": Voter(by_icdav, 0.1),
    "source-only logistic": Voter(partial(by_sources_alone, classifier="logistic"), 0),
    "source-only 1-NN": Voter(partial(by_sources_alone, classifier="1nn"), 0),
}
