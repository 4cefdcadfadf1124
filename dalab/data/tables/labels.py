"""The label column as classes. The sources' cells alone decide what those are."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dalab.data import limits
from dalab.data.matrices import Array
from dalab.data.tables.columns import Tables, titles
from dalab.data.tables.domains import DomainRows
from dalab.data.tables.spelling import NUMBER, WHOLE, Vocabulary, as_number, is_missing_marker
from dalab.errors import InputError, listed

FEW = 20  # classes, which may be any numbers

Classes = dict[str, dict[str, Any]]  # for each domain, each cell's class or None


@dataclass(frozen=True)
class Labels:
    title: str
    cells: Mapping[str, tuple[list[str], Array]]  # by domain: the different cells, and each row's
    counts: Mapping[str, Counter[str]]

    @classmethod
    def of(cls, tables: Tables, parts: Sequence[DomainRows], key: str) -> "Labels":
        cells, counts = {}, {}
        for part in parts:
            if column := tables[part.table].columns.get(key):
                cells[part.name] = column.distinct[0], column.distinct[1][part.rows]
                counts[part.name] = column.counts(part.rows)
        return cls(titles(tables)[key], cells, counts)

    def labelled_fractions(self) -> dict[str, float]:
        """Before the sources are known: the share of each domain's rows that seem labelled."""
        files = Counter(cell for counts in self.counts.values() for cell in counts)
        several = [
            counts
            for counts in self.counts.values()
            if len(counts) > 1 and not all(map(is_missing_marker, counts))
        ]
        discrete = [counts for counts in several if not _is_continuous(counts)]
        names = Vocabulary.of(discrete or several)
        shares = {}
        for domain, counts in self.counts.items():
            known = [
                c
                for c in counts
                if not is_missing_marker(c) or (names(c) and files[c] >= len(several))
            ]
            if (several and _is_placeholder(counts, names)) or (
                discrete and _is_continuous(counts)
            ):
                known = []
            shares[domain] = sum(counts[cell] for cell in known) / counts.total()
        return shares

    def classes(self, sources: Collection[str]) -> tuple[Classes, list[str]]:
        """With notes on what was merged, and what was taken as no label."""
        own = [counts for domain, counts in self.counts.items() if domain in sources]
        names, where = Vocabulary.of(own), f"Column {self.title!r}"
        if _is_continuous(sum(own, Counter[str]())):
            raise InputError(
                f"{where} has {len(names.spelled):,} different values, so it looks continuous. "
                "dalab predicts classes: group the values, or name another column (label_column=)."
            )
        limits.check(len(names.spelled), limits.MAX_CLASSES, "classes", where)
        convert = _number_type(list(names))
        classes: Classes = {}
        notes = []
        for domain, counts in self.counts.items():
            found = {cell: names(cell) for cell in counts}
            if domain not in sources and own and any(found.values()):
                if _is_placeholder(counts, names):
                    notes.append(f"{domain} is unlabelled: every label is {next(iter(counts))!r}.")
                    found = dict.fromkeys(counts)
                elif _is_continuous(counts) and len({*found.values()} - {*names}) > FEW:
                    notes.append(f"{domain} is unlabelled: its labels do not look like classes.")
                    found = dict.fromkeys(counts)
            classes[domain] = {
                cell: convert(as_number(name))
                if convert and name and _is_like(name, convert)
                else name
                for cell, name in found.items()
            }
        cells = {
            cell for found in classes.values() for cell, name in found.items() if name is not None
        }
        notes += names.notes(self.title, cells)
        if marks := [repr(name) for name in names if is_missing_marker(name)]:
            notes.append(f"{where}: {listed(marks)} was taken as a class, not as a missing label.")
        return classes, notes

    def numbered(self, domain: str, classes: Mapping[str, Any]) -> Array:
        """A number for each row's class, or -1, given each cell's class."""
        cells, codes = self.cells[domain]
        numbers: dict[object, int] = {None: -1}
        return np.array([numbers.setdefault(classes.get(c), len(numbers)) for c in cells])[codes]

    def y(self, domain: str, classes: Classes) -> Array | None:
        found = classes.get(domain, {})
        if all(value is None for value in found.values()):
            return None
        cells, codes = self.cells[domain]
        plain = all(isinstance(value, int | float) for value in found.values())
        return np.array([found.get(cell, 0) for cell in cells], None if plain else object)[codes]


def _is_placeholder(counts: Counter[str], names: Vocabulary) -> bool:
    """Whether all rows hold one cell, which is a mark or else no known class."""
    cell = next(iter(counts))
    return len(counts) == 1 and (
        names.key(cell) not in names.spelled
        or (is_missing_marker(cell) and len(cell) > 2 and counts[cell] > 1)
    )


def _is_continuous(counts: Counter[str]) -> bool:
    rows = sum(count for cell, count in counts.items() if not is_missing_marker(cell))
    fractional = any(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell) for cell in counts)
    return len(counts) > FEW and len(counts) > rows / (4 if fractional else 2)


def _number_type(names: list[str]) -> type | None:
    """Classes are numbers only where that changes nothing about how they are written."""
    if all(NUMBER.fullmatch(name) and name == repr(float(as_number(name))) for name in names):
        return float
    return int if all(_is_like(name, int) for name in names) else None


def _is_like(name: str, kind: type) -> bool:
    if kind is float:
        return bool(NUMBER.fullmatch(name))
    return bool(WHOLE.fullmatch(name)) and abs(as_number(name)) < 2**53 and as_number(name) % 1 == 0
