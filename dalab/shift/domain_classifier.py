"""Classifiers that tell target rows from source rows. Their scores are held-out log odds."""

import numpy as np
from sklearn.metrics import roc_auc_score

from dalab.core.arrays import Array, evenly_spaced
from dalab.core.axes import principal_axes
from dalab.shift import base_learners

MAX_ROWS, AXES = 1000, 64  # of each side; of both together


def _stacked(source: Array, target: Array) -> tuple[Array, Array]:
    source, target = (X[evenly_spaced(len(X), MAX_ROWS)] for X in (source, target))
    return np.r_[source, target], np.repeat([0, 1], [len(source), len(target)])


def linear_scores(source: Array, target: Array) -> tuple[Array, Array]:
    """Each side's rows along the direction that separates the two best, by LDA."""
    X, domain = _stacked(source, target)
    on_axes = principal_axes(X - X.mean(0), AXES).X
    scores = base_learners.discriminant(on_axes, domain, shrinkage=0.03)[0] @ [-1, 1]
    return scores[domain == 0], scores[domain == 1]


def separability(source: Array, target: Array) -> float:
    """The area under the ROC curve, of LDA or a forest: from 0.5, the same, to 1."""
    X, domain = _stacked(source, target)
    scores = np.r_[*linear_scores(source, target)], base_learners.forest(X, domain)[0][:, 1]
    return max(0.5, *(float(roc_auc_score(domain, each)) for each in scores))
