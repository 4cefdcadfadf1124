"""The label column as numbers. The sources' cells alone decide whether it is read so."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from dalab.data.matrices import Array
from dalab.data.tables.cells import Column
from dalab.data.tables.columns import Tables, is_numeric
from dalab.data.tables.domains import DomainRows
from dalab.data.tables.leakage import numeric_codes
from dalab.data.tables.ordinal import are_amounts
from dalab.data.tables.spelling import is_missing_marker
from dalab.errors import InputError, listed

FEW = 20  # up to this many numbers are classes, if they repeat
MISSING_CODES = -1, -9, -99, -999, -9999, 999, 9999, 99999
JUDGED_COLUMNS, JUDGED_CELLS = 200, 2_000_000
COPY_ROWS, COPY_COLUMNS, COPY_CORRELATION = 30, 5000, 0.99999


@dataclass(frozen=True)
class AsNumbers:
    """How one task reads the column."""

    missing_codes: dict[str, tuple[float, ...]]  # by domain
    unlabelled: tuple[str, ...]  # targets whose cells are a placeholder, or are no numbers


@dataclass(frozen=True, eq=False)
class Amounts:
    tables: Tables
    parts: Sequence[DomainRows]  # the domains that have the column
    key: str
    features: Sequence[str]
    _judged: dict[frozenset[str], bool] = field(default_factory=dict)

    def _column(self, part: DomainRows) -> Column:
        return self.tables[part.table].columns[self.key]

    def _values(self, part: DomainRows) -> Array:
        """A label that is written as 11.2% is 11.2."""
        column = self._column(part)
        values = column.numbers[part.rows].astype(float)
        first = column.cells(part.rows[np.isfinite(values)][:1])
        return (100 * values).round(12) if any(c.strip().endswith("%") for c in first) else values

    def _of(self, names: Collection[str]) -> list[DomainRows]:
        return [part for part in self.parts if part.name in names]

    def are_numbers(self, sources: Collection[str]) -> bool:
        if (key := frozenset(sources)) not in self._judged:
            self._judged[key] = self._judge(self._of(sources))
        return self._judged[key]

    def _judge(self, parts: list[DomainRows]) -> bool:
        columns = [self._column(part) for part in parts]
        if not parts or not is_numeric(columns) or any(c.value_labels for c in columns):
            return False
        values = np.concatenate([*map(self._values, parts)])
        known = np.isfinite(values)
        distinct, rows = np.unique(values[known]), known.sum()
        fractional = bool((distinct % 1).any())
        if len(distinct) <= FEW:
            mostly_different = len(distinct) > max(2, 0.75 * rows)
            return bool(mostly_different and (fractional or np.ptp(distinct) > 2 * rows))
        if len(distinct) > rows / (4 if fractional else 2):
            return True
        step = max(1, len(self.features) // min(JUDGED_COLUMNS, max(1, JUDGED_CELLS // rows)))
        X = [self._feature(key, parts)[known] for key in self.features[::step]]
        return are_amounts(values[known], np.nan_to_num(np.reshape(X, (-1, rows)).T))

    def _feature(self, key: str, parts: list[DomainRows]) -> Array:
        columns = ((self.tables[part.table].columns.get(key), part.rows) for part in parts)
        return np.concatenate([
            numeric_codes(column)[rows] if column else np.zeros(len(rows))
            for column, rows in columns
        ])  # fmt: skip

    def seem_continuous(self) -> bool:
        """Before the sources are known: no domain has a few labels that repeat, and some domain
        has many."""
        if not is_numeric([self._column(part) for part in self.parts]):
            return False
        known = [values[np.isfinite(values)] for values in map(self._values, self.parts)]
        sizes = [(len(np.unique(values)), len(values)) for values in known]
        few = any(1 < distinct <= min(FEW, rows / 2) for distinct, rows in sizes)
        return not few and any(distinct > FEW for distinct, _ in sizes)

    def labelled_fractions(self) -> dict[str, float]:
        """A typing error among numbers counts as a label."""
        fractions = {}
        for part in self.parts:
            values = self._values(part)
            filled = ~np.isnan(values) | np.isin(part.rows, self._odd_rows(part))
            is_blank = _is_placeholder(values) or np.isnan(values).all()
            fractions[part.name] = 0 if is_blank else float(filled.mean())
        return fractions

    def read(self, sources: Collection[str]) -> tuple[AsNumbers, list[str]]:
        title = repr(self._column(self.parts[0]).title)
        notes, unlabelled = [f"Column {title} is predicted as a number."], []
        for part in self.parts:
            fault, values = self._fault(part), self._values(part)
            if fault and part.name in sources:
                raise InputError(
                    f"{fault}. Correct it, or read the labels as classes (label_kind=)."
                )
            if fault:
                notes.append(f"{fault}, so that row is not scored.")
            if part.name not in sources and _is_placeholder(values):
                notes.append(f"{part.name} is unlabelled: every label is {np.nanmax(values):g}.")
                unlabelled.append(part.name)
        own = np.concatenate([[], *map(self._values, self._of(sources))])
        codes = {
            part.name: _missing_codes(
                own if part.name in sources else np.r_[own, self._values(part)]
            )
            for part in self.parts
        }
        if found := sorted({code for each in codes.values() for code in each}):
            notes.append(f"Column {title}: {listed(found)} was taken as a missing label.")
        return AsNumbers(codes, tuple(unlabelled)), notes

    def _odd_rows(self, part: DomainRows) -> Array:
        """Those whose cell is neither a number nor missing."""
        column = self._column(part)
        odd = np.r_[column.text_rows, np.flatnonzero(np.isinf(column.numbers))]
        odd = odd[np.isin(odd, part.rows)]
        return odd[[not is_missing_marker(cell.strip()) for cell in column.cells(odd)]]

    def _fault(self, part: DomainRows) -> str:
        if not len(rows := self._odd_rows(part)[:1]):
            return ""
        cell = self._column(part).cells(rows)[0][:60]
        return f"{self.tables[part.table].at(rows[0], self.key)}: {cell!r} is no number"

    def y(self, domain: str, read: AsNumbers) -> Array | None:
        if domain in read.unlabelled or not (parts := self._of([domain])):
            return None
        values = self._values(parts[0])
        known = np.isfinite(values) & ~np.isin(values, read.missing_codes[domain])
        if known.all():
            return values
        return np.where(known, values.astype(object), np.array(None)) if known.any() else None

    def copies(self, sources: Collection[str], read: AsNumbers, keys: Sequence[str]) -> list[str]:
        """The columns that are the label in other units."""
        parts = self._of(sources)
        y = np.concatenate([[], *map(self._values, parts)])
        codes = [code for part in parts for code in read.missing_codes[part.name]]
        known, found = np.isfinite(y) & ~np.isin(y, codes), []
        for key in keys if known.sum() >= COPY_ROWS and len(keys) <= COPY_COLUMNS else ():
            x = self._feature(key, parts).astype(float)
            both = known & np.isfinite(x)
            if both.sum() >= COPY_ROWS:
                a, b = x[both] - x[both].mean(), y[both] - y[both].mean()
                if abs(a @ b) > COPY_CORRELATION * np.sqrt((a @ a) * (b @ b)):
                    found.append(key)
        return found


def _is_placeholder(values: Array) -> bool:
    return len(values) > 2 and bool((values == values[0]).all())


def _missing_codes(values: Array) -> tuple[float, ...]:
    """Those that lie far outside the other values, or are the only negative one and repeat."""
    found, values = [], values[np.isfinite(values)]
    for code in MISSING_CODES:
        count, rest = np.sum(values == code), values[values != code]
        if count and len(rest) > FEW:
            gap = max(rest.min() - code, code - rest.max())
            if gap > 2 * np.ptp(rest) or (code < 0 < rest.min() and count > 1):
                found.append(code)
    return tuple(found)
