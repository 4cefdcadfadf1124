"""Finding columns that must not be features, such as ids and dates."""

import re

import numpy as np

from dalab.data.tables import names
from dalab.data.tables.cells import Column
from dalab.data.tables.columns import (
    Tables,
    columns_of,
    count_distinct,
    has_fractions,
    is_numeric,
)
from dalab.data.tables.sentences import hold_sentences

AN_ID = "an id or a row number"
FREE_TEXT = "free text"
NOT_SHARED = "not in every file"
DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b|\d\d? \w{3} \d{4}")
MAX_CATEGORIES = 100
# n draws from m values repeat about n² / 2m times. If 7 repeats are expected, the chance of
# none is 1 in 1,000.
EXPECTED_REPEATS = 7


def reason_to_exclude(tables: Tables, key: str) -> str | None:
    """Why a column should not be a feature, or None if it should be one."""
    columns = columns_of(tables, key)
    if tables[0].fixed_roles and not key.isdecimal():
        return "the domain's name" if key == "domain" else AN_ID
    if all(column.is_blank for column in columns):
        return "empty"
    if key == "id" and any(table.annotations for table in tables):
        return AN_ID
    if any(key in table.annotations for table in tables):
        return "an annotation"
    if any(table.annotations for table in tables):  # AnnData files seldom have the same genes
        return None if len(columns) == len(tables) else NOT_SHARED
    if any(column.declared == "date" for column in columns):
        return "a date"
    if tables[0].has_header and not any(map(has_fractions, columns)):
        if names.rank(key, names.IDS) is not None and _varies(columns):
            return AN_ID
        if names.rank(key, names.DOMAINS) is not None and all(
            count_distinct([c]) == 1 for c in columns
        ):
            return "the domain's name"
        if re.fullmatch(r"(.*[ _])?(date|timestamp)([ _].*)?", key):
            return "a date"
        if re.fullmatch(r"remarks?|notes?|comments?|description", key) and not is_numeric(columns):
            return FREE_TEXT
    if is_numeric(columns):
        return AN_ID if all(map(_never_repeats, columns)) or _is_own_id(tables, key) else None
    rows = sum(len(column.numbers) for column in columns)
    texts = [cell for column in columns for cell in column.cells(column.text_rows[:9])]
    if texts and all(map(DATE.match, texts)):
        return "a date"
    if all(len(column.distinct[0]) == len(column.numbers) > 4 for column in columns):
        return AN_ID
    distinct = len({cell.casefold() for column in columns for cell in column.distinct[0]})
    return FREE_TEXT if distinct > min(MAX_CATEGORIES, max(10, rows / 2)) else None


def is_text(tables: Tables, key: str, kept: bool = False, alone: bool = False) -> bool:
    """Whether a column holds sentences, too many different ones to be categories."""
    columns = columns_of(tables, key)
    if not any(len(column.text_rows) for column in columns) or is_numeric(columns):
        return False
    if tables[0].fixed_roles or (names.rank(key, names.IDS) is not None and not kept):
        return False
    return hold_sentences(columns, kept or alone) and reason_to_exclude(tables, key) in (
        AN_ID,
        FREE_TEXT,
    )


def _varies(columns: list[Column]) -> bool:
    return len({cell for column in columns for cell in column.distinct[0][:3]} - {""}) > 1


def _is_own_id(tables: Tables, key: str) -> bool:
    """Whole numbers that all differ, in a first column that other files do not have."""
    having = [table for table in tables if key in table.columns]
    return (
        tables[0].has_header
        and len(having) < len(tables)
        and all(
            next(iter(table.columns)) == key
            and not has_fractions(table.columns[key])
            and len(np.unique(table.columns[key].numbers)) == len(table)
            for table in having
        )
    )


def _never_repeats(column: Column) -> bool:
    """Whole numbers that all differ, in so narrow a range that random ones would repeat."""
    numbers = column.numbers
    if (
        not np.isfinite(numbers[:8]).all()
        or len(numbers) < 8
        or len(set(numbers[:8].tolist())) < 8
        or has_fractions(column)
    ):
        return False
    dense = np.ptp(numbers) < max(len(numbers), len(numbers) ** 2 / (2 * EXPECTED_REPEATS))
    return bool(dense and (numbers % 1 == 0).all() and len(np.unique(numbers)) == len(numbers))
