"""Which feature columns a task cannot use: copies of the label, and those empty on one side."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from dalab.data.matrices import Array
from dalab.data.tables import leakage
from dalab.data.tables.amounts import AsNumbers
from dalab.data.tables.columns import Tables
from dalab.data.tables.domains import DomainRows
from dalab.data.tables.labels import Classes, Labels
from dalab.data.tables.roles import A_COPY, Roles
from dalab.data.tables.spelling import is_missing_marker
from dalab.errors import listed


@dataclass(frozen=True, eq=False)
class ColumnFacts:
    """What is known of the feature columns in each domain, before a task is chosen."""

    # For each column that could copy the label for some choice of sources: its values, by domain.
    possible_copies: dict[str, dict[str, Array]]
    empty_in: dict[str, set[str]]  # for each column that is empty in some domains: their names
    removable: list[str]  # the columns that the user did not ask to keep

    @classmethod
    def of(
        cls, tables: Tables, parts: Sequence[DomainRows], labels: Labels, roles: Roles
    ) -> ColumnFacts:
        keys = [key for key in roles.features if key not in roles.kept]
        found = _possible_copies(tables, parts, labels, keys)
        facts = cls({key: {} for key in keys if key in found}, {}, keys)
        for part in parts:
            columns = tables[part.table].columns
            for key in filter(columns.__contains__, roles.features):
                if key in found:
                    values = leakage.numeric_codes(columns[key])
                    facts.possible_copies[key][part.name] = values[part.rows]
                if columns[key].is_blank_in(part.rows):
                    facts.empty_in.setdefault(key, set()).add(part.name)
        return facts

    def unusable(
        self,
        sources: Collection[str],
        targets: Collection[str],
        labels: Labels,
        classes: Classes | AsNumbers,
    ) -> dict[str, str]:
        """The columns to leave out of this task, each with the reason."""
        found = {}
        if isinstance(classes, AsNumbers):
            found = dict.fromkeys(labels.amounts.copies(sources, classes, self.removable), A_COPY)
        elif self.possible_copies:
            y = {name: labels.numbered(name, classes[name]) for name in sources if name in classes}
            for key, values in self.possible_copies.items():
                if leakage.is_copy([(values[name], y[name]) for name in y if name in values]):
                    found[key] = A_COPY
        for key, domains in self.empty_in.items():
            if empty := sorted(sources if domains.issuperset(sources) else domains & {*targets}):
                found[key] = f"empty in {listed(empty)}"
        return found


def _possible_copies(
    tables: Tables, parts: Sequence[DomainRows], labels: Labels, keys: list[str]
) -> set[str]:
    found: set[str] = set()
    for i, table in enumerate(tables):
        tried = []
        for part in (part for part in parts if part.table == i and part.name in labels.counts):
            # Whether a cell such as "unknown" is a class depends on the sources, so try both.
            cells = {cell for cell in labels.counts[part.name] if cell}
            for classes in {frozenset(cells), frozenset(filterfalse(is_missing_marker, cells))}:
                tried.append((part.rows, labels.numbered(part.name, {c: c for c in classes})))
        found |= leakage.possible_copies(table, keys, tried) if tried else set()
    return found
