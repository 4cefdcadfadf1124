"""Which column is the label, which names the domain or the row, and which are features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dalab.data import names
from dalab.data.dataset import Array
from dalab.data.reading import Reading, fold
from dalab.data.table import LABEL, Column, Table
from dalab.errors import InputError

Tables = Sequence[Table]
MAX_CATEGORIES = 100


@dataclass(frozen=True)
class Roles:
    label: str
    domain: str | None
    id: str | None
    features: list[str]
    left_out: dict[str, str]  # each other column, and why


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
    text, keys = fold(str(name)), list(max(tables, key=lambda table: len(table.columns)).columns)
    position = {"first": "1", "last": "-1"}.get(text, text)
    if text in known:
        return text
    if position.removeprefix("-").isdecimal() and 0 < abs(int(position)) <= len(keys):
        return keys[int(position) - (int(position) > 0)]
    raise InputError(f"No column is named {name!r}. The columns are {listed([*known.values()])}.")


def listed(items: Sequence[object], most: int = 8) -> str:
    more = f" and {len(items) - most:,} more" * (len(items) > most)
    return ", ".join(map(str, items[:most])) + more


def is_numeric(columns: Sequence[Column]) -> bool:
    """Whether most of the distinct cells are numbers."""
    if not any(len(column.words) for column in columns):
        return True
    numbers = np.concatenate([column.numbers for column in columns])
    words = {fold(cell) for c in columns for cell in set(c.cells(c.words[:5000]))}
    count, wordy = int(np.sum(~np.isnan(numbers))), sum(len(c.words) for c in columns)
    return count > 9 * wordy or (count > wordy / 9 and len(np.unique(numbers)) > len(words) + 10)


def _distinct(columns: Sequence[Column]) -> int:
    values = {v for column in columns for v in column.categories[0] if v is not None}
    return len({fold(v) if isinstance(v, str) else v for v in values})


def _fractional(column: Column) -> bool:
    return bool((column.numbers[:50] % 1 > 0).any())


def _could_be_classes(columns: Sequence[Column]) -> bool:
    rows = sum(len(column.numbers) for column in columns)
    return not any(map(_fractional, columns)) and 1 < _distinct(columns) <= max(2, rows / 3)


def _best_named(tables: Tables, patterns: tuple[str, ...]) -> list[str]:
    ranks = {key: r for key in titles(tables) if (r := names.rank(key, patterns)) is not None}
    return [key for key, rank in ranks.items() if rank == min(ranks.values())]


def label_candidates(tables: Tables, domain: str | None) -> list[str]:
    """The columns that could be the label, likeliest first. It is settled if there is one."""
    if all(table.settled for table in tables) and LABEL in titles(tables):
        return [LABEL]
    if not tables[0].headed:  # a narrower file's positions are off until the label is known
        tables = [t for t in tables if len(t.columns) == max(len(each.columns) for each in tables)]
    named = [key for key in _best_named(tables, names.LABELS) if key != domain]
    if named == ["y"] and "x" in titles(tables) and any(map(_fractional, columns_of(tables, "y"))):
        named = []  # a coordinate
    if len(named) == 1 and names.rank(named[0], names.LABELS[:2]) is not None:
        return named
    rest = [
        key
        for key in reversed(titles(tables))
        if key != domain and names.rank(key, names.IDS) is None
    ]
    possible = named or [key for key in rest if _could_be_classes(columns_of(tables, key))]
    # A column that a whole file lacks is what an unlabelled target looks like.
    lacking = [
        key
        for key in possible
        if any(key not in t.columns or t.columns[key].is_blank for t in tables)
    ]
    possible = lacking if lacking and tables[0].headed else possible
    wordy = [key for key in possible if not is_numeric(columns_of(tables, key))]
    if len(wordy) == 1 and not tables[0].headed:
        return wordy
    if len(named) > 1 and all(_follows(tables, key, possible[0]) for key in possible):
        return (wordy or possible)[:1]
    return possible


def domain_candidates(tables: Tables) -> list[str]:
    """The same for the domain, which only a lone table needs."""
    if len(tables) > 1:
        return []
    named = _best_named(tables, names.DOMAINS)
    return [key for key in named if _distinct(columns_of(tables, key)) > 1]


def _settle(candidates: list[str], tables: Tables, role: str, advice: str = "") -> str:
    if len(candidates) == 1:
        return candidates[0]
    could = f" It could be {listed([titles(tables)[key] for key in candidates])}." * bool(
        candidates
    )
    raise InputError(f"Say which column holds the {role} (--{role}-column).{could}{advice}")


def assign(tables: Tables, reading: Reading) -> tuple[list[Table], Roles]:
    """The roles of the columns, and the tables with their columns lined up."""
    tables = _lined_up(tables, reading)
    domain = None
    if reading.domain_column is not None:
        domain = find_column(tables, reading.domain_column)
    elif len(tables) == 1:
        domain = _settle(
            domain_candidates(tables), tables, "domain", " Or give one file for each domain."
        )
    if reading.label_column is not None and not (LABEL in titles(tables) and tables[0].settled):
        label = find_column(tables, reading.label_column)
    else:
        label = _settle(label_candidates(tables, domain), tables, "label")
    if label == domain:
        raise InputError("The label and the domain cannot be the same column.")
    tables = [without_label(table, label, max(len(t.columns) for t in tables)) for table in tables]

    keep = {find_column(tables, name) for name in reading.keep_columns}
    left_out = {find_column(tables, name): "as asked" for name in reading.ignore_columns}
    id_ = None if reading.id_column is None else find_column(tables, reading.id_column)
    classes = [_classes(table, label) for table in tables]
    rest = [key for key in titles(tables) if key not in (label, domain, id_)]
    for key in rest:
        if key not in keep and key not in left_out and (reason := _objection(tables, key, classes)):
            left_out[key] = reason
    ids = [key for key, reason in left_out.items() if reason == "an id or a row number"]
    id_ = id_ or min(ids, key=lambda key: _id_rank(tables, key), default=None)
    features = [key for key in rest if key not in left_out]
    if not features:
        raise InputError("No column is left to serve as a feature.")
    return tables, Roles(label, domain, id_, features, left_out)


def _lined_up(tables: Tables, reading: Reading) -> list[Table]:
    for table in tables:
        if table.headed != tables[0].headed:
            with_, without = (table, tables[0]) if table.headed else (tables[0], table)
            raise InputError(
                f"{with_.file} names its columns but {without.file} seems not to, so they cannot "
                "be matched. Give both a header, or say that they have one (--header)."
            )
    labelled = next((table for table in tables if table.settled and LABEL in table.columns), None)
    return [upright(table, len(labelled.columns) - 1) if labelled else table for table in tables]


def upright(table: Table, width: int) -> Table:
    """A matrix without labels may be stored with its samples across. The others' width tells."""
    if not table.settled or LABEL in table.columns or not len(table.columns) != width == len(table):
        return table
    return Table.of_matrix(
        table.name, table.file, np.stack([c.numbers for c in table.columns.values()]), None
    )


