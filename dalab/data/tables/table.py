"""What every reader gives: named columns of cells, with no roles yet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from scipy import sparse

from dalab.data import limits
from dalab.data.matrices import Array, Matrix, needs_double, stays_sparse
from dalab.data.picture import Picture
from dalab.data.tables.cells import Column, SparseValues
from dalab.data.tables.numbers import column_of
from dalab.data.tables.spelling import key_of
from dalab.errors import InputError

LABEL = "label"


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of the domain that it holds, unless a column names several
    file: str
    columns: dict[str, Column]  # by `key_of` their title, or by position where there is no header
    lines: Array  # each row's number, as the user's editor shows it
    has_header: bool = True
    fixed_roles: bool = False  # the format itself separates the features from the labels
    transposed: bool = False  # the file has a column for each sample
    sparse: bool = False  # columns that it lacks are zero
    notes: tuple[str, ...] = ()  # what was left out or assumed
    faults: tuple[str, ...] = ()  # error messages, to be reported together with later ones
    pictures: Sequence[Picture] = ()
    annotations: frozenset[str] = frozenset()  # columns that describe rows: AnnData's obs
    decimal: str = "."
    paths: tuple[Path, ...] = ()  # the user's files behind it
    original: Table | None = None  # as it was read, if its value labels were applied anew

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def digest(self) -> str:
        """A hash of the cells as they were read. Saved answers refer to it."""
        if self.original is not None:
            return self.original.digest
        digest = xxhash.xxh3_64()
        for column in self.columns.values():
            digest.update(np.ascontiguousarray(column.values).data)
            if isinstance(column.stored, SparseValues):
                digest.update(column.stored.rows.astype(np.int64).data)
            if len(column.text_rows):
                digest.update("\0".join(column.cells(column.text_rows)).encode())
        return digest.hexdigest()

    def noting(self, *notes: str) -> Table:
        return replace(self, notes=self.notes + notes)

    def at(self, row: int, key: str) -> str:
        """A cell's place, for a message."""
        sample, feature = ("column", "row") if self.transposed else ("row", "column")
        return f"{self.file}, {sample} {self.lines[row]}, {feature} {self.columns[key].title!r}"

    @classmethod
    def of_matrix(
        cls, name: str, file: str, X: Matrix, y: Array | None, first: int = 1, **options: Any
    ) -> Table:
        if X.ndim < 2 or not all(X.shape) or X.dtype.kind not in "biuf":
            raise InputError(f"{file} holds no matrix of numbers.")
        columns = {str(j): Column(str(j), each) for j, each in enumerate(_split(X, file), first)}
        if y is not None:
            columns[LABEL] = column_of(LABEL, y)
        return cls(name, file, columns, np.arange(1, X.shape[0] + 1), False, True, **options)


def _split(X: Matrix, file: str) -> Sequence[Array | SparseValues]:
    if sparse.issparse(X):
        limits.check_shape(X.shape[0], X.shape[1], file, X.nnz)
        if stays_sparse(X.shape[0] * X.shape[1], X.nnz):
            X = sparse.csc_array(X)
            full = np.flatnonzero(np.diff(X.indptr) == X.shape[0])
            if not any(needs_double(X.data[X.indptr[j] : X.indptr[j + 1]]) for j in full):
                X = X.astype(np.float32, copy=False)
            X.sum_duplicates()
            parts = (slice(*ends) for ends in pairwise(X.indptr))
            return [SparseValues(X.shape[0], X.indices[part], X.data[part]) for part in parts]
        limits.check_shape(X.shape[0], X.shape[1], file)
        X = X.toarray(order="F")
    X = X.reshape(len(X), -1)
    limits.check_shape(len(X), X.shape[1], file)
    return list(np.asfortranarray(X, np.result_type(X.dtype, np.float32)).T)


def keyed(columns: Sequence[Column]) -> dict[str, Column]:
    """Columns by key, or by exact title where two share a key. A repeated title is numbered."""
    spellings = Counter(map(key_of, {column.title for column in columns}))
    found, seen = {}, Counter[str]()
    for column in columns:
        title = column.title
        key = first = key_of(title) if spellings[key_of(title)] == 1 else title
        while key in found:
            seen[first] += 1
            key, title = (f"{name} ({seen[first] + 1})" for name in (first, column.title))
        found[key] = column if title == column.title else replace(column, title=title)
    return found
