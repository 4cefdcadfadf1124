"""Domain adaptation with no settings: a few diverse voters, weighted by label-free evidence."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.special import softmax

from dalab.core.arrays import Array, spread, unit
from dalab.core.classifiers import train
from dalab.core.evidence import Checks, Judge, source_trust
from dalab.core.graphs import laplacian
from dalab.core.neighbors import neighborhoods
from dalab.core.parallel import product
from dalab.core.votes import NearbyVotes, as_votes, smoothed
from dalab.methods.auto_learners import BROAD, COMPACT, LOCAL, Guess, Learner, Space
from dalab.methods.base import Adapter, Step
from dalab.methods.params import Preprocess, Rounds, choice
from dalab.methods.problem import Problem
from dalab.methods.projection import Projection

# Each adapted voter's scale, whether it takes the target to have the sources' class shares, and
# its head start. The checks flatter a voter that follows the target's graph, and slight one that
# is held to the shares or never sees the target.
LEARNERS = {
    "broad, equal shares": (BROAD, True, 0.09),
    "local, equal shares": (LOCAL, True, 0.09),
    "broad, free shares": (BROAD, False, 0.0),
    "local, free shares": (LOCAL, False, 0.0),
    "compact, free shares": (COMPACT, False, -0.16),
}
PLAIN = {"source-only logistic": "logistic", "source-only 1-NN": "1nn"}
PLAIN_HEAD_START = 0.16
TEMPERATURE = 0.05  # this lead in merit gives e times the weight
LEAST_TRUST = 0.25
PARTS = ("source trust", "equal shares", "free shares", "source-only", "smoothing")


@dataclass(frozen=True)
class Voter:
    name: str
    votes: Array
    checks: Checks
    drift: float  # the total variation between its class shares and the sources'

    @property
    def merit(self) -> float:
        start = LEARNERS[self.name][2] if self.name in LEARNERS else PLAIN_HEAD_START
        # A class that the target lacks cannot return to the sources, which `drift` makes up for.
        fit = 0.3 * self.checks.learnable - 0.28 * np.log(1.02 - self.checks.smooth)
        return float(fit + self.checks.returning + 0.45 * self.drift + start)


@dataclass(frozen=True)
class Report:
    """What AutoDA chose, and on what evidence."""

    trust: dict[int, float]  # by `sample_domain`
    dropped: list[int]
    weights: dict[str, float]  # by voter
    checks: dict[str, Checks]

    @property
    def choice(self) -> str:
        return max(self.weights, key=self.weights.__getitem__)

    @property
    def helped(self) -> float:
        """The share of the vote that went to adapted voters. It is evidence, not a probability."""
        return sum(weight for name, weight in self.weights.items() if name in LEARNERS)


class AutoDA(Adapter):
    """Adapts with no settings, and leans on the sources alone where adapting does not hold up.

    It drops sources whose labels do not follow their features. Five learners then adapt at
    different scales, with or without assuming the sources' class shares. They vote beside two
    source-only classifiers, each weighted by how well its labels suit the target's own structure.
    `report_` holds the evidence.
    """

    id = "auto"
    title = "AutoDA"
    ablations = {part: {"without": part} for part in PARTS}

    without: Annotated[str, choice("leave out", "For ablations.", "nothing", *PARTS)] = "nothing"
    max_iter: Rounds = 6
    preprocess: Preprocess = "root"

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes, classes = problem.axes(256), problem.n_classes
        domains = [axes.X[rows] for rows in problem.domains.values()]
        centred = np.concatenate([unit(X - X.mean(0)) for X in domains])
        levels = source_trust([(centred[rows], problem.y[rows]) for rows in problem.sources])
        trust = dict(zip(problem.domains, levels.tolist(), strict=False))
        dropped = [] if self.without == "source trust" else _untrusted(problem, trust)
        kept = np.repeat([id_ not in dropped for id_ in problem.domains], list(map(len, domains)))
        pooled, centred, y = axes.X[kept], centred[kept], problem.y[kept[problem.source]]
        n, shares = len(y), np.bincount(y, minlength=classes) / len(y)

        judge = Judge.of(centred[:n], y, centred[n:])
        graph = laplacian(centred[n:], neighborhoods(centred[n:], 5), sharp=True)
        # Centring each domain is right only if their class shares are alike.
        spaces = {True: Space(centred, y, classes), False: Space(pooled, y, classes)}

        def voter(name: str, votes: Array) -> Voter:
            labels = votes.argmax(1)
            drift = np.abs(np.bincount(labels, minlength=classes) / len(labels) - shares).sum() / 2
            return Voter(name, votes, judge(labels), drift)

        def rounds_of(name: str) -> Iterator[Voter]:
            scale, equal, _ = LEARNERS[name]
            learner, guess = Learner(spaces[equal], scale, graph), None
            for number in range(1, self.max_iter + 1):
                votes = as_votes(learner.scores(guess), shares if equal else None)
                yield voter(name, votes)
                guess = Guess.of(votes, min(1, 0.4 + 0.1 * number))

        plain = [
            voter(name, _plain_votes(kind, pooled, y))
            for name, kind in PLAIN.items()
            if self.without not in name
        ]
        for adapted in zip(
            *(rounds_of(name) for name in LEARNERS if self.without not in name), strict=True
        ):
            voters = [*adapted, *plain]
            weights = softmax([each.merit / TEMPERATURE for each in voters])
            votes = np.average([each.votes for each in voters], 0, weights)
            if self.without != "smoothing":  # further along a graph that the voters agree with
                reach = 0.9 * np.median([max(0, each.checks.smooth) for each in voters]) ** 2
                votes = smoothed(votes, graph, reach)
            directions = spaces[False].directions(LOCAL, Guess.of(votes, 1))
            known = np.r_[np.eye(classes)[y], votes / votes.sum(1, keepdims=True)]
            classifier = NearbyVotes(unit(product(pooled, directions)), known.astype(np.float32))
            checks = {each.name: each.checks for each in voters}
            report = Report(
                trust, dropped, dict(zip(checks, weights.tolist(), strict=True)), checks
            )
            yield Step(
                Projection(axes.basis, directions), classifier, votes.argmax(1), report=report
            )


def _untrusted(problem: Problem, trust: dict[int, float]) -> list[int]:
    """The sources to leave out. One that alone has some class stays."""
    classes = {id_: set(problem.y[problem.domains[id_]].tolist()) for id_ in trust}
    for id_ in sorted(trust, key=trust.__getitem__):
        elsewhere = set().union(*(own for other, own in classes.items() if other != id_))
        if trust[id_] < LEAST_TRUST and classes[id_] <= elsewhere:
            del classes[id_]
    return [id_ for id_ in trust if id_ not in classes]


def _plain_votes(kind: str, X: Array, y: Array) -> Array:
    """A source-only classifier's votes, from a sample of the sources that has every class."""
    rows = np.union1d(spread(len(y), 20_000), np.unique(y, return_index=True)[1])
    return train(kind, X[rows], y[rows]).predict_proba(X[len(y) :])
