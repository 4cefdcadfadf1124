"""The regression ensemble's base learners. Each takes z-scores and values of variance 1, in double
precision, and returns its held-out prediction for each row and a function that predicts others."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from dalab.core.arrays import Array
from dalab.core.axes import centred_directions
from dalab.core.kernel import Nystrom

Predictor = Callable[[Array], Array]
Fitted = tuple[Array, Predictor]

RIDGES = np.logspace(-6, 5, 34)  # times a feature's mean variance; spectra need the least
LANDMARKS, FOLDS = 300, 3
WIDTHS = 3, 1  # of an RBF kernel, in radii of the rows
WHITENED_AXES = 15
REACH = 0.25  # how far a kernel may predict beyond the labels, of their range


@dataclass(frozen=True)
class Linear:
    weights: Array
    intercept: float

    def __call__(self, X: Array) -> Array:
        return X @ self.weights + self.intercept


def ridge(X: Array, y: Array, row_weights: Array | None = None) -> tuple[Array, Linear]:
    """With the penalty of least leave-one-out error."""
    shares = np.ones(len(y)) if row_weights is None else row_weights + 1e-12
    shares, given = shares / shares.sum(), y
    centre, mean, root = shares @ X, shares @ y, np.sqrt(len(y) * shares)
    X, y = (X - centre) * root[:, None], (y - mean) * root
    if X.shape[1] > len(X):
        axes = np.linalg.svd(X, full_matrices=False)[2][:-1].T
    else:
        axes = np.linalg.eigh(X.T @ X)[1]
    Z = X @ axes
    squares = Z**2
    inverse = 1 / (squares.sum(0)[:, None] + RIDGES * (squares.sum() / X.size or 1))
    weights = inverse * (Z.T @ y)[:, None]
    errors = (y[:, None] - Z @ weights) / (1 - shares[:, None] - squares @ inverse).clip(1e-14)
    best = np.argmin(np.sum(errors**2, 0))
    weights = axes @ weights[:, best]
    return given - errors[:, best] / root, Linear(weights, float(mean - centre @ weights))


@dataclass(frozen=True)
class OnKernel:
    """A wide kernel acts like a polynomial, which explodes outside the rows. So it is clipped."""

    view: Array  # a factor for each feature, or a matrix
    kernel: Nystrom
    linear: Linear
    limits: tuple[float, float]

    def __call__(self, X: Array) -> Array:
        return self.linear(self.kernel(_viewed(X, self.view))).clip(*self.limits)


def _viewed(X: Array, view: Array) -> Array:
    return X @ view if view.ndim == 2 else X * view


def kernel_ridge(X: Array, y: Array, view: Array | None = None) -> Fitted:
    """An RBF kernel on that view of the rows, with the width of least leave-one-out error."""
    view, fits = np.ones(X.shape[1]) if view is None else view, []
    Z, limits = _viewed(X, view), (y.min() - REACH * np.ptp(y), y.max() + REACH * np.ptp(y))
    for width in np.multiply(WIDTHS, np.sqrt(Z.var(0).sum()) or 1):
        kernel = Nystrom.on(Z / width, LANDMARKS)
        held_out, linear = ridge(kernel(Z / width), y)
        fits.append((held_out.clip(*limits), OnKernel(view / width, kernel, linear, limits)))
    return min(fits, key=lambda fit: np.sum((fit[0] - y) ** 2))


def whitened_kernel(X: Array, y: Array) -> Fitted:
    """On the leading principal axes, each of variance 1: in spectra, the small ones matter."""
    axes, variances = centred_directions(X, WHITENED_AXES)
    return kernel_ridge(X, y, axes / np.sqrt(variances + 1e-10 * variances.max() + 1e-30))


def relevance_kernel(X: Array, y: Array) -> Fitted:
    """With each feature stretched by how much the ridge relies on it."""
    return kernel_ridge(X, y, np.sqrt(np.abs(ridge(X, y)[1].weights)))


def forest(X: Array, y: Array) -> Fitted:
    """Extremely randomised trees, each scored on the rows that it did not draw."""
    from sklearn.ensemble import ExtraTreesRegressor

    model = ExtraTreesRegressor(
        80, max_features=min(40, max(1, X.shape[1] // 2 + 1)), bootstrap=True,
        max_samples=min(len(y), 5000), oob_score=True, random_state=0,
    ).fit(X, y)  # fmt: skip
    return model.oob_prediction_, model.predict


def _mean_of(models: list[Predictor], X: Array) -> Array:
    return np.mean([model(X) for model in models], 0)


def boosting(X: Array, y: Array) -> Fitted:
    """The mean of the folds' models."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    held_out, models = np.empty(len(y)), []
    for fold in range(FOLDS):
        held = np.arange(len(y)) % FOLDS == fold
        model = HistGradientBoostingRegressor(
            max_iter=80,
            max_leaf_nodes=12,
            min_samples_leaf=10,
            early_stopping=False,
            random_state=0,
        ).fit(X[~held], y[~held])
        held_out[held] = model.predict(X[held])
        models.append(model.predict)
    return held_out, partial(_mean_of, models)
