"""From a table's columns to a matrix of features, in a way that can be repeated on later rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Any, Protocol

import numpy as np
from scipy import sparse

from dalab.data import limits
from dalab.data.matrices import LARGE, Array, Matrix, needs_double, read_only, stays_sparse
from dalab.data.tables.cells import Column, SparseValues
from dalab.data.tables.columns import columns_of, is_numeric, titles
from dalab.data.tables.roles import Roles
from dalab.data.tables.spelling import NO, YES, Vocabulary, fold
from dalab.data.tables.table import Table
from dalab.errors import InputError, listed

LARGEST = 1e18  # its square must fit in single precision
BLOCK = 128  # columns that are written at once, as one at a time would be slow
TRUTH = dict.fromkeys((*YES, "1", "1.0"), 1.0) | dict.fromkeys((*NO, "0", "0.0"), 0.0)


class TextEncoder(Protocol):
    """From a column of sentences to `width` features."""

    @property
    def width(self) -> int: ...

    def __call__(self, column: Column) -> Array: ...


@dataclass(frozen=True)
class Encoder:
    """Numbers stay as they are, yes and no become 1 and 0, and categories are one-hot encoded."""

    titles: dict[str, str]  # of the feature columns, by key
    roles: Roles
    width: int  # the number of columns of the widest table, for files without a header
    has_header: bool = False
    categories: dict[str, Vocabulary] = field(default_factory=dict)
    booleans: frozenset[str] = frozenset()  # the columns of yes and no
    notes: dict[str, list[str]] = field(default_factory=dict)  # on the spellings, by column
    texts: Mapping[str, TextEncoder] = field(default_factory=dict)

    @classmethod
    def of(cls, tables: Sequence[Table], roles: Roles) -> Encoder:
        """A column that the user asked to keep is categorical if it holds any text at all."""
        categories, booleans, notes, known = {}, set(), {}, titles(tables)
        for key in roles.features:
            columns = columns_of(tables, key)
            if is_numeric(columns) and not (
                key in roles.kept and any(len(c.text_rows) for c in columns)
            ):
                continue
            counts = [column.counts() for column in columns]
            names = Vocabulary.of(counts)
            if all(fold(name) in TRUTH for name in names):
                booleans.add(key)
            else:
                categories[key] = names
                notes[key] = names.notes(known[key], (cell for each in counts for cell in each))
        width = max(len(table.columns) for table in tables)
        features = {key: known[key] for key in roles.features}
        return cls(
            features,
            roles,
            width,
            tables[0].has_header,
            categories,
            frozenset(booleans),
            notes,
        )

    def without(self, left_out: Mapping[str, str]) -> Encoder:
        """An encoder of the other columns. `left_out` gives the reason for each."""
        kept = {key: title for key, title in self.titles.items() if key not in left_out}
        roles = replace(self.roles, features=[*kept], left_out={**self.roles.left_out, **left_out})
        categories = {key: names for key, names in self.categories.items() if key in kept}
        return replace(self, titles=kept, roles=roles, categories=categories)

    def with_texts(self, titles: Mapping[str, str], texts: Mapping[str, TextEncoder]) -> Encoder:
        """With those columns of sentences after its own."""
        left_out = {key: why for key, why in self.roles.left_out.items() if key not in texts}
        roles = replace(self.roles, features=[*self.titles, *texts], left_out=left_out)
        return replace(self, titles={**self.titles, **titles}, roles=roles, texts=texts)

    @cached_property
    def feature_names(self) -> list[str]:
        names = []
        for key, title in self.titles.items():
            if key in self.categories:
                names += [f"{title} = {name}" for name in self.categories[key]]
            elif key in self.texts:
                names += [f"{title} [{i + 1}]" for i in range(self.texts[key].width)]
            else:
                names.append(title)
        return names

    @cached_property
    def spans(self) -> dict[str, slice]:
        """Each column's positions among the features."""
        widths = {key: len(names.spelled) for key, names in self.categories.items()}
        widths |= {key: text.width for key, text in self.texts.items()}
        sizes = [widths.get(key, 1) for key in self.titles]
        ends = np.cumsum(sizes).tolist()
        return {k: slice(end - n, end) for k, n, end in zip(self.titles, sizes, ends, strict=True)}

    @property
    def text_width(self) -> int:
        """The number of features, the last ones, that stand for sentences."""
        return sum(text.width for text in self.texts.values())

    def is_numeric(self, key: str) -> bool:
        """Whether that column is a feature that holds numbers."""
        is_other = key in self.categories or key in self.booleans or key in self.texts
        return key in self.titles and not is_other

    def faults(self, table: Table) -> list[str]:
        """The cells that cannot be encoded: the first of each column, and how many more."""
        found = []
        for key in self.titles:
            if not self.is_numeric(key) or key not in table.columns:
                continue
            column = table.columns[key]
            if len(column.text_rows):
                cell = column.cells(column.text_rows[:1])[0][:60]
                found.append(
                    f"{table.at(column.text_rows[0], key)}: {cell!r} is text in a column of numbers"
                    f"{_also(table, column.text_rows)}. Correct it, leave the column out "
                    "(ignore_columns=), or keep it as categories (keep_columns=)."
                )
            if (np.abs(column.values) > np.float64(LARGEST)).any():
                huge = np.flatnonzero(np.abs(column.numbers) > np.float64(LARGEST))
                found.append(
                    f"{table.at(huge[0], key)}: the number is infinite, or too large"
                    f"{_also(table, huge)}."
                )
        return found

    def __call__(self, table: Table) -> tuple[Matrix, Array]:
        """The features, with NaN for a missing number, and each row's count of missing cells."""
        shape = len(table), len(self.feature_names)
        if shape[1] > limits.MAX_FEATURES:
            raise InputError(
                f"The categories of {table.file}'s {len(self.titles):,} columns make {shape[1]:,} "
                f"features. The limit is {limits.MAX_FEATURES:,}. Leave some out (ignore_columns=)."
            )
        columns = [table.columns[key] for key in self.titles if key in table.columns]
        cells, missing = shape[0] * shape[1], np.zeros(len(table), int)
        features = self._features(table, missing)
        dtype = np.result_type(np.float32, *{column.values.dtype for column in columns})
        if cells > LARGE and not any(
            len(column.values) == len(table) and needs_double(column.values) for column in columns
        ):
            dtype = np.dtype(np.float32)
        if stays_sparse(cells, sum(len(column.values) for column in columns)):
            return _sparse(features, shape, dtype), missing
        limits.check(cells, limits.MAX_CELLS, "cells, with one for each category", table.file)
        return _dense(features, shape, dtype), missing

    def _features(self, table: Table, missing: Array) -> Iterator[Array | SparseValues]:
        """Each feature in turn. Each row's count of missing cells is added to `missing`."""
        size = len(table)
        for key in self.titles:
            if key not in table.columns:  # a sparse file leaves out its zeros
                zeros = SparseValues(size, np.zeros(0, np.int32), np.zeros(0, np.float32))
                yield from [zeros] * (self.spans[key].stop - self.spans[key].start)
                continue
            column = table.columns[key]
            if key in self.texts:
                yield from self.texts[key](column).T
                continue
            if key in self.categories:
                unknown, *hot = _rows_by_name(column, self.categories[key])
                missing[unknown] += 1
                yield from (
                    SparseValues(size, rows, np.ones(len(rows), np.float32)) for rows in hot
                )
                continue
            stored = column.stored
            if key in self.booleans:
                cells, codes = column.distinct
                stored = np.array([TRUTH.get(fold(cell), np.nan) for cell in cells])[codes]
            if isinstance(stored, SparseValues):
                missing[stored.rows] += np.isnan(stored.values)
            else:
                missing += np.isnan(stored)
            yield stored


