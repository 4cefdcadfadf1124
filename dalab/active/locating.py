"""Finding the rows that a sheet, a settings file or a project means, in a table that may have been
sorted or corrected since, or may be another one with the same ids."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
import pyarrow as pa

from dalab.core.arrays import Array, evenly_spaced
from dalab.data import Dataset, Domain
from dalab.data.matrices import dense
from dalab.data.tables.cells import Column
from dalab.data.tables.encoder import TRUTH
from dalab.data.tables.spelling import fold, is_missing_marker, key_of, tidy
from dalab.data.values import given_columns

FIRST_CELLS, FURTHER_CELLS = 16, 8  # that a mention holds; the further ones are not zero
ROUNDING = 6e-3  # a spreadsheet may save three digits
PRECISION = 1e-6  # of a single-precision number
CHANCE = 0.01  # the most that it may be, for values alone to find a row
# A spreadsheet rewrites dates and times, and makes them of codes such as 1-2.
DATE = re.compile(r"\d[-/:]\d|\d\.\d+\.|\d[-/. ]+[^\W\d]{3}|[^\W\d]{3}[-/. ]+\d")

Cell = str | float
Row = tuple[str, int]  # a domain's name, and a row in it


@dataclass(frozen=True)
class Mention:
    domain: str  # may be blank
    id: str  # or the row's number from 1, where the table has no ids
    values: Mapping[str, Cell]  # by title, without the blank ones
    rounded: bool = False  # whether a spreadsheet may have rounded them


class Rows:
    """One domain's rows, by id and by value."""

    def __init__(self, data: Dataset, domain: Domain) -> None:
        self.data, self.domain = data, domain

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By the key of their title. A picture's one value is the fingerprint of its file."""
        if self.domain.pictures is None:
            return {key_of(c.title): c for c in given_columns(self.data, self.domain).values()}
        digests = pa.array([picture.digest for picture in self.domain.pictures])
        return {"picture": Column("picture", np.full(len(digests), np.nan), digests)}

    @cached_property
    def _by_id(self) -> dict[object, list[int]]:
        """Under each id as written, and as a spreadsheet may rewrite it: 007 as 7."""
        rows: dict[object, list[int]] = {}
        for row, id_ in enumerate(map(str, self.domain.row_ids.tolist())):
            rows.setdefault(tidy(id_), []).append(row)
            rows.setdefault(("loosely", key_of(id_)), []).append(row)
        return rows

    def with_id(self, id_: str) -> list[int]:
        return self._by_id.get(id_) or self._by_id.get(("loosely", key_of(id_)), [])

    def mention(self, row: int) -> Mention:
        """What finds this row again."""
        columns, names = list(self.columns.values())[:FIRST_CELLS], self.data.feature_names
        if len(self.columns) > FIRST_CELLS:
            used = np.flatnonzero(dense(self.domain.X[row : row + 1]))
            keys = (key_of(names[j]) for j in used[evenly_spaced(len(used), FURTHER_CELLS)])
            columns += [self.columns[key] for key in keys if key in self.columns]
        at = self.domain.table_rows[row : row + 1]
        values = {c.title: cell for c in columns if (cell := cell_of(c, at[0])) is not None}
        return Mention(self.domain.name, tidy(str(self.domain.row_ids[row])), values)

    def compared(self, mention: Mention) -> list[tuple[Column, Cell]]:
        values = ((key_of(title), value) for title, value in mention.values.items())
        return [(self.columns[key], value) for key, value in values if key in self.columns]

    def agreeing(self, mention: Mention, rows: Array) -> dict[int, float]:
        """Those of the rows that have the mention's values, each with its rounding error."""
        errors = np.zeros(len(rows))
        for column, value in self.compared(mention):
            at = self.domain.table_rows[rows]
            errors = np.maximum(errors, _errors(column, at, value, mention.rounded))
            rows, errors = rows[np.isfinite(errors)], errors[np.isfinite(errors)]
        return dict(zip(rows.tolist(), errors.tolist(), strict=True))

    def is_distinctive(self, mention: Mention) -> bool:
        """Whether a row of another such table would seldom have these values by chance."""
        rows, expected = self.domain.table_rows, float(len(self.domain))
        for column, value in self.compared(mention):
            others = np.isfinite(_errors(column, rows, value, mention.rounded)).sum() - 1
            if (expected := expected * (max(others, 0) + 0.5) / len(rows)) < CHANCE:
                return True
        return False

    def nearly_agrees(self, mention: Mention, row: int) -> bool:
        """Whether one cell differs, or up to a quarter of them, as after a correction."""
        at = self.domain.table_rows[row : row + 1]
        differ = [
            np.isinf(_errors(c, at, v, mention.rounded)[0]) for c, v in self.compared(mention)
        ]
        return sum(differ) <= max(1, len(differ) // 4) < len(differ)


def cell_of(column: Column, row: int) -> Cell | None:
    """A number where it reads as one, and None where it is missing."""
    if np.isfinite(number := column.numbers[row]):
        return float(str(number))  # the shortest decimal, in single precision too
    text = tidy(column.cells(np.array([row]))[0])
    return None if is_missing_marker(text) else text


def _errors(column: Column, rows: Array, value: Cell, rounded: bool) -> Array:
    """Each cell's relative difference from the value; infinite if rounding does not explain it.
    A blank cell agrees with anything, as does a date."""
    errors, numbers = np.zeros(len(rows)), column.numbers[rows].astype(float)
    if isinstance(value, float):
        gaps, size = np.abs(numbers - value), abs(value)
        last_digit = 10.0 ** int(Decimal(repr(value)).normalize().as_tuple().exponent)
        slack = rounded * min(last_digit / 2, max(0.5, ROUNDING * size)) + PRECISION * size
        errors = np.where(gaps > slack, np.inf, np.nan_to_num(gaps) / ((size + slack) or 1))
    elif DATE.search(value):
        return errors
    written = np.isnan(numbers) | isinstance(value, str)
    if written.any():
        cells, codes = column.distinct
        present, which = np.unique(codes[rows[written]], return_inverse=True)
        differ = np.array([_differs(cells[code], value) for code in present.tolist()])
        errors[written] = np.where(differ[which], np.inf, 0)
    return errors


def _differs(cell: str, value: Cell) -> bool:
    if is_missing_marker(cell) or DATE.search(cell):
        return False
    first, second = (TRUTH.get(fold(text), key_of(text)) for text in (cell, str(value)))
    return first != second


@dataclass(frozen=True)
class Located:
    row: Row | None
    by: str = "id"  # or "values", or "correction"; without a row, what went wrong


def locate(data: Dataset, mentions: Sequence[Mention], targets: Sequence[str]) -> list[Located]:
    """The rows of mentions that were all made from one table. One that names no domain of `data`
    is sought in the `targets`.

    An id counts only if the row has the mentioned values too. Most of the mentions then tell about
    the rest. If most are in place, a row that differs a little was corrected. If most are
    contradicted, this is another table, and those that agree do so by chance.
    """
    domains = {name: Rows(data, data[name]) for name in data}
    named = {key_of(name): [rows] for name, rows in domains.items()}
    places = [
        [domains[m.domain]] if m.domain in domains else named.get(key_of(m.domain), [])
        for m in mentions
    ]
    searches = [
        _Search(m, own or [domains[name] for name in targets if m.values or not m.domain])
        for m, own in zip(mentions, places, strict=True)
    ]
    in_place = 2 * sum(search.by_id is not None for search in searches) > len(searches)
    found = [search.result(in_place) for search in searches]
    contradicted = sum(bool(s.stated) and not f.row for s, f in zip(searches, found, strict=True))
    if contradicted > sum(bool(each.row) for each in found):
        another = Located(None, "it agrees, but most of the other rows do not.")
        return [another if f.row and m.values else f for m, f in zip(mentions, found, strict=True)]
    return found


@dataclass(frozen=True)
class _Search:
    mention: Mention
    places: list[Rows]

    @cached_property
    def stated(self) -> list[tuple[Rows, int]]:
        """The rows that have its id."""
        return [(rows, row) for rows in self.places for row in rows.with_id(self.mention.id)]

    def _best(self, candidates: Sequence[tuple[Rows, Array]]) -> dict[Row, float]:
        errors = {
            (rows.domain.name, row): error
            for rows, own in candidates
            if rows.compared(self.mention) or not self.mention.values or not rows.columns
            for row, error in rows.agreeing(self.mention, own).items()
        }
        least = min(errors.values(), default=0)
        return {row: error for row, error in errors.items() if error <= least + PRECISION}

    @cached_property
    def _best_stated(self) -> dict[Row, float]:
        return self._best([(rows, np.array([row])) for rows, row in self.stated])

    @cached_property
    def _by_values(self) -> list[Row]:
        places = [rows for rows in self.places if rows.is_distinctive(self.mention)]
        return list(self._best([(rows, np.arange(len(rows.domain))) for rows in places]))

    @cached_property
    def by_id(self) -> Row | None:
        """Where the values were rounded, no other row may fit them better."""
        if len(self._best_stated) != 1:
            return None
        ((row, error),) = self._best_stated.items()
        return row if error <= PRECISION or row in (self._by_values or [row]) else None

    def result(self, in_place: bool) -> Located:
        if self.by_id:
            return Located(self.by_id)
        if in_place and len(self.stated) == 1 and not self._best_stated:
            ((rows, row),) = self.stated
            if rows.nearly_agrees(self.mention, row):
                return Located((rows.domain.name, row), "correction")
        if len(self._by_values) == 1:
            return Located(self._by_values[0], "values")
        if not self.places:
            return Located(None, f"no domain is named {self.mention.domain!r}.")
        names = " + ".join(rows.domain.name for rows in self.places)
        row_name = f"{self.places[0].domain.id_title} {self.mention.id!r}"
        if self._by_values or self._best_stated:
            return Located(None, f"{row_name} fits several rows. Give its domain or more values.")
        if self.stated:
            return Located(None, f"{row_name} of {names} has other values.")
        return Located(None, f"{names} has no {row_name}.")
