"""Euclidean neighbour search: exact in blocks, and approximate for large inputs."""

import numpy as np

from dalab.core.arrays import Array, class_means, class_rows, evenly_spaced
from dalab.runtime.parallel import map_blocks, stack_blocks

# Above this many (query, reference) pairs the search is approximate.
EXACT_PAIRS = 500_000_000
PROBES = 24
BLOCK = 256


def nearest(reference: Array, queries: Array, k: int = 1) -> Array:
    """For each query, the row numbers of its `k` nearest reference rows, nearest first."""
    k = min(k, len(reference))
    if len(reference) * len(queries) > EXACT_PAIRS and len(reference) > 10_000:
        return _approximate(reference, queries, k)
    return _exact(reference, queries, k)


def neighborhoods(Z: Array, k: int) -> Array:
    """Each row's own number, then those of its `k` nearest other rows."""
    found = nearest(Z, Z, k + 1)
    own = np.arange(len(Z))
    # Among duplicates, a row need not be found first, or at all.
    displaced = np.flatnonzero(found[:, 0] != own)
    rest = np.argsort(found[displaced] == displaced[:, None], axis=1, kind="stable")[:, :-1]
    found[displaced, 1:] = np.take_along_axis(found[displaced], rest, 1)
    found[:, 0] = own
    return found


class SteadyNeighbors:
    """Tells when rows have moved enough, from round to round, for a new search to be worth it."""

    def __init__(self, k: int) -> None:
        self._k, self._calls = k, 0
        self._searched: Array | None = None

    def moved(self, Z: Array) -> bool:
        """Whether a sample of rows has lost over a fifth of the neighbours that it had when this
        was last true. Small inputs have always moved. Very large ones, whose search is the
        bulk of a fit, are looked at only in rounds 1, 3, 9 and 27."""
        if len(Z) <= 4 * BLOCK:
            return True
        self._calls += 1
        if len(Z) ** 2 > EXACT_PAIRS and self._calls not in (1, 3, 9, 27):
            return False
        now = _exact(Z, Z[evenly_spaced(len(Z), BLOCK)], self._k + 1)[:, 1:]
        if (
            self._searched is not None
            and (self._searched[..., None] == now[:, None]).any(2).mean() >= 0.8
        ):
            return False
        self._searched = now
        return True


def squared_gaps(reference: Array, queries: Array, near: Array) -> Array:
    """The squared distance from each query to each of its neighbours."""

    def gaps(rows: slice) -> Array:
        offsets = reference[near[rows]] - queries[rows, None]
        return np.einsum("ijk,ijk->ij", offsets, offsets)

    return stack_blocks(gaps, len(queries), 128)


def hardest_pairs(Z: Array, y: Array, anchors: Array) -> tuple[Array, Array]:
    """For each anchor row, its farthest row of the same class and its nearest of another.

    Where the domain has one class only, the second is the anchor itself.
    """
    order = np.argsort(y, kind="stable")
    starts = np.searchsorted(y[order], np.arange(y.max() + 2))
    grouped = np.argsort(y[anchors], kind="stable")
    left, right = _closeness_factors(Z[order], Z[anchors[grouped]])
    labels = y[anchors[grouped]]

    def search(rows: slice) -> Array:
        closeness = left[rows] @ right
        pairs = np.empty((len(closeness), 2), np.intp)
        present, first = np.unique(labels[rows], return_index=True)
        for c, top, bottom in zip(present, first, [*first[1:], None], strict=True):
            classmates = closeness[top:bottom, starts[c] : starts[c + 1]]
            pairs[top:bottom, 0] = starts[c] + classmates.argmin(1)
            classmates[:] = -np.inf
        pairs[:, 1] = closeness.argmax(1)
        return pairs

    pairs = np.empty((len(anchors), 2), np.intp)
    pairs[grouped] = order[stack_blocks(search, len(anchors), BLOCK)]
    return pairs[:, 0], pairs[:, 1] if np.ptp(y) else anchors


def _closeness_factors(reference: Array, queries: Array) -> tuple[Array, Array]:
    """Two matrices whose product falls, along each row, as the distance grows."""
    centre = reference.mean(0)
    left, right = (np.ones((len(Z), Z.shape[1] + 1), np.float32) for Z in (queries, reference))
    np.subtract(queries, centre, out=left[:, :-1])
    np.subtract(reference, centre, out=right[:, :-1])
    right[:, -1] = -0.5 * np.einsum("ij,ij->i", right[:, :-1], right[:, :-1])
    return left, right.T


def _exact(reference: Array, queries: Array, k: int) -> Array:
    left, right = _closeness_factors(reference, queries)

    return stack_blocks(lambda rows: _largest(left[rows] @ right, k)[0], len(queries), BLOCK)


def _largest(values: Array, k: int) -> tuple[Array, Array]:
    """Each row's `k` largest values, and where they are. It overwrites them. While a block is in
    cache, k passes of argmax beat one argpartition."""
    places, largest = np.empty((len(values), k), np.intp), np.empty((len(values), k), values.dtype)
    each = np.arange(len(values))
    for j in range(k):
        places[:, j] = best = values.argmax(1)
        largest[:, j] = values[each, best]
        values[each, best] = -np.inf
    return places, largest


def _approximate(reference: Array, queries: Array, k: int) -> Array:
    """An inverted file: each query meets only the rows of the k-means cells nearest to it."""
    centres = _cell_centres(reference, int(np.sqrt(len(reference))))
    cell = _exact(centres, reference, 1)[:, 0]
    members = [rows for rows in class_rows(cell, len(centres)) if len(rows)]
    left, right = _closeness_factors(reference, queries)
    probed = _exact(centres[np.unique(cell)], queries, min(PROBES, len(members)))
    visitors = class_rows(probed.ravel(), len(members))

    def search(cells: slice) -> list[tuple[Array, Array, Array]]:
        found = []
        for own, visits in zip(members[cells], visitors[cells], strict=True):
            block = right.T[own].T
            for part in np.array_split(visits, 1 + len(visits) * len(own) // 2**18):
                near, closeness = _largest(left[part // probed.shape[1]] @ block, min(k, len(own)))
                found.append((part, own[near], closeness))
        return found

    near = np.zeros((probed.size, k), np.int32)
    closeness = np.full((probed.size, k), -np.inf, np.float32)
    for found in map_blocks(search, len(members), 8):
        for part, rows, values in found:
            near[part, : rows.shape[1]], closeness[part, : rows.shape[1]] = rows, values
    near, closeness = near.reshape(len(queries), -1), closeness.reshape(len(queries), -1)
    short = np.isfinite(closeness).sum(1) < k  # the cells held fewer than k rows
    best = stack_blocks(lambda rows: _largest(closeness[rows], k)[0], len(queries))
    nearest = np.take_along_axis(near, best, 1).astype(np.intp)
    if short.any():
        nearest[short] = _exact(reference, queries[short], k)
    return nearest


def _cell_centres(rows: Array, count: int) -> Array:
    sample = rows[evenly_spaced(len(rows), 40 * count)]
    centres = sample[evenly_spaced(len(sample), count)]
    for _ in range(4):
        means, sizes = class_means(sample, _exact(centres, sample, 1)[:, 0], len(centres))
        centres = means[sizes > 0].astype(rows.dtype)
    return centres
