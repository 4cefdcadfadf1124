"""The input of a fit: checked, scaled, and in an order that its content alone decides."""

from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import xxhash
from scipy import sparse

from dalab.core.arrays import Array
from dalab.core.axes import Axes, centred_directions, principal_axes
from dalab.core.distance import conditional_weight
from dalab.core.precision import large_offsets, single
from dalab.core.reduction import Reduction, Rows, dense, is_wide
from dalab.core.scaling import FEWEST_ROWS, Scaler, fit_scalers
from dalab.core.terms import Means
from dalab.runtime.cache import Memo, fit_memo


@dataclass(frozen=True)
class Problem:
    """Source rows come first, domain by domain. Classes are numbers from 0."""

    memo: Memo
    key: Hashable
    X: Array
    y: Array  # of the source rows only
    n_classes: int
    domains: dict[int, slice]
    scalers: dict[int, Scaler]  # 0 serves target rows of no known domain
    order: Array  # the caller's row number of each row
    reduction: Reduction | None = None  # of very wide rows, before they are scaled
    missing: Any = None  # a sparse mask of the imputed cells of `X`
    values: Array | None = None  # the source rows' labels if those are numbers; `y` is their bins

    @property
    def source(self) -> slice:
        return slice(0, len(self.y))

    @property
    def target(self) -> slice:
        return slice(len(self.y), len(self.X))

    @property
    def sources(self) -> list[slice]:
        return [rows for domain, rows in self.domains.items() if domain > 0]

    @property
    def targets(self) -> dict[int, slice]:
        return {domain: rows for domain, rows in self.domains.items() if domain < 0}

    @property
    def sample_domain(self) -> Array:
        return np.repeat(
            [*self.domains], [rows.stop - rows.start for rows in self.domains.values()]
        )

    @property
    def target_cloud(self) -> Array:
        """The rows that give the target's mean and axes: its own or, if it has too few, all."""
        own = self.X[self.target]
        return own if len(own) >= FEWEST_ROWS else self.X

    def sources_but(self, dropped: Collection[int]) -> dict[int, slice]:
        return {id_: rows for id_, rows in self.domains.items() if id_ > 0 and id_ not in dropped}

    def without(self, dropped: Collection[int]) -> Problem:
        """The problem with those sources left out. The others must hold every class."""

        def prepare() -> Problem:
            kept = {id_: rows for id_, rows in self.domains.items() if id_ not in dropped}
            rows, ends = (
                np.r_[*kept.values()],
                np.cumsum([0, *(r.stop - r.start for r in kept.values())]),
            )
            domains = {
                id_: slice(*span) for id_, span in zip(kept, pairwise(ends.tolist()), strict=True)
            }
            return replace(
                self,
                key=(self.key, *dropped),
                X=self.X[rows],
                y=self.y[rows[rows < len(self.y)]],
                values=None if self.values is None else self.values[rows[rows < len(self.y)]],
                domains=domains,
                order=self.order[rows],
                missing=None if self.missing is None else self.missing[rows],
            )

        return self.shared(("without", *dropped), prepare) if dropped else self

    def shared[T](self, name: Hashable, compute: Callable[[], T]) -> T:
        """A value that all fits of this problem can share. `name` holds all else it depends on."""
        return self.memo((self.key, name), compute)

    def rescaled(self, recipe: str) -> Problem:
        """A problem that the "source" recipe scaled, under another recipe."""

        def prepare() -> Problem:
            X, scalers = _scale(recipe, self.scalers[0].undo(self.X), self.y, self.domains)
            return replace(self, key=(self.key, recipe), X=X, scalers=scalers)

        return self.shared(("rescaled", recipe), prepare)

    def axes(self, count: int) -> Axes:
        count = min(count, *self.X.shape)
        return self.shared(("axes", count), lambda: principal_axes(self.X, count))

    def own_axes(self, count: int) -> list[tuple[Array, Array]]:
        """The principal directions and variances of the sources, and those of the target."""
        sides = self.X[self.source], self.target_cloud
        return self.shared(
            ("own axes", count), lambda: [centred_directions(X, count) for X in sides]
        )

    def balance(self, setting: float | str, Z: Array, labels: Array) -> float:
        """The weight of the class gaps: as set, or for "auto" from the A-distances in Z."""
        if isinstance(setting, str):
            return conditional_weight(Z[self.source], self.y, Z[self.target], labels)
        return setting

    def source_means(self, X: Array) -> Means:
        return Means.of(X[self.source], self.y, self.n_classes)

    def target_means(self, X: Array, labels: Array | None) -> Means:
        return Means.of(X[self.target], labels, self.n_classes)


