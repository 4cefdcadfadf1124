"""What every reader gives: named columns of cells, with no roles yet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dalab.data import limits
from dalab.data.dataset import Array
from dalab.data.reading import fold, tidy
from dalab.errors import InputError

BLANKS = ("", "?", "na", "n/a", "nan", "null", "<na>", "#n/a", "n.a.")
LABEL = "label"


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    numbers: Array  # NaN where a cell is blank or is not a number
    text: Any = None  # the cells as written, as Arrow strings, if the file holds text
    words: Array = field(default_factory=lambda: np.empty(0, int))  # the rows that hold no number

    @classmethod
    def of(cls, title: str, values: Array) -> "Column":
        """A column of typed values, such as the labels in an array file."""
        from dalab.data.numbers import parse_column

        if values.dtype.kind in "biuf":
            return cls(
                title, values if values.dtype.kind == "f" else values.astype(float), _exact(values)
            )
        return parse_column(title, pa.array(values.astype(str)))

    @cached_property
    def categories(self) -> tuple[list[Any], Array]:
        """The distinct values, as numbers or as tidy text, and each row's; None where blank."""
        if self.text is None:
            numbers, codes = np.unique(self.numbers, return_inverse=True)
            return [None if np.isnan(n) else _plain(float(str(n))) for n in numbers], codes
        encoded = pc.dictionary_encode(self.text)
        return [_value(cell) for cell in encoded.dictionary.to_pylist()], encoded.indices.to_numpy()

    @property
    def is_blank(self) -> bool:
        return not len(self.words) and bool(
            np.isnan(self.numbers[:1]).all() and np.isnan(self.numbers).all()
        )

    def cells(self, rows: Array) -> Array:
        """Those rows' cells as written."""
        if self.text is not None:
            return self.text.take(rows).to_numpy(zero_copy_only=False)
        return np.array(
            ["" if np.isnan(n) else str(_plain(float(n))) for n in self.numbers[rows]], object
        )


def _exact(values: Array) -> Any:
    """Long whole numbers, such as ids, lose digits as floats, so they keep their text."""
    long = (
        values.dtype.kind in "iu"
        and values.dtype.itemsize == 8
        and np.abs(values).max(initial=0) > 2**53
    )
    return pa.array(values.astype(str)) if long else None


def _plain(number: float) -> float | int:
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _value(cell: str) -> Any:
    text = tidy(cell)
    if text.lower() in BLANKS:
        return None
    if re.fullmatch(r"[-+]?(\d{1,15}([.,]0*)?|\d*\.\d+|\d+\.?\d*[eE][-+]\d\d)", text):
        return _plain(float(text.replace(",", ".")))
    return text


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of the domain that it holds, unless a column names several
    file: str
    columns: dict[str, Column]  # by folded title, or by position where there is no header
    lines: Array  # each row's number, as the user's editor shows it
    headed: bool = True
    settled: bool = False  # the format itself says what is a label and what a feature
    sparse: bool = False  # columns that it lacks are zero
    notes: tuple[str, ...] = ()
    pictures: Sequence[Path] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def at(self, row: int, key: str) -> str:
        return f"{self.file}, row {self.lines[row]}, column {self.columns[key].title!r}"

    @classmethod
    def of_matrix(
        cls, name: str, file: str, X: Array, y: Array | None, first: int = 1, **options: Any
    ) -> "Table":
        if X.ndim < 2 or not X.size or X.dtype.kind not in "biuf":
            raise InputError(f"{file} holds no matrix of numbers.")
        X = X.reshape(len(X), -1)
        limits.check_shape(*X.shape, file)
        X = np.asfortranarray(X, np.result_type(X.dtype, np.float32))
        columns = {str(j): Column(str(j), cells) for j, cells in enumerate(X.T, first)}
        if y is not None:
            columns[LABEL] = Column.of(LABEL, y)
        return cls(name, file, columns, np.arange(1, len(X) + 1), False, True, **options)


def keyed(columns: Sequence[Column], file: str) -> dict[str, Column]:
    """Columns by title, whatever its case, unless only the case tells two apart."""
    folded = Counter(fold(column.title) for column in columns)
    found = {}
    for column in columns:
        key = fold(column.title) if folded[fold(column.title)] == 1 else column.title
        if key in found:
            raise InputError(f"{file} has two columns named {column.title!r}.")
        found[key] = column
    return found
