"""What a regressor's errors may be, and what answers teach about them.

The truth is one candidate's predictions, plus a smooth error, plus noise like the sources' held-out
residuals. The error is a Gaussian process: a constant, a slope in the prediction and an RBF term.
Each hypothesis is a candidate, a size of the error and a size of the noise, and counts by its
marginal likelihood.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from dalab.core.arrays import Array
from dalab.core.axes import centred_directions
from dalab.core.kernel import Nystrom

# Both are in RMSEs on held-out source rows.
SIZES = np.array([0, 0.2, 0.5, 1, 2, 4, 10, 30])
NOISES = np.geomspace(0.5, 16, 26)
# For each kind of shift: the prior of each size, and the median and log deviation of the noise.
PRIORS = {
    "none": ([0.9, 0.085, 0.01, 0.003, 0.001, 0.0005, 0.0003, 0.0002], 1.0, 0.15),
    "offset": ([0.4, 0.3, 0.18, 0.07, 0.03, 0.01, 0.006, 0.004], 1.05, 0.2),
    "covariate": ([0.3, 0.25, 0.22, 0.13, 0.06, 0.025, 0.01, 0.005], 1.05, 0.25),
    "deeper": ([0.12, 0.2, 0.28, 0.2, 0.12, 0.05, 0.02, 0.01], 1.1, 0.3),
}
RIVAL = 0.03  # the prior of the candidate that AutoDA rejected
SLOPE, SMOOTH = 0.5, 0.7  # the deviations of those terms, where the constant has 1
OUTLIER = 2  # deviations
AXES, LANDMARKS = 12, 60
DRAWS, DRAWN_ROWS, LEVEL = 400, 500, 0.9


@dataclass(frozen=True)
class Basis:
    """Features of a target row, in which the error is linear."""

    centre: Array
    axes: Array
    kernel: Nystrom
    mean: float
    deviation: float

    @classmethod
    def of(cls, Z: Array, predictions: Array) -> Basis:
        """From a sample of the target's scaled rows."""
        Z = Z.astype(float)
        axes, variances = centred_directions(Z, AXES)
        axes = axes / (np.sqrt(variances.sum()) or 1)
        kernel = Nystrom.on((Z - Z.mean(0)) @ axes, LANDMARKS)
        return cls(Z.mean(0), axes, kernel, predictions.mean(), predictions.std() or 1)

    def __call__(self, Z: Array, predictions: Array) -> Array:
        slope = SLOPE * (predictions - self.mean) / self.deviation
        return np.c_[np.ones(len(Z)), slope, SMOOTH * self.kernel((Z - self.centre) @ self.axes)]


@dataclass(frozen=True)
class Posterior:
    """For one target. Arrays of hypotheses run over the candidates, SIZES and NOISES."""

    probabilities: Array
    axes: Array  # of the answers' features
    means: Array  # of the error's weights along those axes, under each hypothesis
    variances: Array
    residuals: Array  # the sources' held-out ones
    unevenness: float  # the log deviation between the noise on answered rows and on the others

    @classmethod
    def of(
        cls, kind: str, residuals: Array, features: Array, candidates: Array, answers: Array
    ) -> Posterior:
        """`features` and `candidates` are those of the answered rows. The first candidate is the
        method's own."""
        residuals = residuals if residuals.any() else residuals + 1e-12
        unit = np.sqrt(np.mean(residuals**2))
        size, noise = (unit * SIZES[:, None, None]) ** 2, (unit * NOISES[:, None]) ** 2
        trust = _trust(answers - candidates, unit)
        features, errors = features * trust[:, None], (answers - candidates) * trust
        energy, axes = np.linalg.eigh(features.T @ features)
        sums = (errors @ features @ axes)[:, None, None]
        spread = noise + size * energy.clip(0)
        means, variances = size * sums / spread, size * noise / spread
        misfit = (np.sum(errors**2, 1)[:, None, None] - np.sum(means * sums, -1)) / noise[:, 0]
        volume = len(answers) * np.log(noise[:, 0]) + np.log(spread / noise).sum(-1)
        scores = _log_prior(kind, len(candidates), len(residuals)) - (misfit + volume) / 2
        return cls(
            softmax(scores), axes, means, variances, residuals, PRIORS[kind][2] * bool(len(answers))
        )

    @property
    def weights(self) -> Array:
        """Of the candidates."""
        return self.probabilities.sum((1, 2))

    def predict(self, features: Array, candidates: Array) -> Array:
        mean = np.einsum("csn,csnf->f", self.probabilities, self.means)
        return self.weights @ candidates + features @ (self.axes @ mean)

    def draws(self, features: Array, candidates: Array) -> Array:
        """Possible truths for those rows, one draw a row of the result."""
        random = np.random.default_rng(0)
        cumulative, quantiles = self.probabilities.cumsum(), (np.arange(DRAWS) + 0.5) / DRAWS
        drawn = np.searchsorted(cumulative / cumulative[-1], quantiles)
        c, s, n = np.unravel_index(drawn, self.probabilities.shape)
        luck = random.standard_normal((DRAWS, len(self.axes)))
        weights = self.means[c, s, n] + luck * np.sqrt(self.variances[s, n])
        size = NOISES[n] * random.lognormal(0, self.unevenness, DRAWS)
        noise = size[:, None] * random.choice(self.residuals, (DRAWS, len(features)))
        return candidates[c] + weights @ (features @ self.axes).T + noise


def _trust(errors: Array, unit: float) -> Array:
    """Huber's weights, so that one odd row or one typing error does not move every prediction."""
    if errors.shape[1] < 3:
        return np.ones(errors.shape[1])
    gaps = np.abs(errors - np.median(errors, 1)[:, None])
    gaps = gaps[np.median(gaps, 1).argmin()]
    usual = OUTLIER * max(unit, np.median(gaps) / 0.6745)
    return usual / np.maximum(gaps, usual)


def rmse_range(mean_squares: Array) -> tuple[float, float]:
    """From each draw's mean squared error."""
    low, high = np.sqrt(np.quantile(mean_squares, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]))
    return float(low), float(high)


def _log_prior(kind: str, candidates: int, rows: int) -> Array:
    """The noise's prior is Student's t, so that answers can show a far larger one. An RMSE on
    few held-out `rows` is unsure, and too low, since those rows also chose the model."""
    sizes, median, deviation = PRIORS[kind]
    median, deviation = median * (1 + 3 / rows), np.sqrt(deviation**2 + 1 / rows)
    noises = -2.5 * np.log1p((np.log(NOISES / median) / deviation) ** 2 / 4)
    own = np.log([1, *[RIVAL] * (candidates - 1)])
    return own[:, None, None] + np.log(sizes)[:, None] + noises


def most_informative(pool: Array, answered: Array, count: int) -> list[int]:
    """Rows of the pool, given as features. Each in turn most lowers the variance of the error over
    the pool, so they come to span the predictions and the rows."""
    covariance = np.linalg.inv(np.eye(pool.shape[1]) + answered.T @ answered)
    spread, chosen = pool.T @ pool, list[int]()
    for _ in range(min(count, len(pool))):
        reach = pool @ covariance
        own = 1 + np.sum(reach * pool, 1)
        gains = np.sum((reach @ spread) * reach, 1) / own
        gains[chosen] = -np.inf
        chosen.append(best := int(gains.argmax()))
        covariance -= np.outer(reach[best], reach[best]) / own[best]
    return chosen
