"""One domain: its features, its labels, and where each row came from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import xxhash

from dalab.data.matrices import Array, Matrix, arrays_of, read_only, read_only_copy
from dalab.data.tables.table import Table


@dataclass(frozen=True, eq=False)
class Domain:
    """Rows in the file's order. `y` is None without labels, and holds None for a missing one.

    Its arrays are read-only copies, because results are cached under their content.
    """

    name: str
    X: Matrix
    y: Array | None = None
    # Only for a user's files:
    id_title: str = "row"
    ids: Array | None = None
    table: Table | None = None  # the table that the rows were read from
    positions: Array | None = None  # each row's position in that table
    missing: Matrix | None = None  # a sparse mask of the cells of `X` that were imputed
    # The number of missing cells in each row, those of categorical columns included:
    n_missing: Array = field(default_factory=lambda: np.zeros(0, int))
    pictures: Array | None = None  # a `Picture` for each row

    def __post_init__(self) -> None:
        object.__setattr__(self, "X", read_only_copy(self.X))
        object.__setattr__(self, "y", None if self.y is None else read_only_copy(self.y))

    def __len__(self) -> int:
        return self.X.shape[0]

    def take(self, rows: Array) -> Domain:
        by_row: dict[str, Any] = {
            name: value[rows]
            for name in ("y", "ids", "positions", "missing", "n_missing", "pictures")
            if (value := getattr(self, name)) is not None and value.shape[0]
        }
        taken = replace(self, X=read_only(self.X[rows]), **by_row)
        return taken if taken.labelled.any() else replace(taken, y=None)

    @property
    def row_ids(self) -> Array:
        return np.arange(1, len(self) + 1) if self.ids is None else self.ids

    @property
    def table_rows(self) -> Array:
        return np.arange(len(self)) if self.positions is None else self.positions

    @property
    def table_digest(self) -> str:
        """A hash of the table. Together with `table_rows` it identifies each row, whichever
        columns are chosen as the label and the features."""
        return self.digest if self.table is None else self.table.digest

    @cached_property
    def labelled(self) -> Array:
        """Which rows have a label."""
        if self.y is None or self.y.dtype != object:
            return np.full(len(self), self.y is not None)
        return np.array([label is not None for label in self.y], bool)

    @cached_property
    def classes(self) -> frozenset[Any]:
        return frozenset(() if self.y is None else self.y[self.labelled].tolist())

    @cached_property
    def digest(self) -> str:
        """A hash of the features and the labels."""
        digest = xxhash.xxh3_128()
        for array in arrays_of(self.X) + ([] if self.missing is None else arrays_of(self.missing)):
            digest.update(np.ascontiguousarray(array).data)
        labels = None if self.y is None else self.y.tolist()
        digest.update(repr((self.X.shape, self.X.dtype.str, labels)).encode())
        return digest.hexdigest()
