"""Principal axes: the coordinates in which every projection method works."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from dalab.core.arrays import Array, evenly_spaced
from dalab.runtime.parallel import gram, product, sum_blocks

# Up to this size the decomposition is cheap enough to do exactly, and in double precision.
DOUBLE_UP_TO = 160


@dataclass(frozen=True)
class Axes:
    """Rows on the leading axes of their uncentred scatter, so that X'X is diagonal."""

    basis: Array  # features x axes
    X: Array  # rows x axes
    energy: Array  # the diagonal of X'X, descending
    mean: Array

    def first(self, count: int) -> Axes:
        X = np.ascontiguousarray(self.X[:, :count])
        return Axes(self.basis[:, :count], X, self.energy[:count], self.mean[:count])

    def dual(self) -> Axes:
        """Coordinates in which a primal problem equals the linear-kernel problem."""
        scale = np.sqrt(self.energy).astype(self.X.dtype)
        return Axes(self.basis * scale, self.X * scale, self.energy**2, self.mean * scale)


def principal_axes(X: Array, count: int) -> Axes:
    """At most `count` axes of X, leaving out those on which it is zero."""
    basis, energy = leading_directions(X, count)
    coordinates = product(X, basis)
    return Axes(basis, coordinates, energy, coordinates.mean(0, dtype=float))


def centred_directions(X: Array, count: int) -> tuple[Array, Array]:
    """PCA: the leading directions about the mean, and the variance along each."""
    directions, scatter = leading_directions(X - X.mean(0), count)
    return directions, scatter / max(1, len(X) - 1)


def effective_dimensions(X: Array) -> float:
    """The participation ratio: how many axes of equal variance would spread the rows as much."""
    X = X[evenly_spaced(len(X), 600)]
    X = X - X.mean(0)
    scatter = gram(X if X.shape[1] < len(X) else X.T).astype(float)
    return max(1.0, float(scatter.trace() ** 2 / (np.sum(scatter**2) or 1)))


def leading_directions(X: Array, count: int) -> tuple[Array, Array]:
    """The leading eigenvectors and non-zero eigenvalues of X'X, by way of X's shorter side."""
    wide = X.shape[1] > len(X)
    tall = X.T if wide else X
    if tall.shape[1] <= DOUBLE_UP_TO:
        scatter = sum_blocks(lambda rows: (B := tall[rows].astype(float)).T @ B, len(tall))
    else:
        scatter = gram(tall)
    values, vectors = _leading_eigenpairs(scatter, count)
    kept = values > values[0] * max(4 * float(np.finfo(values.dtype).eps), 1e-12)
    if not kept.any():
        return np.eye(X.shape[1], 1, dtype=X.dtype), np.zeros(1)
    values, vectors = values[kept], vectors[:, kept]
    if wide:
        vectors = product(X.T, vectors / np.sqrt(values))
    return np.ascontiguousarray(vectors, X.dtype), values.astype(float)


def _leading_eigenpairs(S: Array, count: int) -> tuple[Array, Array]:
    """Exact where `count` is most of S, and by subspace iteration otherwise."""
    Q = None
    if count < 0.6 * len(S) and len(S) > DOUBLE_UP_TO:
        Q = product(S, np.random.default_rng(0).random((len(S), count), np.float32) - 0.5)
        for _ in range(2):
            Q = product(S, linalg.lu(Q, permute_l=True, check_finite=False)[0])
        Q = linalg.qr(Q, mode="economic", check_finite=False)[0]
        S = product(Q.T, product(S, Q))
    values, vectors = linalg.eigh(S, driver="evd", check_finite=False)
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    return values, vectors if Q is None else product(Q, np.ascontiguousarray(vectors))
