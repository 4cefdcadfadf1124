"""Learning from a few answers without another fit, and choosing which rows to ask about.

A Gaussian process models what a classifier's probabilities get wrong. Each candidate classifier
is tried with errors of several sizes, and the answers weigh them by leave-one-out likelihood.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from dalab.active.similarity import FLOOR, Views, kernel
from dalab.core.arrays import Array
from dalab.runtime.parallel import stack_blocks

ERROR_SIZES = 0.02, 0.15, 0.6, 2.5  # variances
LEAST_ERROR, LEAST_NOISE = 0.3, 0.09  # variances that even a sure prediction has
EVIDENCE = 0.7  # tempers the likelihood, as leave-one-out scores share their rows
ASKING_SIZE = 1.5  # the errors' variance that questions are chosen for
DOUBT_POWER = 0.7  # a row matters as its doubt to this power


@dataclass(frozen=True)
class Opinions:
    """Target rows, with what each candidate makes of them. The first candidate is the fit."""

    views: Views
    chances: Array  # candidates x rows x classes

    def __len__(self) -> int:
        return self.chances.shape[1]

    def __getitem__(self, rows: Array | slice) -> "Opinions":
        return Opinions({n: view[rows] for n, view in self.views.items()}, self.chances[:, rows])


@dataclass(frozen=True)
class Correction:
    answered: Views
    coefficients: Array  # candidates x error sizes x answers x classes
    weights: Array  # candidates x error sizes
    held_out: Array  # each answered row's probabilities, had it not been answered

    @classmethod
    def fit(cls, answered: Opinions, labels: Array, priors: Array) -> "Correction":
        """A label past the candidates' classes is a new class."""
        n_classes = max(answered.chances.shape[2], labels.max() + 1)
        truth = (labels[:, None] == np.arange(n_classes)).astype(float)
        similar, coefficients, held_out = kernel(answered.views, answered.views), [], []
        for chances in _widened(answered.chances, n_classes).astype(float):
            amplitude, noise = _amplitude(chances), np.sqrt(_doubt(chances) + LEAST_NOISE)
            ratio = amplitude / noise
            values, vectors = np.linalg.eigh(ratio[:, None] * similar * ratio)
            vectors /= noise[:, None]
            residuals = vectors.T @ (truth - chances)
            for size in ERROR_SIZES:
                inverse = vectors / (1 + size * values)
                alpha, precision = inverse @ residuals, np.einsum("ij,ij->i", inverse, vectors)
                coefficients.append(size * amplitude[:, None] * alpha)
                held_out.append(_as_probabilities(truth - alpha / precision[:, None]))
        likelihoods = np.log(np.array(held_out)[:, truth > 0] + FLOOR)
        prior = np.log(priors).repeat(len(ERROR_SIZES))
        merit = prior + EVIDENCE * likelihoods.sum(1)
        weights_without = softmax(merit[:, None] - EVIDENCE * likelihoods, axis=0)
        shape = len(priors), len(ERROR_SIZES)
        return cls(
            answered.views,
            np.reshape(coefficients, (*shape, *truth.shape)),
            softmax(merit).reshape(shape),
            np.einsum("hi,hic->ic", weights_without, held_out),
        )

    def __call__(self, rows: Opinions) -> Array:
        """The corrected probabilities."""

        def correct(block: slice) -> Array:
            own = rows[block]
            similar = kernel(own.views, self.answered)
            chances = _widened(own.chances, self.coefficients.shape[3])
            total = np.zeros(chances.shape[1:])
            for candidate, size in np.argwhere(self.weights > 1e-4):
                change = similar @ self.coefficients[candidate, size]
                corrected = chances[candidate] + _amplitude(chances[candidate])[:, None] * change
                total += self.weights[candidate, size] * _as_probabilities(corrected)
            return _as_probabilities(total).astype(np.float32)

        return stack_blocks(correct, len(rows))


def questions(pool: Views, chances: Array, answered: Views, count: int) -> list[int]:
    """The pool's rows whose answers would tell the most about its doubtful rows: each in turn
    removes the most variance, given the ones before it."""
    top = np.partition(chances, -2, axis=1)
    matters = (1.001 - (top[:, -1] - top[:, -2])) ** DOUBT_POWER
    amplitude, noise = _amplitude(chances), _doubt(chances) + LEAST_NOISE
    covariance = kernel(pool, pool)
    if known := len(answered["position"]):
        across = kernel(answered, pool)
        own = kernel(answered, answered) + np.eye(known) / ASKING_SIZE
        covariance -= across.T @ np.linalg.solve(own, across)
    covariance = (ASKING_SIZE * amplitude[:, None] * covariance * amplitude).astype(np.float32)
    matters, free, chosen = matters.astype(np.float32), np.ones(len(chances), bool), []
    for _ in range(min(count, len(free))):
        variance = covariance.diagonal() + noise
        row = int(np.where(free, matters @ covariance**2 / variance, -1).argmax())
        covariance -= np.outer(covariance[row], covariance[row] / np.float32(variance[row]))
        free[row] = False
        chosen.append(row)
    return chosen


def _doubt(chances: Array) -> Array:
    """The variance of a one-hot label that is drawn with these probabilities."""
    return 1 - np.einsum("ij,ij->i", chances, chances)


def _amplitude(chances: Array) -> Array:
    return np.sqrt(_doubt(chances) + LEAST_ERROR)


def _widened(chances: Array, n_classes: int) -> Array:
    return np.pad(chances, ((0, 0), (0, 0), (0, n_classes - chances.shape[2])))


def _as_probabilities(scores: Array) -> Array:
    scores = scores.clip(1e-6)
    return scores / scores.sum(1, keepdims=True)
