"""A user's tables as a data set.

Which columns copy the label, and which cells are classes, is for the sources alone to tell. And a
column that is empty on one side of a task cannot serve it. So each task may see the tables another
way, though nearly all see them alike.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse

import numpy as np

from dalab.data.dataset import Dataset, Domain, usual_task
from dalab.data.features import encoded, imputed
from dalab.data.matrices import Array
from dalab.data.reading import Reading
from dalab.data.tables import leakage, names
from dalab.data.tables.columns import find_column, titles
from dalab.data.tables.domains import DomainRows, domain_rows
from dalab.data.tables.encoder import Encoder
from dalab.data.tables.labels import Classes, Labels
from dalab.data.tables.layout import lined_up
from dalab.data.tables.mismatch import mismatches
from dalab.data.tables.roles import A_COPY, Roles, assign
from dalab.data.tables.spelling import is_missing_marker
from dalab.data.tables.table import Table
from dalab.errors import InputError, listed, report


def build(tables: Sequence[Table], reading: Reading, origin: Sequence[str]) -> Dataset:
    """`origin` is what `load` takes to read the same again."""
    try:
        tables, roles = assign(lined_up(tables, reading), reading)
    except InputError as error:
        notes = [note for table in tables for note in table.notes if len(tables) == 1]
        report([*(fault for table in tables for fault in table.faults), str(error), *notes])
    parts, notes = domain_rows(tables, roles.domain)
    notes = [note for table in tables for note in table.notes] + notes
    if len(parts) < 2:
        one = f"The data holds one domain, {parts[0].name}. A source and a target are needed."
        report([*tables[0].faults, one, *notes])
    labels = _labels(tables, parts, roles.label)
    if reading.label_column is None and not names.is_label(roles.label):
        notes.append(f"Column {labels.title!r} was taken to be the label.")
    shares = {part.name: 0.0 for part in parts} | labels.labelled_fractions()
    sources, targets = usual_task(shares)
    about = Dataset(
        " ".join(origin) or "DataFrames",
        "Your data",
        {},
        notes=tuple(notes),
        usual=(tuple(sources), tuple(targets)),
        origin=tuple(origin),
        files=tuple(dict.fromkeys(path for table in tables for path in table.paths)),
        reading=reading,
    )
    kept = {find_column(tables, name) for name in reading.keep_columns}
    suspects = _suspects(tables, parts, labels, [key for key in roles.features if key not in kept])
    views = Views(about, list(tables), parts, roles, kept, labels, suspects)
    data = views(sources, targets)
    if len(data.classes) < 2:
        held = f"a single class, {data.classes[0]!r}" if data.classes else "no labels"
        raise InputError(f"Column {labels.title!r} holds {held}. At least two classes are needed.")
    return data


def _labels(tables: Sequence[Table], parts: Sequence[DomainRows], key: str) -> Labels:
    cells, counts = {}, {}
    for part in parts:
        if column := tables[part.table].columns.get(key):
            cells[part.name] = column.distinct[0], column.distinct[1][part.rows]
            counts[part.name] = column.counts(part.rows)
    return Labels(titles(tables)[key], cells, counts)


def _class_numbers(labels: Labels, domain: str, found: dict[str, object]) -> Array:
    """A number for each row's class, or -1."""
    cells, codes = labels.cells[domain]
    numbers: dict[object, int] = {None: -1}
    return np.array([numbers.setdefault(found.get(cell), len(numbers)) for cell in cells])[codes]


def _suspects(
    tables: Sequence[Table], parts: Sequence[DomainRows], labels: Labels, keys: list[str]
) -> list[str]:
    """The columns that some choice of sources could show to be copies of the label."""
    found: set[str] = set()
    for i, table in enumerate(tables):
        tried = []
        for part in (part for part in parts if part.table == i and part.name in labels.counts):
            cells = {cell for cell in labels.counts[part.name] if cell}
            for classes in {frozenset(cells), frozenset(filterfalse(is_missing_marker, cells))}:
                tried.append(
                    (part.rows, _class_numbers(labels, part.name, {c: c for c in classes}))
                )
        found |= leakage.suspects(table, keys, tried) if tried else set()
    return [key for key in keys if key in found]


