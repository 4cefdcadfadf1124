"""A task's selection from tables that were encoded once.

Only the sources' labels may decide which columns copy the label and how the classes are spelled,
and a column that is empty on one side of a task is of no use to it. So two tasks on the same files
can have different columns, although they seldom do.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from dalab.data.domain import Domain
from dalab.data.features import Features, selected
from dalab.data.tables.amounts import AsNumbers
from dalab.data.tables.columns import Tables, titles
from dalab.data.tables.encoder import Encoder
from dalab.data.tables.labels import Classes, Labels
from dalab.data.tables.mismatch import mismatches
from dalab.data.tables.roles import A_COPY, AS_ASKED
from dalab.data.tables.usable import ColumnFacts
from dalab.data.text.choice import Texts
from dalab.data.text.column import Progress
from dalab.errors import InputError, listed, report


@dataclass(frozen=True, eq=False)
class Selection:
    """The data as one task has it."""

    encoder: Encoder
    domains: Mapping[str, Domain]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class EncodedTables:
    tables: Tables
    encoder: Encoder  # of all feature columns
    # The default task's columns, which it then uses without a copy; and the others, if any.
    blocks: list[Features]
    labels: Labels
    facts: ColumnFacts
    notes: list[str]  # those that hold for every task
    texts: Texts
    # Every `Run` asks for its selection, and tasks that select the same share their arrays.
    _by_task: dict[object, Selection] = field(default_factory=dict)
    _by_outcome: dict[object, Selection] = field(default_factory=dict)
    _by_columns: dict[object, list[Domain]] = field(default_factory=dict)

    def select(
        self, sources: Collection[str], targets: Collection[str], progress: Progress = lambda *_: 0
    ) -> Selection:
        if (task := (frozenset(sources), frozenset(targets))) not in self._by_task:
            classes, notes = self.labels.classes(sources)
            left_out = self.facts.unusable(sources, targets, self.labels, classes)
            if (outcome := repr((left_out, classes, notes))) not in self._by_outcome:
                self._by_outcome[outcome] = self._selection(left_out, classes, notes)
            self._by_task[task] = self._with_text(self._by_outcome[outcome], task, progress)
        return self._by_task[task]

    def _with_text(
        self, found: Selection, task: tuple[frozenset[str], frozenset[str]], progress: Progress
    ) -> Selection:
        if not self.texts.columns:
            return found
        kind = self.labels.kind(task[0])
        encoder, domains = self.texts.added(found.encoder, found.domains, task, kind, progress)
        if not encoder.titles and any(domains[name].labelled.any() for name in task[0]):
            _no_features(self.tables, encoder.roles.left_out)
        notes = [*found.notes, *self.texts.notes(encoder)]
        return Selection(encoder, domains, tuple(notes))

    def _selection(
        self, left_out: dict[str, str], classes: Classes | AsNumbers, notes: list[str]
    ) -> Selection:
        encoder = self.encoder.without(left_out)
        if (columns := frozenset(left_out)) not in self._by_columns:
            if encoder.titles != self.blocks[0].encoder.titles:  # those were checked on loading
                check_columns(self.tables, encoder, left_out)
            self._by_columns[columns] = selected(self.blocks, encoder)
        domains = self._by_columns[columns]
        notes = [*self.notes, *notes, *_column_notes(self.tables, encoder, domains)]
        labelled = {d.name: replace(d, y=self.labels.y(d.name, classes)) for d in domains}
        return Selection(encoder, labelled, tuple(dict.fromkeys(notes)))


def check_columns(tables: Tables, encoder: Encoder, left_out: dict[str, str]) -> None:
    """Raises unless every table has all of the encoder's columns, with cells that it can encode."""
    if not encoder.titles and not encoder.roles.texts:
        _no_features(tables, left_out)
    cells = [fault for table in tables for fault in (*table.faults, *encoder.faults(table))]
    report([*cells, *mismatches(tables, encoder.roles)])


def _no_features(tables: Tables, left_out: dict[str, str]) -> None:
    if {*left_out.values()} == {A_COPY}:
        raise InputError(
            "The only features are copies of the label. Keep them to go on (keep_columns=)."
        )
    known = titles(tables)
    why = listed([f"{known[key]} is {reason}" for key, reason in left_out.items()])
    raise InputError(f"No column is left to serve as a feature{': ' * bool(why)}{why}.")


def _column_notes(tables: Tables, encoder: Encoder, domains: list[Domain]) -> list[str]:
    known, roles = titles(tables), encoder.roles
    left_out = {key: why for key, why in roles.left_out.items() if key not in roles.texts}
    notes = [note for key in encoder.categories for note in encoder.notes[key]]
    for reason in dict.fromkeys(left_out.values()):
        columns = [known[key] for key, why in left_out.items() if why == reason]
        if reason != AS_ASKED and not tables[0].pictures:
            notes.append(f"Not used as a feature ({reason}): {listed(columns)}.")
    if twice := [title for title in encoder.titles.values() if title.endswith(" (2)")]:
        notes.append(f"Columns of one name were matched by their order: {listed(twice)}.")
    if missing := sum(int(domain.n_missing.sum()) for domain in domains):
        where = listed([domain.name for domain in domains if domain.n_missing.any()])
        notes.append(
            f"Missing cells: {missing:,}, in {where}. A missing number is its domain's mean."
        )
    return notes
