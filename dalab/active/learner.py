"""What a fit makes of target rows once it has heard some answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dalab.active.accuracy_range import sharpened
from dalab.active.clusters import Clusters
from dalab.active.correction import Correction, Opinions
from dalab.active.similarity import Similarity
from dalab.autoda import alternatives
from dalab.autoda.alternatives import Candidates
from dalab.core.arrays import Array
from dalab.methods.base.adapter import Adapter, by_domain
from dalab.runtime.parallel import own_threads

POOL = 1000  # target rows that stand for all of them
MAX_CHANCES = 4_000_000  # rows times classes, past which the fit is the only candidate
SURER = 3  # the power of a second candidate: the fit, if it doubts itself too much
SURER_PRIOR = {True: 0.03, False: 0.5}  # by whether the fit calibrates itself
CLUSTER_PRIOR = {True: 0.03, False: 0.25}  # against its start's, by whether the shift is explained


@dataclass(frozen=True)
class Reader:
    """From target rows, as they are given, to the candidates' opinions of them: the fit's and the
    `others`, then the `clusters` that grew from each, and last the fit made surer."""

    model: Adapter
    power: float  # calibrates the model's probabilities
    similarity: Similarity
    others: dict[int, Candidates]  # by `sample_domain`; AutoDA alone has them
    clusters: Sequence[Clusters] = ()

    def __call__(self, X: Array, domain: Array) -> Opinions:
        chances = [sharpened(self.model.predict_proba(X, domain), self.power)]
        views = self.similarity(np.asarray(self.model.transform(X, domain)), chances[0])
        if self.others:
            found = by_domain(lambda rows, id_: np.stack(self.others[id_](rows), 1), X, domain)
            chances += list(found.swapaxes(0, 1))
        if self.clusters:
            chances += [each(views["position"]) for each in self.clusters]
            chances.append(sharpened(chances[0], SURER))
        return Opinions(views, np.array(chances, np.float32))


@dataclass(frozen=True)
class Prior:
    """All that learning and asking need of a fit. No answer changes it."""

    reader: Reader
    opinions: Opinions  # of the fitted target rows
    weights: Array  # of the candidates
    order: Array  # the target rows, in an order that their content decides

    @classmethod
    def of(
        cls,
        model: Adapter,
        rows: tuple[Array, Array],
        order: Array,
        power: float,
        explained: bool,
        others: dict[int, Candidates],
    ) -> "Prior":
        """A `power` of 1 means that the model calibrates itself."""
        X, domain = rows
        pool = X[order[:POOL]], domain[order[:POOL]]
        Z, chances = np.asarray(model.transform(*pool)), model.predict_proba(*pool)
        similarity = Similarity.of(Z, sharpened(chances, power), _is_projected(Z, model))
        reader, weights = Reader(model, power, similarity, {}), np.ones(1)
        if len(order) * len(model.classes_) <= MAX_CHANCES:
            if others:
                reader = replace(reader, others=others)
                weights = np.r_[1, [alternatives.PRIOR[explained]] * len(alternatives.NAMES[1:])]
            start = reader(*pool)
            clusters = [Clusters.of(start.views["position"], each) for each in start.chances]
            reader = replace(reader, clusters=clusters)
            weights = np.r_[weights, CLUSTER_PRIOR[explained] * weights, SURER_PRIOR[power == 1]]
        return cls(reader, reader(X, domain), weights, order)


def _is_projected(Z: Array, model: Adapter) -> bool:
    return Z.shape[1] != model.n_features_in_


@dataclass(frozen=True)
class Learnt:
    classes: Array  # the fit's, then any that the answers named
    positions: Array  # of the answered rows
    labels: Array  # their answers, as positions in `classes`
    correction: Correction
    chances: Array  # of the fitted target rows

    @classmethod
    def of(cls, answers: Mapping[int, Any], prior: Prior) -> "Learnt":
        classes = with_new_classes(prior.reader.model.classes_, answers)
        numbers = {label: number for number, label in enumerate(classes.tolist())}
        positions = prior.order[np.isin(prior.order, list(answers))]
        labels = np.array([numbers[answers[position]] for position in positions.tolist()])
        with own_threads():
            correction = Correction.fit(prior.opinions[positions], labels, prior.weights)
            chances = correction(prior.opinions)
        chances[positions] = labels[:, None] == np.arange(len(classes))
        return cls(classes, positions, labels, correction, chances)

    @property
    def support(self) -> dict[str, float]:
        """The share of the vote that each candidate has, with those that derive from it."""
        *weights, surer = self.correction.weights.sum(1).tolist()
        if len(weights) <= 2:
            return {}
        own, *others = np.reshape(weights, (2, -1)).sum(0).tolist()
        return dict(zip(alternatives.NAMES, [own + surer, *others], strict=True))


def with_new_classes(classes: Array, answers: Mapping[int, Any]) -> Array:
    new: set[Any] = {*answers.values()}.difference(classes.tolist())
    return np.array([*classes.tolist(), *sorted(new, key=str)], object) if new else classes
