"""Which columns are measurements, whose zero and gain can differ between domains."""

import numpy as np

from dalab.core.arrays import Array

FEW_VALUES = 10  # a column with no more is a category or a count, which no instrument shifts
NEW_VALUES = 0.1  # the fraction of the target's rows


def measured_columns(X: Array) -> Array:
    return np.count_nonzero(np.diff(np.sort(X, axis=0), axis=0), axis=0) >= FEW_VALUES


def movable_columns(source: Array, target: Array) -> Array:
    """The measured columns, and those of few values where the target often has others."""
    movable = measured_columns(source) | measured_columns(target)
    for j in np.flatnonzero(~movable):
        values = np.unique(source[:, j])
        movable[j] = len(values) > 2 and np.mean(~np.isin(target[:, j], values)) > NEW_VALUES
    return movable
