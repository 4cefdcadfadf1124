"""How far apart domains lie, by how well a linear classifier tells them apart."""

import numpy as np
from scipy.linalg import lapack

from dalab.core.arrays import Array, class_rows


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


def conditional_share(Zs: Array, ys: Array, Zt: Array, yt: Array) -> float:
    """eta: the classes' mean A-distance, as a share of that plus the domains' A-distance."""
    n_classes = int(ys.max()) + 1
    pairs = zip(class_rows(ys, n_classes), class_rows(yt, n_classes), strict=True)
    conditional = float(np.mean([a_distance(Zs[s], Zt[t]) for s, t in pairs if len(t)]))
    total = conditional + a_distance(Zs, Zt)
    return conditional / total if total else 0.5
