"""Sparse smoothness penalties on a neighbour graph. `near` is what `neighborhoods` returns."""

import numpy as np
from scipy import sparse

from dalab.core.arrays import Array
from dalab.runtime.parallel import stack_blocks

# A quadratic in two coordinates has five unknowns, so its fit needs more neighbours than that.
HESSIAN_NEIGHBORS = 8


def laplacian(Z: Array, near: Array, self_loops: bool = False) -> sparse.csr_array:
    """The normalised Laplacian of the cosine graph on the unit rows Z."""
    near = near if self_loops else near[:, 1:]
    weights = stack_blocks(lambda rows: (Z[near[rows]] @ Z[rows, :, None])[..., 0], len(Z))
    W = _sparse_rows(weights.clip(0), near, len(Z))
    W = W.maximum(W.T)
    scale = sparse.diags_array(np.maximum(W.sum(1), 1e-12) ** -0.5)
    return sparse.eye_array(len(Z), dtype=Z.dtype, format="csr") - scale @ W @ scale


def hessian_energy(Z: Array, near: Array) -> sparse.csr_array:
    """The sum over rows of the squared Hessian of a local quadratic fit, each term of norm 1."""
    if near.shape[1] < 3:
        return sparse.csr_array((len(Z), len(Z)), dtype=Z.dtype)
    local = stack_blocks(lambda rows: _local_hessians(Z[near[rows]]), len(Z), 512)
    H = _sparse_rows(local.reshape(3 * len(Z), -1).astype(Z.dtype), near.repeat(3, 0), len(Z))
    return H.T.tocsr() @ H


def _local_hessians(points: Array) -> Array:
    """For each neighbourhood, the 3 x size map from a function's values to its Hessian."""
    points -= points[:, :1].copy()
    inner = (points @ points.mT).astype(float)
    radius = np.sqrt(inner.diagonal(axis1=1, axis2=2)).mean(1)
    inner /= (radius**2 + 1e-12)[:, None, None]
    centring = np.eye(inner.shape[1]) - 1 / inner.shape[1]
    values, vectors = np.linalg.eigh(centring @ inner @ centring)
    tangent = vectors[..., -2:] * np.sqrt(values[:, None, -2:].clip(0))
    u, v = np.moveaxis(tangent[:, 1:] - tangent[:, :1], 2, 0)
    design = np.stack([u * u, u * v, v * v, u, v], axis=1)
    H = np.linalg.solve(design @ design.mT + 1e-9 * np.eye(5), design)[:, :3]
    H = np.concatenate([-H.sum(2, keepdims=True), H], axis=2) * np.sqrt([[2], [1], [2]])
    return H / np.sqrt((H**2).sum((1, 2), keepdims=True) + 1e-12)


def _sparse_rows(values: Array, columns: Array, width: int) -> sparse.csr_array:
    starts = np.arange(len(values) + 1) * values.shape[1]
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), shape=(len(values), width))
