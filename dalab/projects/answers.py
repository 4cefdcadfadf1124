"""A project's answers: a log of what was said about rows, and what it comes to for one run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import xxhash

from dalab.active.locating import Located, Mention, Row, locate
from dalab.runs.run import Run
from dalab.runs.saved import mentions
from dalab.runtime.cache import remember

OTHER_LABEL, OTHER_ROWS = "another label column", "rows that these files lack"


@dataclass(frozen=True)
class Entry:
    """What was said about one row. It overrules the earlier entries for that row."""

    table: str  # with `row`, the row's identity: see `Domain.table_digest`
    row: int
    mention: Mention  # finds the row again, should its table change
    label: str | None  # the key of the label column, if that is known
    answer: Any = None  # None takes an answer back
    skipped: bool = False
    step: int = 0  # the entries of one action share it, and are undone together

    @property
    def subject(self) -> tuple[object, ...]:
        return self.table, self.row, self.label


def entries_for(run: Run, answers: Mapping[int, Any]) -> list[Entry]:
    """From answers by position among the run's target rows."""
    rows = map(run.target_row, answers)
    return [
        Entry(d.table_digest, int(d.table_rows[row]), mention, run.data.label_column, answer)
        for (d, row), mention, answer in zip(
            rows, mentions(run, answers), answers.values(), strict=True
        )
    ]


def from_link(run: Run, texts: Sequence[str]) -> dict[int, str]:
    """The answers in a link of dalab 0.2, each as its target's tag, its row and its class."""
    spans, found = {}, {}
    for name in run.targets:
        domain = run.data[name]
        rows = run.data.id if domain.table is None else domain.row_ids.tolist()
        tag = xxhash.xxh32_hexdigest(repr((name, len(domain), rows)).encode())[:5]
        spans[tag] = run.target_span(name)
    for text in texts:
        tag, row, label, *_ = [*text.split(".", 2), "", ""]
        if (
            label
            and tag in spans
            and row.isdecimal()
            and len(row) < 9
            and int(row) < len(spans[tag])
        ):
            found[spans[tag][int(row)]] = label
    return found


@dataclass(frozen=True)
class Answers:
    """The log as it bears on one run."""

    entries: dict[int, Entry]  # the last for each target row, by position, the oldest first
    set_aside: dict[str, list[Entry]]  # the answers that fit no row, by the cause
    corrected: int  # how many are for rows in which a cell has changed since
    named: list[Any]  # every class that the log has held, in order
    last_step: int | None  # the last that touched the run's targets, or discarded answers

    @classmethod
    def of(cls, log: Sequence[Entry], run: Run) -> Answers:
        fitting = [entry for entry in log if entry.label in (None, run.data.label_column)]
        rows, corrected = _rows(fitting, run)
        entries: dict[int, Entry] = {}
        for entry in fitting:
            if (row := rows[entry.subject]) and (position := run.position_of(*row)) is not None:
                entries.pop(position, None)
                entries[position] = entry
        set_aside: dict[str, list[Entry]] = {}
        for entry in (last := {entry.subject: entry for entry in log}.values()):
            if entry.answer is not None and not rows.get(entry.subject):
                cause = OTHER_ROWS if entry.subject in rows else OTHER_LABEL
                set_aside.setdefault(cause, []).append(entry)
        changed = sum(e.subject in corrected and e.answer is not None for e in entries.values())
        named = list(dict.fromkeys(entry.answer for entry in fitting))
        discarded = [
            e for e in last if not (e.answer is not None or e.skipped or rows.get(e.subject))
        ]
        last_step = max((entry.step for entry in (*entries.values(), *discarded)), default=None)
        return cls(entries, set_aside, changed, named, last_step)

    @property
    def given(self) -> dict[int, Any]:
        return {p: entry.answer for p, entry in self.entries.items() if entry.answer is not None}

    @property
    def classes(self) -> list[Any]:
        """Those of the answers, in the order in which they were first given."""
        given = {*self.given.values()}
        return [label for label in self.named if label in given]

    @property
    def skipped(self) -> list[int]:
        return [position for position, entry in self.entries.items() if entry.skipped]

    def by_id(self, run: Run) -> dict[int, Entry]:
        """The answers that were set aside although an unanswered target row has their id."""
        aside, given = self.set_aside.get(OTHER_ROWS, []), self.given
        ids = [replace(entry.mention, values={}) for entry in aside]
        found = zip(locate(run.data, ids, run.targets), aside, strict=True)
        placed = {run.position_of(*each.row): entry for each, entry in found if each.row}
        return {p: entry for p, entry in placed.items() if p is not None and p not in given}


def _rows(log: Sequence[Entry], run: Run) -> tuple[dict[object, Row | None], set[object]]:
    """Each subject's row, and the subjects whose row was corrected."""
    data, rows, corrected = run.data, dict[object, Row | None](), set[object]()
    tables = tuple((name, data[name].table_digest, data[name].id_title) for name in data)
    subjects = sorted({entry.subject: entry for entry in log}.values(), key=lambda e: e.table)
    for table, group in groupby(subjects, lambda entry: entry.table):
        entries = list(group)
        if names := [name for name, digest, _ in tables if digest == table]:
            rows |= {entry.subject: _same_row(entry, names, run) for entry in entries}
            continue
        sought = [entry.mention for entry in entries]
        key = "located", tables, data.reading, run.targets, repr(sought)
        located = remember(key, partial(_relocated, sought, run))
        for entry, found in zip(entries, located, strict=True):
            rows[entry.subject] = found.row
            corrected |= {entry.subject} if found.by == "correction" else set()
    return rows, corrected


def _relocated(sought: list[Mention], run: Run) -> list[Located]:
    """In the domain that they name or, as that name may have gone to a new file, in a target."""
    others = [name for name in run.targets if {name} != {mention.domain for mention in sought}]
    others = others if all(mention.values for mention in sought) else []
    for named in sought, *([replace(m, domain=name) for m in sought] for name in others):
        located = locate(run.data, named, run.targets)
        if any(each.row for each in located):
            return located
    return [Located(None)] * len(sought)


def _same_row(entry: Entry, names: list[str], run: Run) -> Row | None:
    """`names` are the domains that its table makes now. Two files may hold the same table."""
    for name in sorted(names, key=lambda name: name != entry.mention.domain):
        table_rows = run.data[name].table_rows
        row = int(np.searchsorted(table_rows, entry.row))
        if row < len(table_rows) and table_rows[row] == entry.row:
            return name, row
    return None