def without_label(table: Table, label: str, width: int) -> Table:
    """A headerless file that is one column short lacks the label, so its later columns move up."""
    if table.headed or table.sparse or not label.isdecimal() or len(table.columns) != width - 1:
        return table
    keys = [str(j) for j in range(1, width + 1) if str(j) != label]
    moved = zip(keys, table.columns.values(), strict=True)
    return replace(table, columns={key: replace(column, title=key) for key, column in moved})


def _id_rank(tables: Tables, key: str) -> tuple[bool, bool, int]:
    """The best id differs in every row, is in every file, and is called an id."""
    columns, rank = columns_of(tables, key), names.rank(key, names.IDS)
    repeats = any(len(c.categories[0]) < len(c.numbers) for c in columns)
    return repeats, len(columns) < len(tables), 1 if rank is None else 2 * rank


def _objection(tables: Tables, key: str, classes: Sequence[Array | None]) -> str | None:
    """Why a column should not be a feature."""
    columns = columns_of(tables, key)
    if tables[0].settled and not key.isdecimal():
        return "the domain's name" if key == "domain" else "an id or a row number"
    if all(column.is_blank for column in columns):
        return "empty"
    if any(_determined(t.columns.get(key), y) for t, y in zip(tables, classes, strict=True)):
        return "a copy of the label"
    if tables[0].headed and not any(map(_fractional, columns)):
        if names.rank(key, names.IDS) is not None and _distinct(columns) > 1:
            return "an id or a row number"
        if names.rank(key, names.DOMAINS) is not None and all(_distinct([c]) == 1 for c in columns):
            return "the domain's name"
        if re.fullmatch(r"(.*[ _])?(date|timestamp)([ _].*)?", key):
            return "a date"
        if re.fullmatch(r"remarks?|notes?|comments?|description", key) and not is_numeric(columns):
            return "free text"
    if is_numeric(columns):
        return "an id or a row number" if all(map(_never_repeats, columns)) else None
    rows, distinct = sum(len(c.numbers) for c in columns), _distinct(columns)
    if all(
        re.match(r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b|\d\d? \w{3} \d{4}", cell)
        for c in columns
        for cell in c.cells(c.words[:9])
    ):
        return "a date"
    if all(len(column.categories[0]) == len(column.numbers) > 4 for column in columns):
        return "an id or a row number"
    return "free text" if distinct > min(MAX_CATEGORIES, max(10, rows / 2)) else None


def _never_repeats(column: Column) -> bool:
    """Whole numbers that all differ, although they lie so close that chance would repeat some."""
    numbers = column.numbers
    if len(numbers) < 8 or len(set(numbers[:8].tolist())) < 8 or _fractional(column):
        return False
    dense = np.ptp(numbers) < max(len(numbers), len(numbers) ** 2 / 14)
    return bool(dense and (numbers % 1 == 0).all() and len(np.unique(numbers)) == len(numbers))


def _codes(column: Column) -> Array:
    """Equal numbers for equal cells, and -1 for blank ones."""
    values, codes = column.categories
    seen: dict[object, int] = {None: -1}
    folded = (fold(value) if isinstance(value, str) else value for value in values)
    return np.array([seen.setdefault(value, len(seen)) for value in folded])[codes]


def _classes(table: Table, label: str) -> Array | None:
    """Pairs of rows that share a class, as two rows of row numbers."""
    if label not in table.columns:
        return None
    codes = _codes(table.columns[label])
    order = np.argsort(codes, kind="stable")
    alike = (codes[order[1:]] == codes[order[:-1]]) & (codes[order[1:]] >= 0)
    return np.random.default_rng(0).permutation(np.c_[order[1:], order[:-1]][alike]).T


def _determined(column: Column | None, pairs: Array | None) -> bool:
    """Whether the class alone decides the column's value, which is not the same throughout."""
    if column is None or pairs is None or pairs.shape[1] < 10:
        return False
    values = _codes(column) if len(column.words) else column.numbers
    for some in pairs[:, :40], pairs:
        if (values[some[0]] != values[some[1]]).any():
            return False
    return bool(np.sum(np.unique(values[pairs[0]], return_counts=True)[1] >= 4) > 1)


def _follows(tables: Tables, key: str, label: str) -> bool:
    return any(_determined(table.columns.get(key), _classes(table, label)) for table in tables)