def _rows_by_name(column: Column, names: Vocabulary) -> list[Array]:
    """The rows whose category is missing or was not seen before, then those of each category."""
    cells, codes = column.distinct
    numbers: dict[str | None, int] = {name: i for i, name in enumerate(names, 1)}
    found = np.array([numbers.get(names(cell), 0) for cell in cells])[codes]
    ends = np.cumsum(np.bincount(found, minlength=len(numbers) + 1))
    return np.split(np.argsort(found, kind="stable").astype(np.int32), ends[:-1])


def _dense(features: Iterator[Array | SparseValues], shape: tuple[int, int], dtype: Any) -> Array:
    X = np.empty(shape, dtype)
    for start in range(0, shape[1], BLOCK):
        block = [Column("", each).numbers for each in islice(features, BLOCK)]
        X[:, start : start + BLOCK] = np.array(block, dtype).T
    return read_only(X)


def _sparse(features: Iterator[Array | SparseValues], shape: tuple[int, int], dtype: Any) -> Matrix:
    every = np.arange(shape[0], dtype=np.int32)
    parts = [
        each if isinstance(each, SparseValues) else SparseValues(shape[0], every, each)
        for each in features
    ]
    values = np.concatenate([part.values for part in parts], dtype=dtype)
    starts = np.cumsum([0, *(len(part.rows) for part in parts)], dtype=np.int32)
    X = sparse.csc_array(
        (values, np.concatenate([part.rows for part in parts]), starts), shape
    ).tocsr()
    X.eliminate_zeros()
    return read_only(X)


def _also(table: Table, rows: Array) -> str:
    return f" (also at {listed(table.lines[rows[1:]].tolist(), 5)})" if len(rows) > 1 else ""
