"""The answers so far, to correct or clear; and those that fit no row."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from dalab.errors import count_of
from dalab.projects.answers import OTHER_LABEL, Answers, Entry, entries_for
from dalab.reports.tables import to_csv
from dalab.runs.run import Run
from dalab.runs.sheet import sheet_of
from dalab.ui import answering, projects, state, widgets
from dalab.ui.picker import current_run
from dalab.ui.text import literal

PAGE = 8


def answers_csv(run: Run) -> bytes:
    return to_csv(sheet_of(run, list(run.answers)))


def popover(run: Run, answers: Answers) -> None:
    listed = [p for p, e in reversed(answers.entries.items()) if e.answer is not None or e.skipped]
    place = st.popover(
        f"Your answers ({len(run.answers):,})", key="answer-list", on_change="rerun", size="small"
    )
    if not place.open:
        return
    with place, st.container(key="above-answers", gap="xsmall"):
        if not listed:
            st.caption("None yet.")
            return
        pages = math.ceil(len(listed) / PAGE)
        start = PAGE * (st.pagination(pages, key=f"answer-page-{pages}") - 1) if pages > 1 else 0
        shown = listed[start : start + PAGE]
        for position, entry in zip(shown, entries_for(run, dict.fromkeys(shown)), strict=True):
            _row(run, position, entry)
        with st.container(horizontal=True):
            widgets.download("answers.csv", lambda: answers_csv(run), "answers", size="small")
            clear = partial(_clear_all, state.one("data"))
            widgets.button(
                "Clear all", "clear-all", clear, help="Undo brings them back.", size="small"
            )


def _row(run: Run, position: int, entry: Entry) -> None:
    """`entry` says nothing yet about its row."""
    name, (domain, row) = state.one("data"), run.target_row(position)
    key, title = f"{name}-{entry.table}-{entry.row}", f"{domain.id_title} {domain.row_ids[row]}"
    title += f" of {domain.name}" if run.targets[1:] else ""
    classes = {c: run.data.class_name(c) for c in (*run.classes, *run.answers.values())}

    def correct(label: Any) -> None:
        answering.give(name, [replace(entry, answer=label)])

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width=400):
        st.markdown(literal(title), width="stretch")
        options: Any = {"placeholder": "Skipped", "label_visibility": "collapsed", "width": 150}
        label, given = literal(f"{run.kind.noun.title()} of {title}"), run.answers.get(position)
        if run.classes:
            widgets.select(f"correct-{key}", label, classes, given, correct, **options)
        else:
            bound = widgets.bind(f"correct-{key}", given, correct)
            step = 10.0 ** (math.floor(math.log10(abs(given or 1))) - 1)
            st.number_input(label, value=given, step=step, format="%.12g", **bound, **options)
        widgets.button("Clear", f"clear-{key}", partial(correct, None), size="small")


def _clear_all(name: str) -> None:
    if state.one("data") == name:
        run = current_run()
        answers = projects.answers_of(run)
        answering.give(name, entries_for(run, dict.fromkeys([*answers.given, *answers.skipped])))


def show_set_aside(run: Run, answers: Answers) -> None:
    name = state.one("data")
    if answers.corrected:
        kept = count_of(answers.corrected, "answer")
        st.caption(f":material/info: {kept} kept, although a cell of the row has changed since.")
    for cause, entries in answers.set_aside.items():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            why = "rows that are not in these files, or have other values now"
            why = literal(f"the label column {entries[0].label!r}") if cause == OTHER_LABEL else why
            st.markdown(
                f":orange[Set aside and not used: {count_of(len(entries), 'answer')} for {why}.]"
            )
            with st.popover("Options", size="small"):
                st.write("They count again if what they were given for comes back.")
                if cause != OTHER_LABEL and (same := answers.by_id(run)):
                    id_title = literal(run.data[run.targets[0]].id_title)
                    st.write(f"If each {id_title} is still the same sample, with corrected values:")
                    moved = entries_for(run, {p: entry.answer for p, entry in same.items()})
                    use = partial(answering.give, name, [*_cleared(same.values()), *moved])
                    widgets.button(f"Use {len(same):,} by {id_title}", f"by-id-{name}", use)
                discard = partial(answering.give, name, _cleared(entries))
                widgets.button("Discard them", f"discard-{name}-{cause}", discard)
                st.caption("Undo, in Explore's Answer panel, takes this back.")


def _cleared(entries: Iterable[Entry]) -> list[Entry]:
    return [replace(entry, answer=None) for entry in entries]
