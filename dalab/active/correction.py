"""Learning from a few answers without another fit.

A classifier's Pearson residuals, (one-hot label - probabilities) / their standard deviation, are
modelled as a Gaussian process plus unit noise. Each candidate classifier is tried with a small and
a large variance for that process, and the answers weigh them by leave-one-out likelihood.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from dalab.active.similarity import FLOOR, Views, kernel
from dalab.core.arrays import Array
from dalab.runtime.parallel import stack_blocks

# The process's variances, with their prior weights: the classifier is nearly right, or it is not.
VARIANCES = {0.02: 0.8, 2.0: 0.2}
LEAST_VARIANCE = 0.1  # of a label, however sure its prediction is
TEMPERING = 0.7  # of the likelihood, because leave-one-out scores are not independent


@dataclass(frozen=True)
class Predicted:
    """Target rows, with each candidate's probabilities. The first candidate is the fit."""

    views: Views
    probabilities: Array  # candidates x rows x classes

    def __len__(self) -> int:
        return self.probabilities.shape[1]

    def __getitem__(self, rows: Array | slice) -> Predicted:
        views = {name: view[rows] for name, view in self.views.items()}
        return Predicted(views, self.probabilities[:, rows])


@dataclass(frozen=True)
class Correction:
    answered: Views
    coefficients: Array  # candidates x variances x answers x classes
    weights: Array  # candidates x variances
    held_out: Array  # each answered row's probabilities, had it not been answered

    @classmethod
    def fit(cls, answered: Predicted, labels: Array, priors: Array) -> Correction:
        """A label past the candidates' classes is a new class."""
        n_classes = max(answered.probabilities.shape[2], labels.max() + 1)
        truth = np.eye(n_classes)[labels]
        probabilities = _widened(answered.probabilities, n_classes).astype(float)
        deviation = label_deviation(probabilities)[..., None]
        residuals, similar = (
            (truth - probabilities) / deviation,
            kernel(answered.views, answered.views),
        )
        coefficients, held_out = [], []
        for variance in VARIANCES:
            precision = np.linalg.inv(variance * similar + np.eye(len(labels)))
            alpha = precision @ residuals
            coefficients.append(variance * alpha)
            held_out.append(_normalized(truth - deviation * alpha / precision.diagonal()[:, None]))
        left_out = np.stack(held_out, 1).reshape(-1, *truth.shape)
        likelihoods = TEMPERING * np.log(left_out[:, truth > 0] + FLOOR)
        posterior = np.log(np.outer(priors, [*VARIANCES.values()])).ravel() + likelihoods.sum(1)
        weights_without = softmax(posterior[:, None] - likelihoods, axis=0)
        return cls(
            answered.views,
            np.stack(coefficients, 1),
            softmax(posterior).reshape(len(priors), -1),
            np.einsum("hi,hic->ic", weights_without, left_out),
        )

    def __call__(self, rows: Predicted) -> Array:
        """The corrected probabilities."""

        def correct(block: slice) -> Array:
            own = rows[block]
            similar = kernel(own.views, self.answered)
            probabilities = _widened(own.probabilities, self.coefficients.shape[3])
            total = np.zeros(probabilities.shape[1:])
            for candidate, variance in np.argwhere(self.weights > 1e-4):
                before = probabilities[candidate]
                residuals = similar @ self.coefficients[candidate, variance]
                after = _normalized(before + label_deviation(before)[:, None] * residuals)
                total += self.weights[candidate, variance] * after
            return _normalized(total).astype(np.float32)

        return stack_blocks(correct, len(rows))


def label_deviation(probabilities: Array) -> Array:
    """The standard deviation of a one-hot label that is drawn with these probabilities."""
    return np.sqrt(1 - np.sum(probabilities**2, -1) + LEAST_VARIANCE)


def _widened(probabilities: Array, n_classes: int) -> Array:
    return np.pad(probabilities, ((0, 0), (0, 0), (0, n_classes - probabilities.shape[2])))


def _normalized(scores: Array) -> Array:
    scores = scores.clip(1e-6)
    return scores / scores.sum(-1, keepdims=True)
