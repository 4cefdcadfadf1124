"""Casting rows to single precision without losing a small variation beside a large constant."""

from typing import Any

import numpy as np
from scipy import sparse

from dalab.core.arrays import Array
from dalab.errors import InputError

LARGE_OFFSET = 1e4  # times a column's range; single precision has about seven digits


def large_offsets(X: Any, rows: Array) -> Array | None:
    """For each column: the middle of its range in those rows, if that dwarfs the range, as with
    times in seconds; otherwise 0. None if all are 0."""
    if X.dtype != np.float64:
        return None
    some = X[rows[:16]].toarray() if sparse.issparse(X) else X[rows[:16]]
    columns = np.flatnonzero(np.ptp(some, axis=0) * LARGE_OFFSET < np.abs(some).min(0))
    values = X[:, columns][rows].toarray() if sparse.issparse(X) else X[np.ix_(rows, columns)]
    low, high = values.min(0), values.max(0)
    large = (low < high) & ((high - low) * LARGE_OFFSET < np.abs(values).min(0))
    offsets = np.zeros(X.shape[1])
    offsets[columns[large]] = (low + high)[large] / 2
    return offsets if large.any() else None


def single(X: Any, offsets: Array | None = None) -> Any:
    """Dense or CSR rows, minus the offsets, in single precision."""
    if offsets is not None and sparse.issparse(X):
        X = X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(offsets[None])
    elif offsets is not None:
        X = X - offsets
    try:
        with np.errstate(over="raise"):
            if sparse.issparse(X):
                return sparse.csr_array(X, dtype=np.float32)
            return np.ascontiguousarray(X, np.float32)
    except FloatingPointError:
        raise InputError("X holds a number that is too large for single precision.") from None
