"""Finding a column in several tables, and telling numeric columns from categorical ones."""

from collections.abc import Sequence

import numpy as np

from dalab.data.tables.cells import Column
from dalab.data.tables.spelling import NO, YES, Vocabulary, fold, key_of
from dalab.data.tables.table import Table
from dalab.errors import InputError, listed

Tables = Sequence[Table]

MOSTLY = 9  # a column is mostly numbers with this many for each text cell, and vice versa
EXTRA_DISTINCT = 10  # with this many more distinct numbers than texts, the numbers are measurements
RECURRING = 3  # a text that occurs this often is a category, and no typing error


def titles(tables: Tables) -> dict[str, str]:
    """Every column's key and title, in the order in which the files have them."""
    found: dict[str, str] = {}
    for table in tables:
        found |= {key: c.title for key, c in table.columns.items() if key not in found}
    return found


def columns_of(tables: Tables, key: str) -> list[Column]:
    return [table.columns[key] for table in tables if key in table.columns]


def find_column(tables: Tables, name: str | int) -> str:
    """A column's key, from its title or its position."""
    known = titles(tables)
    for key, title in known.items():
        if title == str(name):
            return key
    text, keys = key_of(str(name)), list(max(tables, key=lambda table: len(table.columns)).columns)
    position = {"first": "1", "last": "-1"}.get(text, text)
    if text in known:
        return text
    if position.removeprefix("-").isdecimal() and 0 < abs(int(position)) <= len(keys):
        number = int(position)
        return keys[number - 1] if number > 0 else keys[number]
    raise InputError(f"No column is named {name!r}. The columns are {listed([*known.values()])}.")


def is_numeric(columns: Sequence[Column]) -> bool:
    """Whether it holds numbers, perhaps with a few typing errors, rather than categories."""
    if any(column.declared == "category" for column in columns):
        return False
    if not any(len(column.text_rows) for column in columns):
        return True
    numbers = np.concatenate([column.numbers for column in columns])
    words = {fold(cell) for c in columns for cell in set(c.cells(c.text_rows[:5000]))}
    if words <= {*YES, *NO} and np.isin(numbers[~np.isnan(numbers)], (0, 1)).all():
        return False
    count, textual = int(np.sum(~np.isnan(numbers))), sum(len(c.text_rows) for c in columns)
    varied = len(np.unique(numbers)) > len(words) + EXTRA_DISTINCT
    if count > MOSTLY * textual:
        # A recurring text among a few distinct numbers makes them all categories: 1, 2, 3+.
        return varied or textual < RECURRING * len(words)
    return count > textual / MOSTLY and varied


def count_distinct(columns: Sequence[Column]) -> int:
    return len(Vocabulary.of([column.counts() for column in columns]).spelled)


def has_fractions(column: Column) -> bool:
    some = column.numbers[:50]
    return bool((some[np.isfinite(some)] % 1 > 0).any())
