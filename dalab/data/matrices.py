"""Rows of features: an array or, if large and mostly zero, a SciPy CSR array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[Any]
Matrix = Any
LARGE = 8_000_000  # cells; a smaller matrix is always dense
SPARSE = 8  # a matrix stays sparse if at most one cell in this many is not zero
LARGE_OFFSET = 1e4  # times a column's range; single precision has about seven digits


def stays_sparse(cells: int, stored: int) -> bool:
    return cells > LARGE and cells > SPARSE * stored


def needs_double(values: Array) -> bool:
    """Whether a column varies so little beside its size, as times in seconds do, that single
    precision would round most of the variation away."""
    if values.dtype != np.float64 or not len(values):
        return False
    first, last = float(values[0]), float(values[-1])
    if abs(first - last) * LARGE_OFFSET > abs(first):  # spares most columns a pass
        return False
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return 0 < (high - low) * LARGE_OFFSET < abs(low)


def dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else X


def stacked(parts: Sequence[Matrix]) -> Matrix:
    if any(map(sparse.issparse, parts)):
        return sparse.vstack([sparse.csr_array(part) for part in parts], "csr")
    return np.concatenate(parts)


def side_by_side(parts: Sequence[Matrix]) -> Matrix:
    if any(map(sparse.issparse, parts)):
        return sparse.hstack([sparse.csr_array(part) for part in parts], "csr")
    return np.hstack(parts) if parts[1:] else parts[0]


def column(X: Matrix, j: int) -> Array:
    return dense(X[:, j : j + 1])[:, 0]


def arrays_of(X: Matrix) -> list[Array]:
    return [X.data, X.indices, X.indptr] if sparse.issparse(X) else [X]


def read_only(X: Matrix) -> Matrix:
    """X, made read-only."""
    for array in arrays_of(X):
        array.flags.writeable = False
    return X


def read_only_copy(X: Matrix) -> Matrix:
    """A read-only copy, unless X is one."""
    if sparse.issparse(X):
        if isinstance(X, sparse.csr_array) and not X.data.flags.writeable:
            return X
        X = sparse.csr_array(X, copy=True)
        X.sum_duplicates()
        return read_only(X)
    is_own = isinstance(X, np.ndarray) and X.flags.owndata and not X.flags.writeable
    return X if is_own else read_only(np.array(X, order="C"))


def observed_sums(X: Matrix) -> tuple[Array, Array]:
    """Each column's sum and count of the cells that are not NaN."""
    if not sparse.issparse(X):
        known = ~np.isnan(X)
        return X.sum(0, dtype=float, where=known), known.sum(0)
    absent, width = np.isnan(X.data), X.shape[1]
    sums = np.bincount(X.indices[~absent], X.data[~absent], width)
    return sums, X.shape[0] - np.bincount(X.indices[absent], minlength=width)


def missing_mask(X: Matrix) -> Matrix:
    """A sparse mask of the cells that are NaN."""
    if not sparse.issparse(X):
        return sparse.csr_array(np.isnan(X))
    mask = sparse.csr_array((np.isnan(X.data), X.indices, X.indptr), X.shape, copy=True)
    mask.eliminate_zeros()
    return mask


def fill_missing(X: Matrix, means: Array) -> Matrix:
    means = means.astype(X.dtype)
    if not sparse.issparse(X):
        return read_only(np.where(np.isnan(X), means, X))
    values = np.where(np.isnan(X.data), means[X.indices], X.data)
    return read_only(sparse.csr_array((values, X.indices, X.indptr), X.shape))
