"""Which rows of which table make each domain."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dalab.data import limits
from dalab.data.matrices import Array
from dalab.data.tables.columns import Tables, columns_of
from dalab.data.tables.spelling import Vocabulary, fold, natural_order
from dalab.data.tables.table import Table
from dalab.errors import InputError, listed, report


@dataclass(frozen=True, eq=False)
class DomainRows:
    """One domain's rows in one table."""

    name: str
    table: int  # the table's index
    rows: Array


def domain_rows(tables: Tables, domain: str | None) -> tuple[list[DomainRows], list[str]]:
    """The domains, and notes on their names."""
    columns = columns_of(tables, domain or "")
    counts = [column.counts() for column in columns]
    names, notes = Vocabulary.of(counts), []
    if columns:
        limits.check(
            len(names.spelled), limits.MAX_DOMAINS, "domains", f"Column {columns[0].title!r}"
        )
        notes = names.notes(columns[0].title, (cell for each in counts for cell in each))
    parts: list[DomainRows] = []
    for i, table in enumerate(tables):
        if domain in table.columns:
            parts += [
                DomainRows(name, i, rows)
                for name, rows in split(table, domain or "", names).items()
            ]
        else:
            parts.append(DomainRows(table.name, i, np.arange(len(table))))
    return _with_unique_names(parts, tables), notes


def split(table: Table, key: str, names: Vocabulary) -> dict[str, Array]:
    """The rows of each name in a column, in natural order."""
    cells, codes = table.columns[key].distinct
    found = [names(cell) for cell in cells]
    if len(blank := np.flatnonzero(np.array([name is None for name in found])[codes])):
        others = (
            f" (also at {listed(table.lines[blank[1:]].tolist(), 5)})" if blank[1:].size else ""
        )
        report([*table.faults, f"{table.at(blank[0], key)}: the domain is missing{others}."])
    return {
        name: np.flatnonzero(np.array([each == name for each in found])[codes])
        for name in sorted({name for name in found if name is not None}, key=natural_order)
    }


def _with_unique_names(parts: Sequence[DomainRows], tables: Tables) -> list[DomainRows]:
    """Domains of one name from several files take their file's name as well."""
    files = Counter(name for name, _ in {(fold(part.name), part.table) for part in parts})
    renamed = [
        replace(p, name=f"{p.name} ({tables[p.table].file})") if files[fold(p.name)] > 1 else p
        for p in parts
    ]
    name, count = Counter(part.name for part in renamed).most_common(1)[0]
    if count > 1:
        raise InputError(f"Two domains are named {name}. Rename one of the files.")
    return renamed
