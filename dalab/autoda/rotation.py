"""Rotating one set of unit rows onto another by iterative closest points. It reads no label."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from dalab.core.arrays import Array, evenly_spaced
from dalab.core.neighbors import nearest

MAX_ROWS = 2000  # of each cloud
STIFFNESS = 0.05  # the pull towards the identity, against the pull of the pairs


def rotations(A: Array, B: Array) -> Iterator[Array]:
    """Ever better orthogonal W, such that A W lies on B.

    Each step pairs every row with its nearest in the other cloud, and takes the rotation that
    best fits those pairs (Procrustes).
    """
    A, B = (X[evenly_spaced(len(X), MAX_ROWS)] for X in (A, B))
    W = np.eye(A.shape[1], dtype=A.dtype)
    rest, hubness = STIFFNESS / len(W) * W, np.zeros(len(B), B.dtype)
    while True:
        rotated = A @ W
        forward, hubness = _nearest_without_hubs(B, rotated, hubness)
        backward, hubness = _nearest_without_hubs(rotated, B, hubness)
        pull = (A.T @ B[forward] / len(A) + A[backward].T @ B / len(B)) / 2
        left, _, right = linalg.svd(pull + rest, check_finite=False)
        W = left @ right
        yield W


def _nearest_without_hubs(reference: Array, queries: Array, hubness: Array) -> tuple[Array, Array]:
    """Each query's partner, and their cosine.

    `hubness` is each reference row's cosine with its own partner. It is added to that row's
    squared distances, so that a few central rows do not take every query.
    """
    lifted = np.c_[reference, np.sqrt(np.abs(1 + hubness))]
    found = nearest(lifted, np.pad(queries, ((0, 0), (0, 1))))[:, 0]
    return found, np.einsum("ij,ij->i", queries, reference[found])
