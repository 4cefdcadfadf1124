"""Domain adaptation with no settings: a few learners, two assumptions, and a label-free vote."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.special import softmax

from dalab.core.arrays import Array, spread, unit
from dalab.core.classifiers import train
from dalab.core.evidence import Judge, source_trust
from dalab.core.graphs import laplacian
from dalab.core.neighbors import neighborhoods
from dalab.core.parallel import product
from dalab.core.votes import NearbyVotes, as_votes, smoothed, surest
from dalab.methods.auto_views import SCALES, Guess, Learner, Space
from dalab.methods.base import Adapter, Step
from dalab.methods.params import Preprocess, Rounds, choice
from dalab.methods.problem import Problem
from dalab.methods.projection import Projection

EQUAL, FREE, PLAIN = "equal shares", "free shares", "source-only"
PARTS = ("source trust", EQUAL, FREE, *SCALES, PLAIN, "smoothing")
LEAST_TRUST = 0.25
TEMPERATURE = 0.07  # a lead in merit of this much gives e times the weight
CFG = dict(alone=3, tv=0.4, centre=1, mix=0, lg=0.0, cross=0)

Name = tuple[str, str]  # an assumption, and a learner


@dataclass(frozen=True)
class Report:
    trust: dict[int, float]  # by `sample_domain`
    merits: dict[Name, float]
    weights: dict[Name, float]


class AutoDA(Adapter):
    """Adapts with no settings, and falls back on the sources where adapting does not hold up."""

    id = "auto"
    title = "AutoDA"
    ablations = {part: {"without": part} for part in PARTS}

    without: Annotated[str, choice("leave out", "For ablations.", "nothing", *PARTS)] = "nothing"
    max_iter: Rounds = 7
    preprocess: Preprocess = "root"

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes, C = problem.axes(256), problem.n_classes
        centred = np.concatenate([unit(axes.X[rows] - axes.X[rows].mean(0)) for rows in problem.domains.values()])
        trust = source_trust([(centred[rows], problem.y[rows]) for rows in problem.sources])
        kept = np.ones(len(axes.X), bool)
        for rows, level in zip(problem.sources, trust, strict=True):
            kept[rows] = level >= LEAST_TRUST or self.without == "source trust"
        pooled, centred, y = axes.X[kept], centred[kept], problem.y[kept[problem.source]]
        n, shares = len(y), np.bincount(y, minlength=C) / len(y)

        judge = Judge.of(centred[:n], y, centred[n:])
        graph = laplacian(centred[n:], neighborhoods(centred[n:], 5), sharp=True)
        spaces = {EQUAL: Space(centred if CFG["centre"] else pooled, y, C), FREE: Space(pooled, y, C)}
        learners = {
            (assumption, name): Learner(space, scale, graph)
            for assumption, space in spaces.items()
            for name, scale in SCALES.items()
            if self.without not in (assumption, name)
        }
        votes: dict[Name, Array] = {}
        for kind in ("logistic", "1nn") * (self.without != PLAIN):
            rows = spread(n, 20_000)
            votes[PLAIN, kind] = np.zeros((len(pooled) - n, C))
            present = np.unique(y[rows], return_inverse=True)
            votes[PLAIN, kind][:, present[0]] = train(kind, pooled[rows], present[1]).predict_proba(pooled[n:])

        def merit(vote: Array) -> float:
            checks, found = judge(vote.argmax(1)), np.bincount(vote.argmax(1), minlength=C) / len(vote)
            return 0.5 * checks.smooth - CFG["lg"] * np.log(1.02 - checks.smooth) + 0.3 * checks.learnable + checks.returning + CFG["tv"] * np.abs(found - shares).sum() / 2

        merits = {name: merit(vote) for name, vote in votes.items()}

        def tally(names: list[Name]) -> tuple[Array, dict[Name, float]]:
            weights = softmax([merits[name] / TEMPERATURE for name in names])
            vote = sum(weight * votes[name] for name, weight in zip(names, weights, strict=True))
            if self.without != "smoothing":
                vote = smoothed(vote, graph, 0.9 * judge(vote.argmax(1)).smooth ** 2)
            return vote / vote.sum(1, keepdims=True), dict(zip(names, weights.tolist(), strict=True))

        guesses: dict[Name, Guess] = {}
        for number in range(1, self.max_iter + 1):
            for name, learner in learners.items():
                votes[name] = as_votes(learner.scores(guesses.get(name)), shares if name[0] == EQUAL else None)
                merits[name] = merit(votes[name])
            vote, weights = tally(list(votes))
            admitted = min(1, 0.4 + 0.1 * number)
            own = {a: tally([name for name in votes if name[0] in (a, PLAIN)])[0] for a, _ in learners} if not CFG["cross"] else dict.fromkeys(spaces, vote)
            share = number >= CFG["alone"] and (not CFG["mix"] or (number - CFG["alone"]) % CFG["mix"] == 0)
            guesses = {name: _guess(own[name[0]] if share else votes[name], admitted) for name in learners}
            directions = spaces[FREE].directions(SCALES["local"], _guess(vote, 1))
            Z = unit(product(pooled, directions))
            classifier = NearbyVotes(Z, np.r_[np.eye(C)[y], vote].astype(np.float32))
            yield Step(Projection(axes.basis, directions), classifier, vote.argmax(1))


def _guess(votes: Array, share: float) -> Guess:
    labels, rows = votes.argmax(1), surest(votes, share)
    return Guess(rows, labels[rows], np.bincount(labels, minlength=votes.shape[1]) / len(labels))