def prepare_problem(
    X: Rows,
    y: Array,
    domain: Array,
    recipe: str,
    seed: int,
    missing: Any = None,
    values: Array | None = None,
) -> Problem:
    """Sort the rows by a hash of their values, and scale them. `y` is -1 on target rows. Labels
    that are numbers come as `values`, which are 0 there."""
    centres = recipe not in ("none", "unit", "histogram")
    offsets = large_offsets(X, np.flatnonzero(domain > 0)) if centres else None
    X, memo = as_rows(single(X, offsets)), fit_memo()
    hashes = row_hashes(X, seed)
    missing = None if missing is None or is_wide(X) else sparse.csr_array(missing, X.shape, bool)
    parts = hashes, y, domain, *(() if missing is None else missing.nonzero())
    parts += tuple(part for part in (offsets, values) if part is not None)
    key = xxhash.xxh3_128_digest(b"".join(part.tobytes() for part in parts)), X.shape, recipe

    def prepare() -> Problem:
        order = np.lexsort((y if values is None else values, hashes, -domain))
        ids, starts, sizes = np.unique(domain[order], return_index=True, return_counts=True)
        spans = zip(ids[::-1].tolist(), starts[::-1].tolist(), sizes[::-1].tolist(), strict=True)
        domains = {id_: slice(start, start + size) for id_, start, size in spans}
        labels = y[order][: np.sum(domain > 0)]
        reduction = None
        if is_wide(X):
            free_of_units = recipe not in ("none", "unit", "center", "histogram")
            fit = partial(Reduction.fit, X, order, labels, free_of_units)
            reduction = memo((key[:2], free_of_units), fit)
        rows = reduction(X, order) if reduction else X[order]
        scaled, scalers = _scale(recipe, rows, labels, domains)
        if offsets is not None and reduction:  # later rows meet the reduction first
            reduction = replace(reduction, offsets=offsets)
        elif offsets is not None:
            scalers = {id_: replace(each, offsets=offsets) for id_, each in scalers.items()}
        classes, mask = int(y.max()) + 1, None if missing is None else missing[order]
        numbers = None if values is None else values[order][: len(labels)]
        return Problem(
            memo, key, scaled, labels, classes, domains, scalers, order, reduction, mask, numbers
        )

    return memo(key, prepare)


def as_rows(X: Rows) -> Rows:
    """Dense, unless they will be reduced."""
    if not sparse.issparse(X):
        return X
    if not is_wide(X):
        return X.toarray(order="C")
    if not X.has_canonical_format or not X.data.all():
        X = X.copy()
        X.sum_duplicates()
        X.eliminate_zeros()
    return X


def row_hashes(X: Rows, seed: int = 0) -> Array:
    return np.fromiter((xxhash.xxh3_64_intdigest(row, seed) for row in _contents(X)), np.uint64)


def _contents(X: Rows) -> Iterator[Any]:
    if not sparse.issparse(X):
        return (row.data for row in X)
    pairs = np.c_[X.indices.astype(np.int32), X.data.view(np.int32)].ravel()
    return (pairs[2 * start : 2 * end].data for start, end in pairwise(X.indptr.tolist()))


def reduced(X: Rows, reduction: Reduction | None) -> Array:
    """Any rows, ready for a problem's scalers."""
    return reduction(X) if reduction else dense(X)


def _scale(
    recipe: str, X: Array, y: Array, domains: dict[int, slice]
) -> tuple[Array, dict[int, Scaler]]:
    targets = [id_ for id_ in domains if id_ < 0]
    together = {0: slice(domains[targets[0]].start, len(X))} if len(targets) > 1 else {}
    scalers = fit_scalers(recipe, X, y, domains | together)
    scalers.setdefault(0, scalers[targets[0]])
    return np.concatenate([scalers[id_](X[rows]) for id_, rows in domains.items()]), scalers
