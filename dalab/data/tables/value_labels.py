"""Value labels: the names that SPSS and Stata files give to a column's codes, as in 1 = "mild".

A column must be read in the same way in every file, as its labels or as its codes, even where some
files lack the labels, number them differently, or hold a code that has none.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from dalab.data.tables.columns import Tables, columns_of
from dalab.data.tables.numbers import parse_column
from dalab.data.tables.spelling import NUMBER, fold, is_missing_marker, key_of, tidy
from dalab.data.tables.table import Table
from dalab.errors import listed

LABELLED = 0.9  # with a smaller fraction of labelled cells, the codes are a scale or a measurement

ValueLabels = Mapping[str, str]  # by code


def value_labels_of(labels: Mapping[Any, str]) -> dict[str, str]:
    """From a file's own, whose codes may be numbers."""
    return {_code(tidy(str(code))): tidy(label) for code, label in labels.items()}


@dataclass(frozen=True)
class Coding:
    """How one column is read, as decided from some files."""

    labels: ValueLabels  # of all those files; the first that has a code names it
    cells: frozenset[str]  # the different cells of those files
    as_labels: bool

    @classmethod
    def of(cls, files: Sequence[tuple[Counter[str], ValueLabels]]) -> Coding:
        """From the counts of each file's stored cells, and its value labels."""
        labels = {code: name for _, own in reversed(files) for code, name in own.items()}
        cells = frozenset(cell for counts, _ in files for cell in counts)
        if not labels:
            return cls(labels, cells, False)
        names, labelled, unlabelled = {*map(fold, labels.values())}, Counter[str](), Counter[str]()
        numeric_names = all(map(NUMBER.fullmatch, names))
        for counts, own in files:
            has_names, known = not own and _are_labels(counts, labels), _completed(own, labels)
            for cell, count in counts.items():
                if has_names and (numeric_names or not NUMBER.fullmatch(cell)) and cell:
                    labelled[cell] += count
                elif _code(cell) in known:
                    labelled[known[_code(cell)]] += count
                elif not is_missing_marker(cell):
                    unlabelled[_code(cell)] += count
        mostly = labelled.total() >= LABELLED * (labelled.total() + unlabelled.total())
        renumbered = any(_is_renumbered(own, labels) for _, own in files)
        return cls(labels, cells, len(labelled) >= len(unlabelled) and (mostly or renumbered))

    def applied(self, cells: Sequence[str], own: ValueLabels) -> list[str]:
        """Any file's stored cells as they are to be read. `own` are its value labels."""
        if not self.labels:
            labels = own if own and _are_labels(self.cells, own) else {}
        elif not own and _are_labels(cells, self.labels):  # such as an export to CSV
            codes = {} if self.as_labels else {fold(n): code for code, n in self.labels.items()}
            return [codes.get(fold(cell), cell) for cell in cells]
        else:
            labels = _completed(own, self.labels) if self.as_labels else {}
        return [labels.get(_code(cell), cell) for cell in cells] if labels else list(cells)


def recoded(table: Table, tables: Tables, shared: Collection[str], label: str) -> Table:
    """The table with its `shared` columns read as `tables` decide together, and the others as it
    decides alone. The label column is left to `Labels`, because only the sources may decide it."""
    coded = {key for t in (table, *tables) for key, c in t.columns.items() if c.value_labels}
    columns, notes = {}, []
    for key in (key for key in table.columns if key in coded and key != label):
        column = table.columns[key]
        deciding = columns_of(tables if key in shared else [table], key)
        coding = Coding.of([((c.codes or c).counts(), c.value_labels or {}) for c in deciding])
        stored = column.codes or column
        cells, rows = stored.distinct
        read = coding.applied(cells, column.value_labels or {})
        if read == cells:
            columns[key] = replace(stored, title=column.title, value_labels=column.value_labels)
            continue
        parsed = parse_column(column.title, pa.array(read, pa.string()).take(rows))
        columns[key] = replace(parsed, value_labels=column.value_labels, codes=stored)
        bare = [c for c in {*cells} & {*read} if NUMBER.fullmatch(c)]
        if coding.as_labels and (bare := sorted({*bare} - {*coding.labels.values()})):
            notes.append(
                f"{table.file}, column {column.title!r}: no value label for {listed(bare)}."
            )
    if not columns:
        return table
    return replace(table, columns=table.columns | columns, original=table).noting(*notes)


def _code(cell: str) -> str:
    return key_of(cell) if NUMBER.fullmatch(cell) else cell


def _are_labels(cells: Collection[str], labels: ValueLabels) -> bool:
    """Whether the cells hold the labels, or other text, more than they hold the codes."""
    names, filled = {*map(fold, labels.values())}, [cell for cell in cells if cell]
    codes = [cell for cell in filled if _code(cell) in labels]
    text = [c for c in filled if not (NUMBER.fullmatch(c) or is_missing_marker(c) or c in labels)]
    return len({*text, *(cell for cell in filled if fold(cell) in names)}) >= max(1, len(codes))


def _is_renumbered(own: ValueLabels, labels: ValueLabels) -> bool:
    """Whether a file gives one of the `labels` to a code that has another one there."""
    names = {*map(fold, labels.values())}
    return any(fold(n) in names and fold(labels.get(c, "")) != fold(n) for c, n in own.items())


def _completed(own: ValueLabels, labels: ValueLabels) -> ValueLabels:
    """A file's value labels, and those of other files for the codes that it does not name."""
    return own if _is_renumbered(own, labels) else {**labels, **own}
