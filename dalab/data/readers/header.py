"""Finding a table's header among the first rows, past titles and comments, and above units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dalab.data.matrices import Array
from dalab.data.reading import Reading
from dalab.data.tables import names
from dalab.data.tables.numbers import are_numbers
from dalab.data.tables.spelling import NUMBER, as_number, fold, tidy
from dalab.errors import InputError

SAMPLE_ROWS = 80  # the layout of a file is detected from this many rows
TOP_ROWS = 12  # the header is sought among this many rows
HEADING_ROWS = 3  # a header with its units and descriptions may span this many
COMMENT = re.compile(r"\s*(#+|%+|//)\s*")

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    start: int  # the first row of data
    titles: list[str] | None
    skipped: list[int]  # the rows before it, from 1, that are neither empty nor the header


def usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if any(cell.strip() for cell in row))
    return max(widths, key=lambda width: (widths[width] * (width > 1), width), default=0)


def find_header(written: Rows, file: str, reading: Reading) -> Header:
    width = usual_width(written)
    rows, comments = _uncommented(written, width)
    numeric, textual = are_numbers(rows, width)
    filled, used = (numeric | textual).sum(1), (numeric | textual).any(0)

    def is_remark(i: int) -> bool:
        if i < comments:
            return len(rows[i]) != width or 2 * filled[i] <= used.sum()
        opens_with_word = textual[i, (numeric[i] | textual[i]).argmax()]
        short = len(rows[i]) < width - 1 or (filled[i] == 1 and used.sum() > 1)
        return not filled[i] or (
            opens_with_word and short and (len(rows[i]) < width or used.sum() > 2)
        )

    # Units may fill a single cell, so only the rows before the table count as remarks.
    first = next((i for i in range(len(rows)) if width and not is_remark(i)), None)
    if first is None:
        raise InputError(f"{file} is empty, or holds no table.")
    table = [
        i for i in range(first, len(rows)) if filled[i] and not (i < comments and is_remark(i))
    ]
    cells = [[*map(tidy, rows[i]), *[""] * width][:width] for i in table]
    header, start = _header_in(
        cells, numeric[table], textual[table], reading, sum(i < comments for i in table)
    )

    titles = None if header is None else cells[header]
    if titles and len(rows[table[header or 0]]) == width - 1 and used[-1]:
        titles = ["", *titles[:-1]]  # as R writes it: no title for the row names
    end = table[start] if start < len(table) else table[-1] + 1
    own = None if header is None else table[header]
    if width == 1:  # an empty row below the header may be an empty cell
        end = table[start - 1] + 1 if start else end
    return Header(end, titles, [i + 1 for i in range(end) if any(map(tidy, rows[i])) and i != own])


def _uncommented(rows: Rows, width: int) -> tuple[list[list[str]], int]:
    """The rows with # and the like removed from the leading comments, and the count of those."""
    plain = [list(row) for row in rows]
    count = next((i for i, row in enumerate(rows) if any(row) and not COMMENT.match(row[0])), 0)
    for row in filter(any, plain[:count]):
        if rest := COMMENT.sub("", row[0], count=1):
            row[0] = rest
        elif len(row) > width:
            del row[0]
    return plain, count


def _header_in(
    rows: Rows, numeric: Array, textual: Array, reading: Reading, comments: int
) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of data."""
    if reading.header is False:
        return None, comments
    if not comments and _is_transposed(rows, reading):
        is_data = (
            2 * numeric[0].sum() > len(rows[0])
            and rows[0][0]
            and not _is_numeric_header(rows, False)
        )
        return (None, 0) if is_data else (0, 1)
    unlike_body, like_body = _compare_with_body(rows, numeric, textual)
    distinct = np.array([len({*row} - {""}) for row in rows[:TOP_ROWS]])

    # Details of an export, or the names of groups of columns, may stand above a fuller row.
    header = 0
    for i in range(1, len(distinct)):
        fuller = distinct[:i].max() < 0.75 * distinct[i] or (
            (numeric | textual)[:i].sum(1).max() <= 0.75 * distinct[i]
        )
        after_comments = i == comments and distinct[i] >= distinct[header]
        if unlike_body[i] > like_body[i] and (fuller or after_comments):
            header = i
    unlike = unlike_body[header] >= like_body[header] and textual[header].any()
    if not (reading.header or unlike or _is_numeric_header(rows[header:], unlike_body[header] > 0)):
        return None, comments
    start = max(header + 1, comments)
    while start < min(len(unlike_body), len(rows) - 1) and unlike_body[start] > like_body[start]:
        start += 1
    return header, start


def _compare_with_body(rows: Rows, numeric: Array, textual: Array) -> tuple[Array, Array]:
    """For each top row: how many cells are unlike those below them, and how many are like them.
    Only columns of numbers, and those of recurring words, count."""
    body = slice(min(HEADING_ROWS, len(rows) // 2), None)
    of_numbers = numeric[body].sum(0) > textual[body].sum(0)
    unlike_body, like_body = (each[:TOP_ROWS, of_numbers].sum(1) for each in (textual, numeric))
    for j in np.flatnonzero(~of_numbers & textual[body].any(0)).tolist():
        words = [row[j].casefold() for row in rows]
        if 2 * len(set(words[body])) <= len(words[body]):
            for i in np.flatnonzero(textual[:TOP_ROWS, j]).tolist():
                below = words[max(i + 1, HEADING_ROWS) :]
                (like_body if words[i] in below else unlike_body)[i] += 1
    return unlike_body, like_body


def _is_transposed(rows: Rows, reading: Reading) -> bool:
    """Whether a row starts with the label's title. Rows of text are then data, not units."""
    if any(names.is_label(fold(title), reading) for title in rows[0][1:]):
        return False
    if names.is_label(fold(rows[0][0]), reading):
        return 2 * len({*rows[0]}) <= len(rows[0]) and all(rows[0])
    firsts = [fold(row[0]) for row in rows[1:]]
    return len({*firsts}) == len(firsts) and any(names.is_label(cell, reading) for cell in firsts)


def _is_numeric_header(rows: Rows, has_title: bool) -> bool:
    """Whether a first row that is mostly numbers names the columns: 0, 1, 2, or wavelengths."""
    first, body = rows[0], rows[1:]
    below = {fold(cell) for row in body for cell in (*row[:2], *row[-2:])}
    if any(names.is_label(fold(c)) and fold(c) not in below for c in (*first[:2], *first[-2:])):
        return True

    def steps(row: Sequence[str]) -> Array:
        return np.diff([float(as_number(cell)) for cell in row if NUMBER.fullmatch(cell)])

    def is_sorted(row: Sequence[str]) -> bool:
        return abs(np.sign(gaps := steps(row)).sum()) == len(gaps)

    gaps = steps(first)
    if not len(gaps) or not is_sorted(first):
        return False
    if np.allclose(gaps, gaps[0]):
        counts_up = "0" in first[:2] and gaps[0] == 1 and any("." in c for row in body for c in row)
        if counts_up or len(gaps) >= 5:
            return True
    # By chance, 9 numbers are in order once in 180,000 times.
    return len(gaps) >= (2 if has_title else 8) and 4 * sum(map(is_sorted, body[:TOP_ROWS])) < len(
        body[:TOP_ROWS]
    ) * (3 if has_title else 1)
