"""A fit's predictions before any answers, and after them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dalab.active.correction import Correction, Predicted
from dalab.active.similarity import Similarity
from dalab.active.temperature import tempered
from dalab.core.arrays import Array
from dalab.methods.base.adapter import Adapter, by_domain
from dalab.runtime.parallel import own_threads

SAMPLE = 1000  # target rows, from which the kernel is set up
MAX_PROBABILITIES = 4_000_000  # rows times classes, past which the fit is the only candidate

# By `sample_domain`: from rows as they are given to further candidates' probabilities.
Alternatives = Mapping[int, Callable[[Array], list[Array]]]


@dataclass(frozen=True)
class Candidates:
    """The classifiers among which the answers choose: the fit, and any alternatives to it."""

    model: Adapter
    temperature: float  # calibrates the model's probabilities
    similarity: Similarity
    alternatives: Alternatives

    def __call__(self, X: Array, domain: Array) -> Predicted:
        probabilities = [tempered(self.model.predict_proba(X, domain), self.temperature)]
        views = self.similarity(np.asarray(self.model.transform(X, domain)), probabilities[0])
        if self.alternatives:
            others = by_domain(lambda X, id_: np.stack(self.alternatives[id_](X), 1), X, domain)
            probabilities += list(others.swapaxes(0, 1))
        return Predicted(views, np.array(probabilities, np.float32))


@dataclass(frozen=True)
class Prior:
    """All that active learning needs of a fit. No answer changes it."""

    candidates: Candidates
    predicted: Predicted  # the fitted target rows
    weights: Array  # of the candidates
    order: Array  # the target rows, shuffled in a way that their content decides

    @classmethod
    def of(
        cls,
        model: Adapter,
        rows: tuple[Array, Array],
        order: Array,
        temperature: float,
        alternatives: Alternatives,
        weights: Sequence[float],
    ) -> Prior:
        """`rows` are the target's `X` and `sample_domain`. The `weights` are the alternatives',
        against the fit's 1."""
        X, domain = rows
        sample = X[order[:SAMPLE]], domain[order[:SAMPLE]]
        Z = np.asarray(model.transform(*sample))
        probabilities = tempered(model.predict_proba(*sample), temperature)
        similarity = Similarity.of(Z, probabilities, Z.shape[1] != model.n_features_in_)
        if not alternatives or len(order) * len(model.classes_) > MAX_PROBABILITIES:
            alternatives, weights = {}, ()
        candidates = Candidates(model, temperature, similarity, alternatives)
        return cls(candidates, candidates(X, domain), np.r_[1.0, weights], order)


@dataclass(frozen=True)
class Posterior:
    classes: Array  # the fit's, then any that only the answers have
    positions: Array  # of the answered rows
    labels: Array  # their answers, as positions in `classes`
    correction: Correction
    probabilities: Array  # of the fitted target rows

    @classmethod
    def of(cls, prior: Prior, answers: Mapping[int, Any]) -> Posterior:
        classes = prior.candidates.model.classes_
        if new := {*answers.values()}.difference(classes.tolist()):
            classes = np.array([*classes.tolist(), *sorted(new, key=str)], object)
        numbers = {label: number for number, label in enumerate(classes.tolist())}
        positions = prior.order[np.isin(prior.order, list(answers))]
        labels = np.array([numbers[answers[position]] for position in positions.tolist()])
        with own_threads():
            correction = Correction.fit(prior.predicted[positions], labels, prior.weights)
            probabilities = correction(prior.predicted)
        probabilities[positions] = labels[:, None] == np.arange(len(classes))
        return cls(classes, positions, labels, correction, probabilities)
