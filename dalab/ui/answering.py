"""Taking answers, one at a time or from a sheet, and asking before one makes a class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from dalab.active.classes import Spelling
from dalab.errors import InputError, count_of, listed
from dalab.projects import snapshots
from dalab.projects.answers import Answers, Entry, entries_for
from dalab.projects.project import Project
from dalab.reports.tables import to_csv
from dalab.runs.questions import next_rows
from dalab.runs.result import Result
from dalab.runs.run import Run
from dalab.runs.sheet import read_sheet, sheet_of
from dalab.runtime.files import scratch_folder
from dalab.ui import projects, state, widgets
from dalab.ui.picker import current_run
from dalab.ui.text import literal

SHEET_ROWS, MOST_OFFERED = 20, 6


@dataclass(frozen=True)
class _Receipt:
    data: str  # the data set's name in the URL
    words: str
    waiting: Sequence[Entry] = ()  # answers that would make a new class


def give(name: str, entries: Sequence[Entry]) -> None:
    projects.record(name, entries)
    _settle_receipt()


def reply(name: str, entry: Entry) -> None:
    """To a question. A second press, as one that was meant for the next, changes nothing."""

    def add(project: Project) -> Project:
        last = next((e for e in reversed(project.answers) if e.subject == entry.subject), None)
        if last is None or (last.answer is None and not last.skipped):
            return project.with_entries([entry])
        if (last.answer, last.skipped) != (entry.answer, entry.skipped):
            words = f"A press was ignored, as {entry.mention.id} had just been answered or skipped."
            st.session_state.receipt = _Receipt(state.one("data"), words)
        return project

    _settle_receipt()
    projects.change_answers(name, add)


def undo(name: str, step: int) -> None:
    projects.change_answers(name, lambda project: project.without_step(step))
    st.session_state.pop("receipt", None)


def _settle_receipt() -> None:
    """It is shown until the next answer, or for as long as it has a question."""
    receipt = st.session_state.get("receipt")
    if receipt and not receipt.waiting:
        del st.session_state["receipt"]


def _run_of(name: str) -> Run:
    if state.one("data") not in (name, projects.tab().continued.get(name)):
        raise InputError("The data set was changed first, so that answer was not taken.")
    return current_run()


def give_typed(name: str, entry: Entry, text: str | None) -> None:
    run = _run_of(name)
    known = {*run.data.labelled_classes, *run.answers.values()}
    spelling = Spelling(run.data, run.answers.values())
    if (label := spelling(text)) in known or (spelling.amounts and label is not None):
        reply(name, replace(entry, answer=label))
    elif label is not None:
        st.session_state.receipt = _Receipt(state.one("data"), "", [replace(entry, answer=label)])


def _give_many(name: str, run: Run, answers: dict[int, Any]) -> None:
    run.with_answers(answers)  # within the limits
    if changes := {p: label for p, label in answers.items() if run.answers.get(p) != label}:
        give(name, entries_for(run, changes))


def _take_sheet(name: str, files: Sequence[Any]) -> None:
    run = _run_of(name)
    with scratch_folder() as folder:
        snapshots.write([(file.name, file.getvalue()) for file in files], Path(folder))
        receipt = read_sheet(run, next(Path(folder).iterdir()))
    run.with_answers(receipt.answers | receipt.new)
    _give_many(name, run, receipt.answers)
    waiting = entries_for(run, receipt.new)
    st.session_state.receipt = _Receipt(state.one("data"), receipt.words, waiting)


def _take_own_labels(name: str) -> None:
    run = _run_of(name)
    _give_many(name, run, dict(run.with_target_labels().answers))


def show_receipt() -> None:
    receipt = st.session_state.get("receipt")
    if not receipt or receipt.data != state.one("data"):
        return
    new = list(dict.fromkeys(entry.answer for entry in receipt.waiting))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="receipt"):
        words = literal(receipt.words)
        if new:
            rows = count_of(len(receipt.waiting), "answer")
            names = literal(listed([f"“{label}”" for label in new], 3))
            words += f" :orange[{rows} not taken yet: the data has no class {names}.]"
        st.markdown(words)
        for label in new[:MOST_OFFERED]:
            make = partial(_decide, [label], True)
            widgets.button(
                f"Make “{literal(label)}” a class", f"make-{label!r}", make, size="small"
            )
        if new:
            widgets.button("Leave out", "leave-out", partial(_decide, new, False), size="small")


def _decide(labels: list[Any], wanted: bool) -> None:
    if not (receipt := st.session_state.get("receipt")):
        return
    decided = [entry for entry in receipt.waiting if entry.answer in labels]
    if wanted:
        run = _run_of(receipt.data)
        run.with_answers(Answers.of(decided, run).given)  # within the limits
        projects.record(receipt.data, decided)
    rest = [entry for entry in receipt.waiting if entry.answer not in labels]
    st.session_state.receipt = _Receipt(state.one("data"), "", rest) if rest else None


def offer_sheets(result: Result, answers: Answers) -> None:
    run, name, skipped = result.run, state.one("data"), answers.skipped

    def questions() -> bytes:
        return to_csv(sheet_of(run, next_rows(result, SHEET_ROWS, skipped)))

    with st.popover("Many at once", size="small"), st.container(key="above-sheets"):
        widgets.download("ask.csv", questions, "ask", f"The next {SHEET_ROWS} as a sheet")
        widgets.uploader("answer-sheet", "A sheet that is filled in", partial(_take_sheet, name))
        if run.data.is_own and result.truth.known.any():
            learn = partial(_take_own_labels, name)
            widgets.button("Learn from the target's own labels", f"own-labels-{name}", learn)
