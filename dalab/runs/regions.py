"""Decision regions, for data with two features."""

from collections.abc import Callable
from copy import copy

import numpy as np
from scipy import ndimage

from dalab.core.arrays import Array
from dalab.data import Dataset
from dalab.methods.base.adapter import Adapter
from dalab.runs.fit import is_fitted, new_fit, share
from dalab.runs.result import Result
from dalab.runs.run import Run
from dalab.runtime.cache import remember

COARSE, HALVINGS = 32, 3  # cells along a side at first, and how often those on a boundary are split

Bounds = tuple[float, float, float, float]  # left, right, bottom, top


def in_plane(data: Dataset) -> bool:
    """Two features span a plane, and so do one feature and a number."""
    return next(iter(data.domains.values())).X.shape[1] in ((2,) if data.classes else (1, 2))


def regions(predict: Callable[[Array], Array], bounds: Bounds, halvings: int = HALVINGS) -> Array:
    """What `predict` gives at the centre of each cell of a fine grid, with the top row first."""
    left, right, bottom, top = bounds
    classes, unsure = np.zeros((COARSE, COARSE), int), np.ones((COARSE, COARSE), bool)
    for halving in range(halvings + 1):
        if halving:
            classes = classes.repeat(2, 0).repeat(2, 1)
            unsure = ndimage.maximum_filter(classes, 3) != ndimage.minimum_filter(classes, 3)
        if unsure.any():
            down, across = (np.array(unsure.nonzero()) + 0.5) / len(classes)
            classes[unsure] = predict(
                np.c_[left + across * (right - left), top - down * (top - bottom)]
            )
    return classes


def as_target(model: Adapter, X: Array) -> Array:
    """The classes that it would give those rows, were they of the first target."""
    return model.predict(X, np.full(len(X), -1))


def result_regions(result: Result, bounds: Bounds) -> Array:
    """As positions in the data's groups, and with what the run's answers have taught."""

    return regions(lambda X: result.run.data.class_numbers(result.predict_later(X, -1)), bounds)


def models_by_round(run: Run) -> list[Adapter]:
    """The run's estimator as it stood after each round."""

    def fit() -> list[Adapter]:
        model, stages = run.estimator(), []
        fitted = new_fit(run, lambda _: stages.append(copy(model)), model)
        if not is_fitted(run):
            share(run, fitted)
        return stages

    return remember((run.fit_key, "stages"), fit)
