"""AutoDA's answer to a deeper shift among many features: voters, weighted by label-free checks."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from dalab.autoda.consistency import Checks, LabelChecker
from dalab.autoda.scores import NearbyVotes
from dalab.autoda.voters import Guess, Plain, Projecting, Rotating, Space
from dalab.core.arrays import Array, sample_with_every_class, unit
from dalab.methods.base.problem import Problem
from dalab.methods.projection import Projection
from dalab.runtime.parallel import product
from dalab.shift import base_learners
from dalab.shift.label_shift import reweighted

LOCAL = Projecting(dimensions=64, neighbors=3, rho=1, compactness=0.1, width=1)
VOTERS: dict[str, Rotating | Projecting | Plain] = {
    "coarse rotation": Rotating(dimensions=64, whitening=0.25, apart=False),
    "fine rotation": Rotating(dimensions=96, whitening=0.5, apart=True),
    "broad projection": Projecting(dimensions=160, neighbors=8, rho=4, compactness=0.02, width=1.4),
    "local projection": LOCAL,
    "source-only logistic": Plain("logistic"),
    "source-only 1-NN": Plain("1nn"),
}
# The checks flatter voters that have seen the target, most of all those trained to be smooth.
HANDICAPS = {Rotating: 0.1, Projecting: 0.4, Plain: 0.0}
TEMPERATURE = 0.2  # this lead in merit gives e times the weight
AXES = 256
# The voters lean to the sources' class shares. With this few classes, the vote's own shares are
# sure enough to take it halfway to them.
FEW_CLASSES = 3


@dataclass(frozen=True)
class Ballot:
    """One round's outcome."""

    weights: dict[str, float]  # by voter
    checks: dict[str, Checks]
    labels: Array
    projection: Projection  # fitted to the vote
    classifier: NearbyVotes  # labels later rows by their neighbours there


def source_accuracy(problem: Problem, dropped: Collection[int]) -> float:
    """How well the sources' own labels can be learnt in the voters' space, by leave-one-out."""
    rows = np.r_[*problem.sources_but(dropped).values()]
    rows = rows[sample_with_every_class(problem.y[rows], 5000)]
    scores, _ = base_learners.kernel_ridge(problem.axes(AXES).X[rows], problem.y[rows])
    return float(np.mean(scores.argmax(1) == problem.y[rows]))


def ballots(problem: Problem, dropped: Collection[int], skip: Collection[str]) -> Iterator[Ballot]:
    axes = problem.axes(AXES)
    kept = {id_: rows for id_, rows in problem.domains.items() if id_ not in dropped}
    parts = [axes.X[rows] for rows in kept.values()]
    centred = np.concatenate([unit(X - X.mean(0)) for X in parts])
    labels = [problem.y[rows] for id_, rows in kept.items() if id_ > 0]
    space = Space(np.concatenate(parts), centred, labels, problem.n_classes)
    checker = LabelChecker.of(centred[: len(space.y)], space.y, centred[len(space.y) :])

    names = [name for name in VOTERS if not any(part in name for part in skip)]
    if space.coverage < 0.5:  # a rotation would spread that source's few classes over the rest
        names = [name for name in names if not isinstance(VOTERS[name], Rotating)]
    handicaps = [HANDICAPS[type(VOTERS[name])] for name in names]
    for votes in zip(*(VOTERS[name].votes(space) for name in names), strict=True):
        guesses = {name: each.argmax(1) for name, each in zip(names, votes, strict=True)}
        checks = {name: checker(guesses[name]) for name in names}
        merits = [_merit(checks[name], guesses[name], space) for name in names]
        weights = softmax(np.subtract(merits, handicaps) / TEMPERATURE)
        total = np.average(votes, 0, weights)
        if space.n_classes <= FEW_CLASSES and "shares" not in skip:
            shares = space.source.counts / space.source.size
            total = reweighted(total, np.sqrt(total.mean(0) / shares))
        by_name = dict(zip(names, weights.tolist(), strict=True))
        yield Ballot(by_name, checks, total.argmax(1), *_fitted_to(total, axes.basis, space))


def _fitted_to(votes: Array, basis: Array, space: Space) -> tuple[Projection, NearbyVotes]:
    guess = Guess.of(votes, 1)
    directions = LOCAL.directions(space, guess)
    gaps = space.class_gaps(space.X, space.source, guess)[1]
    shift = (guess.shares @ gaps @ directions).astype(np.float32)
    Z = product(space.X, directions)
    Z[: len(space.y)] -= shift
    known = np.r_[np.eye(space.n_classes)[space.y], votes / votes.sum(1, keepdims=True)]
    return Projection(basis, directions, shift), NearbyVotes(unit(Z), known.astype(np.float32))


def _merit(checks: Checks, labels: Array, space: Space) -> float:
    # Adapting tends to hand out every class. Credit for other shares lets a voter leave some out.
    shares = np.bincount(labels, minlength=space.n_classes) / len(labels)
    drift = np.abs(shares - space.source.counts / space.source.size).sum() / 2
    suits = 2 * checks.learnable - 0.25 * np.log(1.02 - checks.smooth)
    return float(suits + 0.5 * checks.returning + 0.6 * drift)
