"""The baseline without adaptation: a weighted, calibrated ensemble of base learners."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import softmax

from dalab.core.arrays import Array, evenly_spaced, sample_with_every_class
from dalab.core.axes import centred_directions
from dalab.runtime.parallel import map_each, product
from dalab.shift import base_learners
from dalab.shift.calibration import Calibration

MAX_ROWS = 30_000
MAX_AXES = 256
MAX_SCORES = 500_000  # rows times classes that a calibration reads
BLOCK_ROWS, BLOCK_SCORES = 8192, 1_000_000  # that are predicted at once
# Trees cost time and memory in proportion to the classes, and boosting to the features as well.
FOREST_CLASSES, BOOSTED_CLASSES, BOOSTED_FEATURES, BOOSTED_ROWS = 40, 10, 200, 100


@dataclass(frozen=True)
class Member:
    name: str
    axes: int  # the principal axes that it reads; 0 for the features themselves
    score: base_learners.Scorer
    calibration: Calibration
    weight: float


@dataclass(frozen=True)
class Ensemble:
    centre: Array
    basis: Array
    members: Sequence[Member]
    calibration: Calibration
    proportions: Array  # of the classes, in the rows that it learnt from
    accuracy: float  # on held-out rows
    checked: Array  # the numbers of those rows
    held_out: Array  # their probabilities

    @classmethod
    def fit(cls, X: Array, y: Array) -> Ensemble:
        """X holds z-scores. A member's weight falls as its held-out Brier score rises."""
        rows = sample_with_every_class(y, MAX_ROWS)
        X, y, n_classes = X[rows], y[rows], int(y.max()) + 1
        centre, basis = X.mean(0), centred_directions(X, MAX_AXES)[0]
        on_axes, checked = product(X - centre, basis), base_learners.checked_rows(y)
        read = evenly_spaced(len(checked), MAX_SCORES // n_classes)
        checked = checked[read]

        def train(name: str) -> tuple[base_learners.Scorer, Calibration, Array]:
            axes, fit = learners[name]
            held_out, score = fit(_view(X, on_axes, axes), y)
            calibration = Calibration.fit(held_out[read], y[checked], with_bias=False)
            return score, calibration, calibration(held_out[read])

        learners = _learners(len(y), X.shape[1], n_classes)
        scorers, calibrations, held_out = zip(*map_each(train, list(learners)), strict=True)
        truth = np.arange(n_classes) == y[checked, None]
        brier = np.array([np.mean(np.sum((each - truth) ** 2, 1)) for each in held_out])
        weights = softmax((brier.min() - brier) / (0.1 * brier.min() + 0.01))
        weights[weights < 0.02] = 0
        members = [
            Member(name, learners[name][0], score, calibration, weight / weights.sum())
            for name, score, calibration, weight in zip(
                learners, scorers, calibrations, weights, strict=True
            )
            if weight
        ]
        scores = _logarithm(np.average(held_out, 0, weights))
        final = Calibration.fit(scores, y[checked], with_bias=True)
        blend = final(scores)
        accuracy = float(np.mean(blend.argmax(1) == y[checked]))
        return cls(centre, basis, members, final, blend.mean(0), accuracy, rows[checked], blend)

    def predict_proba(self, X: Array) -> Array:
        probabilities = np.empty((len(X), len(self.proportions)))
        step = min(BLOCK_ROWS, max(1, BLOCK_SCORES // len(self.proportions)))

        def predict(start: int) -> None:
            probabilities[start : start + step] = self._probabilities(X[start : start + step])

        if len(X) <= step:  # then the members take a core each
            predict(0)
        else:
            map_each(predict, range(0, len(X), step))
        return probabilities

    def _probabilities(self, X: Array) -> Array:
        on_axes = product(X - self.centre, self.basis)

        def vote(member: Member) -> Array:
            return member.weight * member.calibration(member.score(_view(X, on_axes, member.axes)))

        return self.calibration(_logarithm(np.sum(map_each(vote, self.members), 0)))

    def predict(self, X: Array) -> Array:
        return self.predict_proba(X).argmax(1)


def _learners(
    rows: int, features: int, classes: int
) -> dict[str, tuple[int, Callable[[Array, Array], base_learners.Fitted]]]:
    """The members that suit a table of this shape, slowest first, with the axes that each reads."""
    learners: dict[str, tuple[int, Callable[[Array, Array], base_learners.Fitted]]] = {}
    if classes <= BOOSTED_CLASSES and features <= BOOSTED_FEATURES and rows >= BOOSTED_ROWS:
        learners["boosted trees"] = 0, base_learners.boosting
    if classes <= FOREST_CLASSES:
        learners["forest"] = 0, base_learners.forest
    return learners | {
        "RBF kernel": (MAX_AXES, base_learners.kernel_ridge),
        "LDA": (MAX_AXES, partial(base_learners.discriminant, shrinkage=0.001)),
        "lightly shrunk LDA": (MAX_AXES, partial(base_learners.discriminant, shrinkage=0.03)),
    }


def _view(X: Array, on_axes: Array, axes: int) -> Array:
    return np.ascontiguousarray(on_axes[:, :axes]) if axes else X


def _logarithm(probabilities: Array) -> Array:
    return np.log(probabilities + 1e-4)
