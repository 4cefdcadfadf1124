"""Which column is the label, which names the domain or the row, and which are features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dalab.data.limits import MAX_CLASSES
from dalab.data.reading import NO_TEXT, Reading
from dalab.data.tables import names
from dalab.data.tables.cells import Column
from dalab.data.tables.columns import (
    Tables,
    columns_of,
    count_distinct,
    find_column,
    has_fractions,
    is_numeric,
    titles,
)
from dalab.data.tables.layout import without_label
from dalab.data.tables.leakage import is_copy, numeric_codes
from dalab.data.tables.screening import AN_ID, FREE_TEXT, NOT_SHARED, is_text, reason_to_exclude
from dalab.data.tables.table import LABEL, Table
from dalab.data.tables.value_labels import recoded
from dalab.errors import InputError, count_of, listed

A_COPY, AS_ASKED = "a copy of the label", "as asked"
MIN_OVERLAP = 0.1  # the fraction of the narrowest file's genes that all files must have


@dataclass(frozen=True)
class Roles:
    label: str
    domain: str | None
    ids: list[str]  # best first: a file's ids are in the first of these that it has
    features: list[str]
    left_out: dict[str, str]  # each other column, and why
    kept: frozenset[str] = frozenset()  # the features that the user asked to keep
    texts: Sequence[str] = ()  # columns of sentences. They are left out until a task uses them


def _could_be_classes(columns: Sequence[Column]) -> bool:
    rows = sum(len(column.numbers) for column in columns)
    if any(has_fractions(c) or c.declared == "date" for c in columns):
        return False
    if any(len(column.distinct[0]) > MAX_CLASSES for column in columns):
        return False
    return 1 < count_distinct(columns) <= max(2, rows / 3)


def _could_be_amounts(tables: Tables, key: str) -> bool:
    columns = columns_of(tables, key)
    return is_numeric(columns) and not reason_to_exclude(tables, key)


def _role_candidates(tables: Tables) -> list[str]:
    """The columns that may be the label or the domain: the annotations, or else all."""
    annotations = frozenset[str]().union(*(table.annotations for table in tables))
    return [key for key in titles(tables) if key in annotations or not annotations]


def _determined_by(tables: Tables, key: str, label: str) -> bool:
    both = [t.columns for t in tables if key in t.columns and label in t.columns]
    pairs = [(numeric_codes(columns[key]), numeric_codes(columns[label])) for columns in both]
    return any(
        is_copy([(values, np.where(np.isnan(y), -1, np.unique(y, return_inverse=True)[1]))])
        for values, y in pairs
    )


def _best_named(tables: Tables, patterns: tuple[str, ...]) -> list[str]:
    plain = {
        key: re.sub(r" \(\d+\)$", "", key) for key in _role_candidates(tables)
    }  # a title twice
    ranks = {key: r for key in plain if (r := names.rank(plain[key], patterns)) is not None}
    return [key for key, rank in ranks.items() if rank == min(ranks.values())]


def label_candidates(tables: Tables, domain: str | None) -> list[str]:
    """The columns that could be the label, likeliest first."""
    if all(table.fixed_roles for table in tables) and LABEL in titles(tables):
        return [LABEL]
    if not tables[0].has_header:  # a file without the label has its columns at other positions
        tables = [t for t in tables if len(t.columns) == max(len(each.columns) for each in tables)]
    named = [key for key in _best_named(tables, names.LABELS) if key != domain]
    if (
        named == ["y"]
        and "x" in titles(tables)
        and any(map(has_fractions, columns_of(tables, "y")))
    ):
        named = []  # a coordinate
    if len(named) == 1 and names.rank(named[0], names.LABELS[:2]) is not None:
        return named
    rest = [
        key
        for key in reversed(_role_candidates(tables))
        if key != domain and names.rank(key, names.IDS) is None
    ]
    possible = named or [key for key in rest if _could_be_classes(columns_of(tables, key))]
    # A column that a whole file lacks is what an unlabelled target looks like.
    absent = [
        key
        for key in named or rest
        if any(key not in t.columns or t.columns[key].is_blank for t in tables)
    ]
    lacking = [key for key in absent if key in possible]
    lacking = lacking or [key for key in absent if _could_be_amounts(tables, key)]
    possible = lacking if lacking and tables[0].has_header else possible
    textual = [key for key in possible if not is_numeric(columns_of(tables, key))]
    if len(textual) == 1 and not tables[0].has_header:
        return textual
    if len(named) > 1 and all(_determined_by(tables, key, possible[0]) for key in possible):
        return (textual or possible)[:1]
    return possible


def domain_candidates(tables: Tables) -> list[str]:
    """The columns that could name the domain. Only a single table needs one."""
    if len(tables) > 1:
        return []
    named = _best_named(tables, names.DOMAINS)
    return [key for key in named if count_distinct(columns_of(tables, key)) > 1]


def _only_candidate(candidates: list[str], tables: Tables, role: str, advice: str = "") -> str:
    if len(candidates) == 1:
        return candidates[0]
    named = listed([titles(tables)[key] for key in candidates])
    could = f" It could be {named}." if candidates else ""
    raise InputError(f"Say which column holds the {role} ({role}_column=).{could}{advice}")


def assign(tables: Tables, reading: Reading) -> tuple[list[Table], Roles]:
    """The tables, with column positions and value labels made alike, and the columns' roles."""
    domain = None
    if reading.domain_column is not None:
        domain = find_column(tables, reading.domain_column)
    elif len(tables) == 1:
        domain = _only_candidate(
            domain_candidates(tables), tables, "domain", " Or give one file for each domain."
        )
    if reading.label_column is not None and not (LABEL in titles(tables) and tables[0].fixed_roles):
        label = find_column(tables, reading.label_column)
    else:
        label = _only_candidate(
            label_candidates(tables, domain), tables, "label", _transposed_hint(tables)
        )
    if label == domain:
        raise InputError("The label and the domain cannot be the same column.")
    tables = [without_label(table, label, max(len(t.columns) for t in tables)) for table in tables]

    keep = {find_column(tables, name) for name in reading.keep_columns}
    left_out = {find_column(tables, name): AS_ASKED for name in reading.ignore_columns}
    id_ = None if reading.id_column is None else find_column(tables, reading.id_column)
    rest = [key for key in titles(tables) if key not in (label, domain, id_)]
    alike = [recoded(table, tables, {*rest}, label) for table in tables]
    wanted = [key for key in rest if key not in left_out and reading.text_model != NO_TEXT]
    texts = [key for key in wanted if is_text(alike, key, key in keep, len(wanted) == 1)]
    left_out |= dict.fromkeys(texts, FREE_TEXT)
    for key in rest:
        if key not in keep and key not in left_out and (reason := reason_to_exclude(alike, key)):
            left_out[key] = reason
    ids = [key for key, reason in left_out.items() if reason == AN_ID]
    ids = ([id_] if id_ else []) + sorted(ids, key=lambda key: _id_rank(tables, key))
    features = [key for key in rest if key not in left_out]
    if NOT_SHARED in left_out.values():
        _check_overlap(tables, features)
    tables = [recoded(table, tables, {*features, domain or ""}, label) for table in tables]
    return tables, Roles(label, domain, ids, features, left_out, frozenset(keep), texts)


def _check_overlap(tables: Tables, shared: list[str]) -> None:
    """Files that have almost no genes in common name them differently, as by symbol and by id."""
    genes = {
        t.file: [c.title for k, c in t.columns.items() if k not in t.annotations] for t in tables
    }
    if len(shared) < MIN_OVERLAP * min(map(len, genes.values())):
        each = " ".join(f"{file} has {listed(names, 3)}." for file, names in genes.items())
        raise InputError(
            f"The files have {count_of(len(shared), 'feature')} in common. {each} "
            "Name the features alike in all files."
        )


def _transposed_hint(tables: Tables) -> str:
    first = next(iter(tables[0].columns.values()))
    if (
        len(first.text_rows) == len(first.distinct[0]) == len(tables[0])
        and not tables[0].transposed
    ):
        return " If each sample is a column, name the row."
    return ""


def _id_rank(tables: Tables, key: str) -> tuple[bool, int, bool]:
    """The best id differs in every row, is called an id, and is in every file."""
    columns, rank = columns_of(tables, key), names.rank(key, names.IDS)
    repeats = any(len(c.distinct[0]) < len(c.numbers) for c in columns)
    return repeats, 1 if rank is None else 2 * rank, len(columns) < len(tables)
