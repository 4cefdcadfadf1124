"""A column of cells, as numbers and as they were written."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dalab.data.matrices import Array
from dalab.data.tables.spelling import tidy

ROUNDING_ERROR = re.compile(r"-?(?=.{17})\d+[.,]\d*(0{6}|9{6})\d{1,3}")


@dataclass(frozen=True, eq=False)
class SparseValues:
    """A column of a sparse matrix."""

    size: int
    rows: Array
    values: Array


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    stored: Array | SparseValues
    text: Any = None  # the cells as written, as Arrow strings, if the file holds text
    text_rows: Array = field(default_factory=lambda: np.empty(0, int))  # not numeric
    declared: Literal["", "category", "date"] = ""  # if the file's format says so
    value_labels: dict[str, str] | None = None  # SPSS's and Stata's names for codes, by code
    codes: Column | None = None  # the cells as stored, if value labels have replaced them

    @property
    def numbers(self) -> Array:
        """NaN where a cell is blank, a missing-value marker, or text."""
        if not isinstance(self.stored, SparseValues):
            return self.stored
        numbers = np.zeros(self.stored.size, self.stored.values.dtype)
        numbers[self.stored.rows] = self.stored.values
        return numbers

    @property
    def values(self) -> Array:
        """The stored numbers: all, or a sparse column's nonzero ones."""
        return self.stored.values if isinstance(self.stored, SparseValues) else self.stored

    @cached_property
    def distinct(self) -> tuple[list[str], Array]:
        """The distinct cells as tidied text, and each row's index among them."""
        if self.text is None:
            numbers, codes = np.unique(self.numbers, return_inverse=True)
            return [_written(number) for number in numbers], codes
        encoded = pc.dictionary_encode(self.text)
        return [tidy(cell) for cell in encoded.dictionary.to_pylist()], encoded.indices.to_numpy()

    def counts(self, rows: Array | slice = slice(None)) -> Counter[str]:
        """How often each cell occurs in those rows."""
        cells, codes = self.distinct
        counts: Counter[str] = Counter()
        for code, count in zip(*np.unique(codes[rows], return_counts=True), strict=True):
            counts[cells[code]] += int(count)
        return counts

    @property
    def is_blank(self) -> bool:
        return not len(self.text_rows) and bool(
            np.isnan(self.numbers[:1]).all() and np.isnan(self.numbers).all()
        )

    def is_blank_in(self, rows: Array) -> bool:
        if isinstance(self.stored, SparseValues) or not np.isnan(self.stored[rows[0]]):
            return False
        return bool(np.isnan(self.stored[rows]).all() and not np.isin(self.text_rows, rows).any())

    def cells(self, rows: Array) -> Array:
        """Those rows' cells as written."""
        if self.text is not None:
            return self.text.take(rows).to_numpy(zero_copy_only=False)
        return np.array([_written(number) for number in self.numbers[rows]], object)

    def shown(self, rows: Array) -> list[str]:
        """Those rows' cells for reading: 1.6800000000000002 shows as 1.68."""
        return [
            _rounded(cell) if cell and ROUNDING_ERROR.fullmatch(cell) else cell
            for cell in self.cells(rows)
        ]

    def as_ids(self) -> Array:
        """Whole numbers where the file holds them as such, and otherwise the text."""
        if (
            self.text is None
            and (np.abs(self.numbers) < 2**53).all()
            and not (self.numbers % 1).any()
        ):
            return self.numbers.astype(np.int64)
        return self.cells(np.arange(len(self.numbers)))

    def as_text(self) -> Any:
        if self.text is not None:
            return self.text
        return pa.array(self.numbers).cast(pa.string())


def _written(number: np.floating) -> str:
    if np.isnan(number):
        return ""
    return str(int(number)) if number.is_integer() and abs(number) < 2**53 else str(number)


def _rounded(cell: str) -> str:
    text = np.format_float_positional(float(cell.replace(",", ".")), 13, fractional=False, trim="-")
    return text.replace(".", ",") if "," in cell else text
