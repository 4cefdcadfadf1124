"""Parsing text cells as numbers, in the notations of spreadsheets and their locales."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dalab.data.matrices import Array
from dalab.data.tables.cells import Column
from dalab.data.tables.spelling import MISSING_SYMBOLS, MISSING_WORDS, NO, YES
from dalab.errors import InputError

MISSING = pa.array([*MISSING_SYMBOLS, *MISSING_WORDS])
PLAIN = r"^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
# Regular expressions that remove currency signs and the like. Decimal and thousands marks stay.
DECORATIONS = [
    (r"[−–]", "-"),
    (r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"),
    (r"^(-?)[$€£¥] ?| ?[$€£¥%]$", r"\1"),
    (r"(\d)[ '’](\d\d\d)", r"\1\2"),
    (r"(\d)[ '’](\d\d\d)", r"\1\2"),
]


def _grouped(mark: str, decimals: str = "") -> str:
    return rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d\d\d)+{decimals}$"


def _matches(cells: Any, pattern: str) -> Any:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def _undecorated(text: Any) -> Any:
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(text, "NFKC")))
    cells = pc.if_else(pc.is_in(cells, MISSING), "", cells)
    for pattern, replacement in DECORATIONS:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def decimal_marks(cells: Any) -> set[str]:
    """The marks, of . and , that these cells use unmistakably as a decimal mark."""
    found = set()
    for mark, other in ".,", ",.":
        fraction = _matches(cells, rf"^[-+]?[\d{other}]*[{mark}]\d+(e[-+]?\d+)?$")
        if (fraction & ~_matches(cells, _grouped(mark))).any():
            found.add(mark)
    return found


def parse_column(title: str, text: Any, decimal: str = ".") -> Column:
    """`decimal` decides the cells that could be read either way, such as 1,234."""
    if text.type == pa.float32():  # a large file's reader has parsed it
        return Column(title, text.to_numpy(zero_copy_only=False))
    with suppress(pa.ArrowInvalid):
        cells = pc.if_else(pc.is_in(text, MISSING), None, text)
        if decimal == "." or not _matches(text, r"\.").any():
            cells = cells if decimal == "." else pc.replace_substring(cells, ",", ".")
            return Column(title, cells.cast(pa.float64()).to_numpy(zero_copy_only=False), text)
    cells = _undecorated(text)
    decimal = own.pop() if len(own := decimal_marks(cells)) == 1 else decimal
    thousands = "," if decimal == "." else "."
    grouped = pa.array(_matches(cells, _grouped(thousands, rf"([{decimal}]\d*)?")))
    cells = pc.if_else(grouped, pc.replace_substring(cells, thousands, ""), cells)
    cells = pc.replace_substring(cells, decimal, ".")
    valid = _matches(cells, PLAIN)
    numbers = (
        pc.if_else(pa.array(valid), cells, None).cast(pa.float64()).to_numpy(zero_copy_only=False)
    )
    numbers = np.where(_matches(text, r"%\s*$"), numbers / 100, numbers)
    return Column(title, numbers, text, np.flatnonzero(~valid & _matches(cells, ".")))


def column_of(title: str, values: Array) -> Column:
    """A column of typed values, such as the labels in an array file."""
    if values.dtype.kind not in "biuf":
        return parse_column(title, pa.array(values.astype(str)))
    numbers = values if values.dtype.kind == "f" else values.astype(float)
    # Long whole numbers, such as ids, lose digits as floats, so they keep their text.
    long = values.dtype.kind in "iu" and np.abs(numbers).max(initial=0) >= 2**53
    return Column(title, numbers, pa.array(values.astype(str)) if long else None)


def decimal_mark(texts: Sequence[Any], titles: Sequence[str], lines: Any, file: str) -> str:
    """The decimal mark of a file whose separator does not imply one."""
    sample = _undecorated(
        pa.concat_arrays([text[: max(50, 200_000 // len(texts))] for text in texts])
    )
    if marks := decimal_marks(sample):
        return "." if "." in marks else ","
    for title, text in zip(titles, texts, strict=True):
        cells = _undecorated(text)
        doubtful = _matches(cells, _grouped(","))
        if _matches(cells, r"^-?\d{3}$").any():  # 1.234 among whole numbers may be 1234
            doubtful |= _matches(cells, _grouped("."))
        if doubtful.any() and not decimal_marks(cells):
            row = doubtful.argmax()
            raise InputError(
                f"{file}, row {lines[row]}, column {title!r}: the mark in {text[row].as_py()!r} "
                "could be for decimals or for thousands. Give the decimal mark (decimal=)."
            )
    return "."


def are_numbers(rows: Sequence[Sequence[str]], width: int) -> tuple[Any, Any]:
    """For a few rows of cells: which cells are numbers, or yes or no, and which are other text."""
    cells = _undecorated(
        pa.array(
            [row[j] if j < len(row) else "" for row in rows for j in range(width)], pa.string()
        )
    )
    number = rf"^[-+]?([\d.,]*\d\.?(e[-+]?\d+)?|inf|{'|'.join(YES + NO)})$"
    numeric = _matches(cells, number).reshape(len(rows), width)
    return numeric, ~numeric & _matches(cells, ".").reshape(len(rows), width)