@dataclass(eq=False)
class Views:
    """The data set as each task sees it."""

    about: Dataset  # all but its domains
    tables: list[Table]
    parts: list[DomainRows]
    roles: Roles
    kept: set[str]
    labels: Labels
    suspects: list[str]
    _chosen: dict[object, Dataset] = field(default_factory=dict)
    _made: list[tuple[object, Dataset]] = field(default_factory=list)
    _features: dict[object, tuple[Encoder, list[Domain], list[str]]] = field(default_factory=dict)

    def __call__(self, sources: Collection[str], targets: Collection[str]) -> Dataset:
        if (key := (frozenset(sources), frozenset(targets))) not in self._chosen:
            classes, notes = self.labels.classes(sources)
            left_out = {k: A_COPY for k in self.suspects if self._is_copy(k, sources, classes)}
            left_out |= self._empty_columns(sources, targets)
            decided = left_out, repr(classes), notes
            data = next((data for made, data in self._made if made == decided), None)
            if data is None:
                data = self._dataset(left_out, classes, notes)
                self._made.append((decided, data))
            self._chosen[key] = data
        return self._chosen[key]

    @cached_property
    def _empty_in(self) -> dict[str, set[str]]:
        """For each feature column that is wholly empty in some domains, their names."""
        found: dict[str, set[str]] = {}
        for part in self.parts:
            columns = self.tables[part.table].columns
            for key in self.roles.features:
                if key in columns and columns[key].is_blank_in(part.rows):
                    found.setdefault(key, set()).add(part.name)
        return found

    def _empty_columns(self, sources: Collection[str], targets: Collection[str]) -> dict[str, str]:
        """Those that are empty in a target or in all sources, each with that reason."""
        found = {}
        for key, domains in self._empty_in.items():
            if empty := sorted(sources if domains.issuperset(sources) else domains & {*targets}):
                found[key] = f"empty in {listed(empty)}"
        return found

    def _is_copy(self, key: str, sources: Collection[str], classes: Classes) -> bool:
        sides = [
            (
                leakage.numeric_codes(column)[part.rows],
                _class_numbers(self.labels, part.name, classes[part.name]),
            )
            for part in self.parts
            if part.name in sources and part.name in classes
            if (column := self.tables[part.table].columns.get(key))
        ]
        return leakage.is_copy(sides)

    def _dataset(self, left_out: dict[str, str], classes: Classes, notes: list[str]) -> Dataset:
        if (key := tuple(left_out.items())) not in self._features:
            self._features[key] = self._encode(left_out)
        encoder, domains, column_notes = self._features[key]
        return replace(
            self.about,
            domains={d.name: replace(d, y=self.labels.of(d.name, classes)) for d in domains},
            notes=tuple(dict.fromkeys([*self.about.notes, *notes, *column_notes])),
            encoder=encoder,
            views=self,
            view=len(self._made),
        )

    def _encode(self, left_out: dict[str, str]) -> tuple[Encoder, list[Domain], list[str]]:
        tables = self.tables
        roles = replace(
            self.roles,
            features=[key for key in self.roles.features if key not in left_out],
            left_out=self.roles.left_out | left_out,
        )
        if not roles.features and {*left_out.values()} != {A_COPY}:
            why = [f"{titles(tables)[key]} is {reason}" for key, reason in left_out.items()]
            raise InputError(
                f"No column is left to serve as a feature{': ' * bool(why)}{listed(why)}."
            )
        if not roles.features:
            raise InputError(
                "The only features are copies of the label. Keep them to go on (keep_columns=)."
            )
        encoder = Encoder.of(tables, roles, self.kept)
        cells = [fault for table in tables for fault in (*table.faults, *encoder.faults(table))]
        report([*cells, *mismatches(tables, roles)])
        domains = []
        for i, table in enumerate(tables):
            whole = encoded(table, encoder, roles.ids)
            for part in (part for part in self.parts if part.table == i):
                rows = whole if len(part.rows) == len(table) else whole.take(part.rows)
                domains.append(replace(rows, name=part.name))
        return encoder, imputed(domains), _column_notes(tables, encoder, domains)


def _column_notes(tables: Sequence[Table], encoder: Encoder, domains: list[Domain]) -> list[str]:
    known, left_out, notes = titles(tables), encoder.roles.left_out, list(encoder.notes)
    for reason in dict.fromkeys(left_out.values()):
        columns = [known[key] for key, why in left_out.items() if why == reason]
        if reason != "as asked" and not tables[0].pictures:
            notes.append(f"Not used as a feature ({reason}): {listed(columns)}.")
    if twice := [title for title in encoder.titles.values() if title.endswith(" (2)")]:
        notes.append(f"Columns of one name were matched by their order: {listed(twice)}.")
    if missing := sum(int(domain.n_missing.sum()) for domain in domains):
        notes.append(f"Missing cells: {missing:,}. A missing number is its domain's mean.")
    return notes
