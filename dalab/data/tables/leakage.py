"""Label leakage: columns that are a function of the label. Only sources' labels are consulted."""

from collections.abc import Sequence

import numpy as np

from dalab.data.matrices import Array
from dalab.data.tables.cells import Column, SparseValues
from dalab.data.tables.spelling import Vocabulary
from dalab.data.tables.table import Table

PAIRS = 40  # pairs of rows of one class: nearly every column differs within one, which is quick
MIN_REPEATS = 10  # a copy needs this many rows that repeat their class's value
MIN_ROWS = 5  # and two values that each occur in this many rows


def numeric_codes(column: Column) -> Array:
    """Equal numbers for equal cells, and NaN for missing ones."""
    if not len(column.text_rows):
        return column.numbers
    cells, codes = column.distinct
    names, numbers = Vocabulary.of([column.counts()]), dict[str, int]()
    found = [
        np.nan if (n := names(cell)) is None else numbers.setdefault(n, len(numbers))
        for cell in cells
    ]
    return np.array(found, float)[codes]


def possible_copies(
    table: Table, keys: Sequence[str], parts: Sequence[tuple[Array, Array]]
) -> set[str]:
    """The columns that are constant within each class in any of the domains. Each domain is given
    as its rows and their class numbers, with -1 for no label."""
    columns = {key: table.columns[key] for key in keys if key in table.columns}
    coded = {key: numeric_codes(column) for key, column in columns.items() if len(column.text_rows)}
    found: set[str] = set()
    for rows, y in parts:
        order = np.argsort(y, kind="stable")
        alike = (y[order[1:]] == y[order[:-1]]) & (y[order[1:]] >= 0)
        pairs = np.c_[rows[order[1:]], rows[order[:-1]]][alike]
        if not len(pairs):
            continue
        pairs = pairs[:: max(1, len(pairs) // PAIRS)]
        classes = np.full(len(table), -1)
        classes[rows] = y
        sizes = np.bincount(y[y >= 0])
        for key, column in columns.items():
            if isinstance(column.stored, SparseValues) and not _fills_classes(
                column.stored, classes, sizes
            ):
                continue
            values = coded.get(key, column.numbers)
            first, second = values[pairs].T
            differs = (first < second).any() or (first > second).any()
            if not differs and any(
                _evidence(v, y) not in (None, (0, 0)) for v in _both_meanings_of_blank(values[rows])
            ):
                found.add(key)
    return found


def _fills_classes(column: SparseValues, classes: Array, sizes: Array) -> bool:
    """Whether a sparse column is nonzero in all rows of each class, or in none."""
    present = classes[column.rows[np.nan_to_num(column.values) != 0]]
    counts = np.bincount(present[present >= 0], minlength=len(sizes))
    whole = np.isnan(column.values).any() or (counts % sizes.clip(1) == 0).all()
    return bool(counts.any() and whole)


def is_copy(sources: Sequence[tuple[Array, Array]]) -> bool:
    """From a column's values and the class numbers in each source. No source may show two
    values for one class, and together they must show enough rows."""
    for readings in zip(*(_both_meanings_of_blank(values) for values, _ in sources), strict=True):
        found = [_evidence(values, y) for values, (_, y) in zip(readings, sources, strict=True)]
        if None not in found:
            repeats, rows = np.sum([each for each in found if each], 0)
            if repeats >= MIN_REPEATS and rows >= MIN_ROWS:
                return True
    return False


def _both_meanings_of_blank(values: Array) -> tuple[Array, Array]:
    """A blank may be a missing value, or the way in which the column writes one class."""
    return values, np.nan_to_num(values, nan=-np.inf)


def _evidence(values: Array, y: Array) -> tuple[int, int] | None:
    """None if a class has two values. Otherwise how many rows repeat their class's value, and how
    many have the second commonest value; both 0 where the column is constant."""
    known = (y >= 0) & ~np.isnan(values)
    values, y = values[known], y[known]
    of_class = np.zeros(y.max(initial=0) + 1)
    of_class[y] = values
    if (of_class[y] != values).any():
        return None
    counts = np.sort(np.unique(values, return_counts=True)[1])
    return (len(y) - len(np.unique(y)), int(counts[-2])) if len(counts) > 1 else (0, 0)
