"""For a deeper shift among many features: a weighted vote of several methods. A voter's weight
grows with how well its labels can be learnt on the target, which needs no true label."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from dalab.autoda.consistency import Checks, LabelChecker
from dalab.autoda.neighbors import SoftNeighbors
from dalab.autoda.voters import AXES, DIMENSIONS, VOTERS, centred_axes
from dalab.core.arrays import Array, sample_with_every_class
from dalab.core.terms import balanced_mmd, ridge, within_scatter
from dalab.methods.base.problem import Problem
from dalab.methods.projection import Projection, project
from dalab.shift import base_learners
from dalab.shift.label_shift import reweighted

SHARPNESS = 15  # of the softmax from scores to weights
# The voters lean to the sources' class proportions. With this few classes, the vote's own are sure
# enough to move it halfway to them.
FEW_CLASSES = 3
RIDGE, COMPACTNESS = 0.1, 0.01  # of the projection that shows the outcome


@dataclass(frozen=True)
class Vote:
    """One round's outcome."""

    weights: dict[str, float]  # by voter
    checks: dict[str, Checks]
    labels: Array
    projection: Projection  # fitted to those labels
    classifier: SoftNeighbors  # labels later rows by their neighbours in it


def source_accuracy(problem: Problem) -> float:
    """How well the sources' own labels can be learnt in the voters' space, by leave-one-out."""
    rows = sample_with_every_class(problem.y, 5000)
    scores, _ = base_learners.kernel_ridge(problem.axes(AXES).X[rows], problem.y[rows])
    return float(np.mean(scores.argmax(1) == problem.y[rows]))


def votes(problem: Problem, skip: Collection[str]) -> Iterator[Vote]:
    """`skip` names the kinds of voter to leave out."""
    X, counts = centred_axes(problem), np.bincount(problem.y)
    checker = LabelChecker.of(X[problem.source], problem.y, X[problem.target])
    # A source that lacks most classes would be rotated over the rest of the target.
    if any(counts[np.unique(problem.y[own])].sum() < counts.sum() / 2 for own in problem.sources):
        skip = [*skip, "rotation"]
    voters = {name: v for name, v in VOTERS.items() if not any(kind in name for kind in skip)}
    for each in zip(*(voter.rounds(problem) for voter in voters.values()), strict=True):
        checks = {name: checker(p.argmax(1)) for name, p in zip(voters, each, strict=True)}
        scores = [checks[name].learnable - voter.optimism for name, voter in voters.items()]
        weights = softmax(SHARPNESS * np.array(scores))
        total = np.average(each, 0, weights)
        if problem.n_classes <= FEW_CLASSES and "shares" not in skip:
            total = reweighted(total, np.sqrt(total.mean(0) / (counts / counts.sum())))
        by_name = dict(zip(voters, weights.tolist(), strict=True))
        yield Vote(by_name, checks, total.argmax(1), *_fitted_to(total, problem))


def _fitted_to(probabilities: Array, problem: Problem) -> tuple[Projection, SoftNeighbors]:
    """A round of MVDA with the vote's labels, and a classifier that gives the vote back."""
    axes = problem.axes(AXES)
    source = problem.source_means(axes.X)
    scatter = problem.shared(
        "within", lambda: within_scatter(axes.X[problem.source], problem.y, source)
    )
    terms = balanced_mmd(source, problem.target_means(axes.X, probabilities.argmax(1)))
    terms |= {"ridge": ridge(RIDGE), "compactness": COMPACTNESS * scatter}
    projection, Z, _ = project(axes, terms, DIMENSIONS)
    known = np.r_[
        np.eye(problem.n_classes)[problem.y], probabilities / probabilities.sum(1, keepdims=True)
    ]
    return projection, SoftNeighbors(Z, known.astype(np.float32))
