"""Giving all tables one layout: a row for each sample, and a header in all of them or in none."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from dalab.data import limits
from dalab.data.reading import Reading
from dalab.data.tables import names
from dalab.data.tables.cells import Column
from dalab.data.tables.columns import Tables, titles
from dalab.data.tables.numbers import parse_column
from dalab.data.tables.spelling import key_of, tidy
from dalab.data.tables.table import LABEL, Table, keyed
from dalab.errors import InputError

FIRST = np.zeros(1, int)


def lined_up(tables: Tables, reading: Reading) -> list[Table]:
    tables = [_transposed(t) if _has_row_of_labels(t, reading) else t for t in tables]
    if with_header := [table for table in tables if table.has_header]:
        labelled = [
            t for t in with_header if any(names.is_label(key, reading) for key in t.columns)
        ]
        known = titles(labelled or with_header)
        tables = [with_known_header(table, known, reading) for table in tables]
    elif reading.header is None and _share_first_row(tables):
        tables = [_with_header(table) for table in tables]
    for table in tables:
        if table.has_header != tables[0].has_header:
            with_, without = (table, tables[0]) if table.has_header else (tables[0], table)
            raise InputError(
                f"{with_.file} names its columns but {without.file} seems not to, so they cannot "
                "be matched. Give both a header, or say that they have one (header=)."
            )
    matrix = next((table for table in tables if table.fixed_roles and LABEL in table.columns), None)
    return [
        with_samples_in_rows(table, len(matrix.columns) - 1) if matrix else table
        for table in tables
    ]


def with_known_header(table: Table, known: Collection[str], reading: Reading) -> Table:
    """The table with the `known` titles as its header, if they stand in its first row or column."""

    def are_known(cells: Collection[str]) -> bool:
        return 2 * len({*map(key_of, cells)}.intersection(known)) > len(known)

    if table.fixed_roles or (table.has_header and are_known(table.columns)):
        return table
    if not table.has_header and reading.header is None and are_known(_first_row(table)):
        return _with_header(table)
    first = next(iter(table.columns.values()))
    if len(table) <= 2 * len(known) and are_known(first.distinct[0]):
        return _transposed(table)
    return table


def with_samples_in_rows(table: Table, width: int) -> Table:
    """Transposes an unlabelled matrix whose height, and not its width, is the features' count."""
    if (
        not table.fixed_roles
        or LABEL in table.columns
        or not len(table.columns) != width == len(table)
    ):
        return table
    X = np.stack([column.numbers for column in table.columns.values()])
    return Table.of_matrix(table.name, table.file, X, None, notes=table.notes, paths=table.paths)


def without_label(table: Table, label: str, width: int) -> Table:
    """A headerless file that is one column short lacks the label, so its columns are renumbered."""
    if table.has_header or table.sparse or not label.isdecimal() or len(table.columns) != width - 1:
        return table
    keys = [str(j) for j in range(1, width + 1) if str(j) != label]
    moved = zip(keys, table.columns.values(), strict=True)
    return replace(table, columns={key: replace(column, title=key) for key, column in moved})


def _first_row(table: Table) -> list[str]:
    return [tidy(column.cells(FIRST)[0]) for column in table.columns.values()]


def _share_first_row(tables: Tables) -> bool:
    """Whether all files start with the same row of distinct numbers, which is then a header."""
    if len(tables) < 2 or any(table.fixed_roles or len(table) < 2 for table in tables):
        return False
    rows = [_first_row(table) for table in tables]
    shared = set.intersection(*map(set, rows))
    seconds = {next(iter(t.columns.values())).cells(FIRST + 1)[0] for t in tables}
    return len(shared) >= max(3, max(map(len, rows)) - 2) and len(seconds) > 1


def _with_header(table: Table) -> Table:
    """The table with its first row as its header."""
    columns = [
        parse_column(title or f"Unnamed: {j}", column.text[1:], table.decimal)
        for j, (title, column) in enumerate(
            zip(_first_row(table), table.columns.values(), strict=True)
        )
    ]
    return replace(table, columns=keyed(columns), lines=table.lines[1:], has_header=True)


def _has_row_of_labels(table: Table, reading: Reading) -> bool:
    """Whether the first column holds titles, the label's among them."""
    first, *others = table.columns.values()
    if (
        table.fixed_roles
        or not others
        or len(first.text_rows) == 0
        or len(table) > limits.MAX_FEATURES
    ):
        return False
    if any(names.is_label(key_of(column.title), reading) for column in others):
        return False
    cells = first.distinct[0]
    if len(cells) < 0.9 * len(table):
        return False
    if names.is_label(key_of(first.title), reading):  # then the header holds the labels
        return table.has_header and 2 * len({_base_title(c) for c in others}) <= len(others)
    return any(names.is_label(key_of(cell), reading) and len(cell) > 1 for cell in cells)


def _base_title(column: Column) -> str:
    """Its title without the number that a repeated one gets."""
    return re.sub(r" \(\d+\)$", "", column.title)


def _transposed(table: Table) -> Table:
    first, *others = table.columns.values()
    cells = pa.concat_arrays([column.as_text() for column in others])
    starts = len(table) * np.arange(len(others))
    columns = [
        parse_column(tidy(title), cells.take(starts + i), table.decimal)
        for i, title in enumerate(first.cells(np.arange(len(table))))
    ]
    if table.has_header:
        key = key_of(first.title)
        is_role = names.is_label(key) or names.rank(key, names.DOMAINS) is not None
        heads = pa.array([_base_title(column) for column in others])
        columns.insert(0, parse_column(first.title if is_role else "id", heads))
    flipped = replace(
        table,
        columns=keyed(columns),
        lines=np.arange(len(others)) + 2,
        has_header=True,
        transposed=True,
    )
    return flipped.noting(f"{table.file} was transposed, as it has a sample in each column.")
