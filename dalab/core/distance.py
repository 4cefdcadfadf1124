"""How far apart domains lie."""

import numpy as np
from scipy.linalg import lapack

from dalab.core.arrays import Array, class_rows, evenly_spaced
from dalab.core.neighbors import neighborhoods


def a_distance(A: Array, B: Array) -> float:
    """2 (1 - 2 error) of a ridge classifier on its own training rows: 0 is alike, 2 is apart."""
    X = np.ones((len(A) + len(B), A.shape[1] + 1), np.float32)
    X[: len(A), :-1], X[len(A) :, :-1] = A, B
    side = np.ones(len(X), np.float32)
    side[len(A) :] = -1
    dual = len(X) < X.shape[1]
    G = X @ X.T if dual else X.T @ X
    G.flat[:: len(G) + 1] += 0.5 + 1e-6 * G.trace()
    solution = lapack.sposv(G, side if dual else side @ X)[1]
    scores = X @ (solution @ X if dual else solution)
    return max(0.0, 4 * np.count_nonzero(scores * side > 0) / len(X) - 2)


def conditional_weight(Zs: Array, ys: Array, Zt: Array, yt: Array) -> float:
    """eta: the classes' mean A-distance, as a fraction of that plus the domains' A-distance."""
    n_classes = int(ys.max()) + 1
    pairs = zip(class_rows(ys, n_classes), class_rows(yt, n_classes), strict=True)
    conditional = float(np.mean([a_distance(Zs[s], Zt[t]) for s, t in pairs if len(t)]))
    total = conditional + a_distance(Zs, Zt)
    return conditional / total if total else 0.5


def separation(A: Array, B: Array) -> float:
    """How far beyond chance either set's rows have neighbours of their own set: 0 to 1."""
    size = min(len(A), len(B), 1000)
    if size < 2:
        return float("nan")
    near = neighborhoods(
        np.concatenate([A[evenly_spaced(len(A), size)], B[evenly_spaced(len(B), size)]]), 5
    )
    own = ((near[:, 1:] < size) == (near[:, :1] < size)).reshape(2, -1).mean(1).max()
    return max(0.0, float(2 * own - 1))
