"""The label column as classes or as numbers. The sources' cells alone decide what those are."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from dalab.data import limits
from dalab.data.kinds import CLASSES, KINDS, NUMBERS, LabelKind
from dalab.data.matrices import Array
from dalab.data.tables.amounts import FEW, Amounts, AsNumbers
from dalab.data.tables.columns import Tables, titles
from dalab.data.tables.domains import DomainRows
from dalab.data.tables.roles import Roles
from dalab.data.tables.spelling import NUMBER, WHOLE, Vocabulary, as_number, is_missing_marker
from dalab.data.tables.value_labels import Coding, ValueLabels
from dalab.errors import InputError, listed

Classes = dict[str, dict[str, Any]]  # for each domain, each cell's class or None


@dataclass(frozen=True)
class Labels:
    """The label column's cells as they are stored, for each domain that has the column."""

    title: str
    cells: Mapping[str, tuple[list[str], Array]]  # the different cells, and each row's index
    counts: Mapping[str, Counter[str]]
    value_labels: Mapping[str, ValueLabels]
    amounts: Amounts
    asked: LabelKind | None

    @classmethod
    def of(
        cls, tables: Tables, parts: Sequence[DomainRows], roles: Roles, kind: str | None
    ) -> Labels:
        cells, counts, value_labels = {}, {}, {}
        parts = [part for part in parts if roles.label in tables[part.table].columns]
        for part in parts:
            column = tables[part.table].columns[roles.label]
            stored = column.codes or column
            cells[part.name] = stored.distinct[0], stored.distinct[1][part.rows]
            counts[part.name] = stored.counts(part.rows)
            value_labels[part.name] = column.value_labels or {}
        amounts, title = (
            Amounts(tables, parts, roles.label, roles.features),
            titles(tables)[roles.label],
        )
        return cls(title, cells, counts, value_labels, amounts, KINDS.get(kind or ""))

    def kind(self, sources: Collection[str]) -> LabelKind:
        return self.asked or (NUMBERS if self.amounts.are_numbers(sources) else CLASSES)

    def _read(self, deciding: Collection[str]) -> tuple[Classes, dict[str, Counter[str]]]:
        """By domain: each stored cell's text, with value labels as the `deciding` domains have
        them; and the counts of those texts."""
        coding = Coding.of(
            [(c, self.value_labels[d]) for d, c in self.counts.items() if d in deciding]
        )
        texts, counts = {}, {domain: Counter[str]() for domain in self.counts}
        for domain, stored in self.counts.items():
            read = coding.applied([*stored], self.value_labels[domain])
            texts[domain] = dict(zip(stored, read, strict=True))
            for cell, text in texts[domain].items():
                counts[domain][text] += stored[cell]
        return texts, counts

    def labelled_fractions(self) -> dict[str, float]:
        """The fraction of each domain's rows that seem labelled, before the sources are known."""
        if self.asked is NUMBERS or (not self.asked and self.amounts.seem_continuous()):
            return self.amounts.labelled_fractions()
        by_domain = self._read(self.counts)[1]
        occurrences = Counter(cell for counts in by_domain.values() for cell in counts)
        varied = [
            counts
            for counts in by_domain.values()
            if len(counts) > 1 and not all(map(is_missing_marker, counts))
        ]
        discrete = [counts for counts in varied if not _is_continuous(counts)]
        names = Vocabulary.of(discrete or varied)
        fractions = {}
        for domain, counts in by_domain.items():
            known = [
                cell
                for cell in counts
                if not is_missing_marker(cell) or (names(cell) and occurrences[cell] >= len(varied))
            ]
            if (varied and _is_placeholder(counts, names)) or (discrete and _is_continuous(counts)):
                known = []
            fractions[domain] = sum(counts[cell] for cell in known) / counts.total()
        return fractions

    def classes(self, sources: Collection[str]) -> tuple[Classes | AsNumbers, list[str]]:
        """Each cell's class, or how the numbers are read. With it, notes on merged spellings and on
        what was taken as no label."""
        if self.kind(sources) is NUMBERS:
            return self.amounts.read(sources)
        texts, by_domain = self._read(sources)
        own = [counts for domain, counts in by_domain.items() if domain in sources]
        names, where = Vocabulary.of(own), f"Column {self.title!r}"
        if _is_continuous(sum(own, Counter[str]())):
            raise InputError(
                f"{where} has {len(names.spelled):,} different values, too many for classes. "
                "Read it as a number (label_kind=), or name another column (label_column=)."
            )
        limits.check(len(names.spelled), limits.MAX_CLASSES, "classes", where)
        convert = _number_type(list(names))
        classes: Classes = {}
        notes, used = [], set[str]()
        for domain, counts in by_domain.items():
            found: dict[str, Any] = {text: names(text) for text in counts}
            if domain not in sources and own and any(found.values()):
                if _is_placeholder(counts, names):
                    notes.append(f"{domain} is unlabelled: every label is {next(iter(counts))!r}.")
                    found = dict.fromkeys(counts)
                elif _is_continuous(counts) and len({*found.values()} - {*names}) > FEW:
                    notes.append(f"{domain} is unlabelled: its labels do not look like classes.")
                    found = dict.fromkeys(counts)
            used |= {text for text, name in found.items() if name is not None}
            for text, name in found.items():
                if convert and name and _is_like(name, convert):
                    found[text] = convert(as_number(name))
            classes[domain] = {cell: found[text] for cell, text in texts[domain].items()}
        if convert and not self.asked and (len(names.spelled) > FEW or convert is float):
            notes.append(
                f"{where} is read as {len(names.spelled)} classes. If it is an amount, set its "
                "label kind to number."
            )
        notes += names.notes(self.title, used)
        if markers := [repr(name) for name in names if is_missing_marker(name)]:
            notes.append(
                f"{where}: {listed(markers)} was taken as a class, not as a missing label."
            )
        return classes, notes

    def numbered(self, domain: str, classes: Mapping[str, Any]) -> Array:
        """A number for each row's class, or -1, given each cell's class."""
        cells, codes = self.cells[domain]
        numbers: dict[object, int] = {None: -1}
        return np.array([numbers.setdefault(classes.get(c), len(numbers)) for c in cells])[codes]

    def y(self, domain: str, classes: Classes | AsNumbers) -> Array | None:
        if isinstance(classes, AsNumbers):
            return self.amounts.y(domain, classes)
        found = classes.get(domain, {})
        if all(value is None for value in found.values()):
            return None
        cells, codes = self.cells[domain]
        plain = all(isinstance(value, int | float) for value in found.values())
        return np.array([found.get(cell, 0) for cell in cells], None if plain else object)[codes]


def _is_placeholder(counts: Counter[str], names: Vocabulary) -> bool:
    """Whether all rows hold one cell, which is a missing-value marker or no known class."""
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
