"""The ensemble's base learners. Each takes z-scores and classes numbered from 0, and returns its
held-out scores on the `checked_rows` and a function that scores other rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import log_softmax

from dalab.core.arrays import Array, class_means, evenly_spaced, sample_with_every_class
from dalab.core.kernel import Nystrom
from dalab.runtime.parallel import gram

Scorer = Callable[[Array], Array]
Fitted = tuple[Array, Scorer]

FOLDS = 3
MANY_ROWS, CHECKED_ROWS = 12_000, 4000
BOOSTED_SCORES = 150_000  # rows times classes
LANDMARKS = 400


def checked_rows(y: Array) -> Array:
    """The rows whose held-out scores are read: of very many, a sample that leaves out no class."""
    if len(y) <= MANY_ROWS:
        return np.arange(len(y))
    return np.setdiff1d(evenly_spaced(len(y), CHECKED_ROWS), np.unique(y, return_index=True)[1])


def _cross_validated(train: Callable[[Array, Array], Scorer], X: Array, y: Array) -> Fitted:
    """Each class is dealt out over the folds. A class of one row is never held out. Very
    many rows can spare the checked ones, and need a single fit."""
    if len(y) > MANY_ROWS:
        held = checked_rows(y)
        score = train(np.delete(X, held, 0), np.delete(y, held))
        return score(X[held]), score
    fold = np.empty(len(y), int)
    fold[np.argsort(y, kind="stable")] = np.arange(len(y)) % FOLDS
    fold[np.bincount(y)[y] == 1] = -1
    whole = train(X, y)
    scores = whole(X)
    for held in (fold == number for number in range(FOLDS)):
        if held.any():
            scores[held] = train(X[~held], y[~held])(X[held])
    return scores, whole


def _log_probabilities(model: Any, floor: float, X: Array) -> Array:
    return np.log(model.predict_proba(X) + floor)


def _linear(weights: Array, intercepts: Array, X: Array) -> Array:
    # Far from every class the scores explode, so their tail is bent flat.
    return -10 * np.log1p(-log_softmax(X @ weights + intercepts, axis=1) / 10)


def discriminant(X: Array, y: Array, shrinkage: float) -> Fitted:
    """LDA, with the covariance within classes shrunk towards a multiple of the identity."""

    def train(X: Array, y: Array) -> Scorer:
        means, counts = class_means(X, y, y.max() + 1)
        within = gram(X - means[y]) / len(X)
        floor = shrinkage * within.diagonal().mean() + 1e-6
        weights = np.linalg.solve((1 - shrinkage) * within + floor * np.eye(len(within)), means.T)
        return partial(_linear, weights, np.log(counts / len(y)) - (means.T * weights).sum(0) / 2)

    return _cross_validated(train, X, y)


def _kernel_scores(scores: Scorer, width: float, proportions: Array, X: Array) -> Array:
    return scores(X / width) + proportions


def kernel_ridge(X: Array, y: Array) -> Fitted:
    """An RBF kernel, with the width and ridge of least leave-one-out error."""
    proportions = np.bincount(y) / len(y)
    Y, radius = np.eye(len(proportions))[y] - proportions, float(np.sqrt(X.var(0).sum())) or 1.0
    least, checked = np.inf, checked_rows(y)
    for width in radius, 0.3 * radius:
        kernel = Nystrom.on(X / width, LANDMARKS)
        features = kernel(X / width)
        energy, axes = np.linalg.eigh(gram(features).astype(float))
        features = features @ axes.astype(features.dtype)
        sums, features, own = features.T @ Y, features[checked], Y[checked]
        squares = features**2
        for ridge in 0.01, 0.1, 1, 10:
            inverse = 1 / (energy + ridge)
            weights, leverage = inverse[:, None] * sums, (squares @ inverse)[:, None]
            left_out = (features @ weights - leverage * own) / (1 - leverage)
            if (error := np.sum((left_out - own) ** 2)) < least:
                scores = kernel.classifier(axes @ weights).scores
                least, best = (
                    error,
                    (left_out + proportions, partial(_kernel_scores, scores, width, proportions)),
                )
    return best


def forest(X: Array, y: Array) -> Fitted:
    """Extremely randomised trees, each scored on the rows that it did not draw."""
    from sklearn.ensemble import ExtraTreesClassifier

    draws = min(len(y), 5000)
    model = ExtraTreesClassifier(
        100, bootstrap=True, max_samples=draws, oob_score=True, random_state=0
    ).fit(X, y)
    return np.log(model.oob_decision_function_[checked_rows(y)] + 0.01), partial(
        _log_probabilities, model, 0.01
    )


def boosting(X: Array, y: Array) -> Fitted:
    from sklearn.ensemble import HistGradientBoostingClassifier

    def train(X: Array, y: Array) -> Scorer:
        rows = sample_with_every_class(y, BOOSTED_SCORES // (y.max() + 1))
        X, y = X[rows], y[rows]
        model = HistGradientBoostingClassifier(
            learning_rate=0.15, max_iter=40, max_leaf_nodes=12, early_stopping=False, random_state=0
        )
        return partial(_log_probabilities, model.fit(X, y), 1e-3)

    return _cross_validated(train, X, y)
