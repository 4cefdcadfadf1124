"""Very wide rows, sparse or dense, as a few hundred dense features."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, sparse, special

from dalab.core.arrays import Array, class_rows, evenly_spaced
from dalab.core.precision import single
from dalab.runtime.parallel import checkpoint, stack_blocks

Rows = Any  # an array, or a CSR array

LARGE = 32_000_000  # cells
WIDE = {True: 1024, False: 4096}  # features, by whether the rows are sparse
AXES, KEPT_COLUMNS = 512, 64
MAX_ROWS, PASSES = 100_000, 2
BLOCK = 4_000_000  # stored values


def is_wide(X: Rows) -> bool:
    return X.shape[0] * X.shape[1] > LARGE and X.shape[1] > WIDE[sparse.issparse(X)]


@dataclass(frozen=True)
class Reduction:
    """The rows in the span of their leading principal axes, then a few columns as they are. The
    span's basis is a random one, so that scaling each feature does not whiten it."""

    basis: Array
    columns: Array
    offsets: Array | None = None  # subtracted first, in double precision

    @classmethod
    def fit(cls, X: Rows, order: Array, y: Array, standardize: bool) -> Reduction:
        """`order` lists X's rows, and starts with those that `y` labels."""
        rows = order[evenly_spaced(len(order), MAX_ROWS)]
        mean, deviation, span = _moments(X, rows)
        stretch = np.ones(X.shape[1], np.float32)
        if standardize:  # as the "balanced" recipe does
            stretch[span > 0] = 1 / np.sqrt(deviation * span + 1e-30)[span > 0]
        random, centre = np.random.default_rng(0), mean.astype(np.float32) * standardize
        Q = random.standard_normal((X.shape[1], min(AXES, len(rows))), np.float32)
        for _ in range(PASSES):
            Q *= stretch[:, None]
            total, shift = np.zeros_like(Q), centre @ Q
            for block in _blocks(X, rows):
                total += block.T @ (block @ Q - shift)
            total *= stretch[:, None]
            Q = np.ascontiguousarray(linalg.qr(total, mode="economic", overwrite_a=True)[0])
        rotation = linalg.qr(random.standard_normal((Q.shape[1],) * 2, np.float32))[0]
        columns = _telling(X, order[: len(y)], y) if standardize else np.zeros(0, int)
        return cls(stretch[:, None] * (Q @ rotation), columns)

    def __call__(self, X: Rows, order: Array | None = None) -> Array:
        rows = np.arange(X.shape[0]) if order is None else order

        def reduce(part: slice) -> Array:
            block = single(X[rows[part]], self.offsets)
            return np.hstack([block @ self.basis, dense(block[:, self.columns])], dtype=np.float32)

        return stack_blocks(reduce, len(rows), 256)


def dense(X: Rows) -> Array:
    return X.toarray() if sparse.issparse(X) else X


def _blocks(X: Rows, rows: Array) -> Iterator[Rows]:
    for part in np.array_split(rows, min(len(rows), 1 + X.size * len(rows) // X.shape[0] // BLOCK)):
        checkpoint()
        yield X[part]


def _moments(X: Rows, rows: Array) -> tuple[Array, Array, Array]:
    """Each column's mean, deviation and range."""
    sums, squares = np.zeros((2, X.shape[1]))
    low, high = np.full(X.shape[1], np.inf), np.full(X.shape[1], -np.inf)
    for block in _blocks(X, rows):
        block = block.astype(float)
        sums, squares = sums + block.sum(0), squares + (block * block).sum(0)
        low = np.minimum(low, dense(block.min(0)).ravel())
        high = np.maximum(high, dense(block.max(0)).ravel())
    mean, span = sums / len(rows), high - low
    # Rounding can hide a small deviation beside a large mean. The range bounds it from below.
    variance = np.maximum(squares / len(rows) - mean**2, span**2 / (2 * len(rows)))
    return mean, np.sqrt(variance), span


def _telling(X: Rows, rows: Array, y: Array) -> Array:
    """The columns whose class means differ most, as far as chance cannot explain that. Principal
    axes would miss them among very many others."""
    mean, deviation, _ = _moments(X, rows)
    between = np.zeros(X.shape[1])
    for members in filter(len, class_rows(y, y.max() + 1)):
        sums = sum(block.sum(0, dtype=float) for block in _blocks(X, rows[members]))
        between += (sums - len(members) * mean) ** 2 / len(members)
    statistic = between / np.where(deviation > 0, deviation**2, np.inf)
    best = np.argsort(-statistic, kind="stable")[:KEPT_COLUMNS]
    return best[statistic[best] > special.chdtri(y.max(), 0.01 / X.shape[1])]
