"""A user's tables as a data set: find the columns' roles, split the domains, and encode."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dalab.data.dataset import Dataset, usual_task
from dalab.data.features import Features
from dalab.data.reading import Reading
from dalab.data.selection import EncodedTables, check_columns
from dalab.data.tables import names
from dalab.data.tables.domains import domain_rows
from dalab.data.tables.encoder import Encoder
from dalab.data.tables.labels import Labels
from dalab.data.tables.layout import lined_up
from dalab.data.tables.roles import assign
from dalab.data.tables.table import Table
from dalab.data.tables.usable import ColumnFacts
from dalab.data.text.choice import Texts
from dalab.data.text.column import Progress, default_model
from dalab.errors import InputError, report


def build(
    tables: Sequence[Table],
    reading: Reading,
    origin: Sequence[str],
    progress: Progress = lambda *_: None,
) -> Dataset:
    """`origin` is what `load` takes to read the same files again."""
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
    labels = Labels.of(tables, parts, roles, reading.label_kind)
    if reading.label_column is None and not names.is_label(roles.label):
        notes.append(f"Column {labels.title!r} was taken to be the label.")
    sources, targets = usual_task({part.name: 0.0 for part in parts} | labels.labelled_fractions())

    facts, encoder = ColumnFacts.of(tables, parts, labels, roles), Encoder.of(tables, roles)
    left_out = facts.unusable(sources, targets, labels, labels.classes(sources)[0])
    used = encoder.without(left_out)
    check_columns(tables, used, left_out)
    blocks = [Features.of(tables, parts, used)]
    if left_out:
        # An infinite cell in these is reported only to a task that selects its column.
        with np.errstate(over="ignore", invalid="ignore"):
            others = encoder.without(dict.fromkeys(used.titles, "in the first block"))
            blocks.append(Features.of(tables, parts, others))
    if roles.texts and not reading.text_model:  # so that whatever repeats the run names it
        reading = replace(reading, text_model=default_model(tables, roles.texts))
    texts = Texts.of(tables, parts, roles.texts, reading.text_model or "")
    encoded = EncodedTables(tables, encoder, blocks, labels, facts, notes, texts)

    data = Dataset(
        " ".join(origin) or "DataFrames",
        "Your data",
        (selection := encoded.select(sources, targets, progress)).domains,
        notes=selection.notes,
        usual=(tuple(sources), tuple(targets)),
        origin=tuple(origin),
        files=tuple(dict.fromkeys(path for table in tables for path in table.paths)),
        reading=reading,
        encoded=encoded,
        selection=selection,
        label_kind=labels.kind(sources),
    )
    found = set().union(*(domain.classes for domain in data.domains.values()))
    if len(found) < 2:
        noun = data.label_kind.noun
        held = f"a single {noun}, {found.pop()!r}" if found else "no labels"
        raise InputError(f"Column {labels.title!r} holds {held}. At least two are needed.")
    return data
