"""Quadratic forms that are never stored as one large matrix."""

from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array


@dataclass(frozen=True)
class Quadratic:
    """The form a'(diagonal + dense + sum of F'WF)a. Forms add, subtract and scale.

    Each `F` has a row or two per class, which stands in for an n x n MMD matrix.
    """

    diagonal: Array | float = 0.0
    dense: Array | None = None
    factors: tuple[tuple[Array, Array], ...] = ()  # (F, the diagonal of W)

    __array_ufunc__ = None  # makes `numpy_scalar * form` call __rmul__

    def __add__(self, other: Quadratic) -> Quadratic:
        blocks = [block for block in (self.dense, other.dense) if block is not None]
        dense = sum(blocks[1:], blocks[0]) if blocks else None
        return Quadratic(self.diagonal + other.diagonal, dense, self.factors + other.factors)

    def __rmul__(self, weight: float) -> Quadratic:
        if not weight:
            return Quadratic()
        dense = None if self.dense is None else weight * self.dense
        factors = tuple((F, weight * w) for F, w in self.factors)
        return Quadratic(weight * self.diagonal, dense, factors)

    def __sub__(self, other: Quadratic) -> Quadratic:
        return self + -1 * other

    def value(self, A: Array) -> float:
        """The form summed over the columns of A."""
        total = np.sum(self.diagonal * np.einsum("ij,ij->i", A, A))
        if self.dense is not None:
            total += np.vdot(A, self.dense @ A.astype(self.dense.dtype))
        return float(total + sum(w @ ((F @ A) ** 2).sum(1) for F, w in self.factors))

    def matrix(self, size: int, tail: Array | None = None) -> Array:
        """The form on the first `size` coordinates, then on `tail`: orthonormal columns that
        combine the remaining coordinates."""
        tail = np.empty((0, 0)) if tail is None else tail
        diagonal = np.broadcast_to(self.diagonal, size + len(tail))
        M = np.diag(np.pad(diagonal[:size], (0, tail.shape[1]))).astype(float, copy=False)
        M[size:, size:] = tail.T * diagonal[size:] @ tail
        if self.dense is not None:
            M[:size, :size] += self.dense
        if self.factors:
            F, w = map(np.concatenate, zip(*self.factors, strict=True))
            F = np.hstack([F[:, :size], F[:, size:] @ tail])
            M += F.T * w @ F
        return M


def squares(F: Array, weights: Array | float = 1.0) -> Quadratic:
    """The weighted sum over F's rows f of (f a)^2."""
    F = np.atleast_2d(F)
    return Quadratic(factors=((F, np.broadcast_to(weights, len(F))),))
