"""Explore's Answer panel: one question at a time, and what the answers are worth."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dalab.active.classes import MAX_ANSWERS
from dalab.core.arrays import Array
from dalab.core.neighbors import nearest
from dalab.data.tables.spelling import NUMBER
from dalab.data.values import values_of
from dalab.plots.answers import answer_curves
from dalab.plots.thumbnails import has_pictures, thumbnails
from dalab.projects.answers import Answers, Entry, entries_for
from dalab.reports.answers import bought
from dalab.reports.outlook import basis, likely, likely_score
from dalab.runs import inspection
from dalab.runs.classes import ClassResult
from dalab.runs.points import Points
from dalab.runs.questions import next_rows
from dalab.runs.result import Result
from dalab.runs.run import Run
from dalab.runtime.cache import remember
from dalab.studies.answering import answer_curve
from dalab.ui import answer_list, answering, projects, state, widgets
from dalab.ui.charts import chart
from dalab.ui.text import literal, reported

DIGITS, LETTERS = "1234567890", "QWETYUIOP"  # R is Streamlit's own
FITTING_COLUMNS = 7  # more may need scrolling
BUTTONS = 10  # with more classes, the likeliest have one
NEIGHBORS, COLUMNS, CURVE_HEIGHT = 3, 200, 205


def question(result: Result, answers: Answers) -> int | None:
    """The position of the row to ask about now."""
    skipped = tuple(sorted(answers.skipped))
    rows = remember((result.run.key, "question", skipped), lambda: next_rows(result, 1, skipped))
    return rows[0] if rows and len(result.run.answers) < MAX_ANSWERS else None


def rings(result: Result, points: Points, asking: bool) -> dict[str, Array]:
    """The target rows to ring. One that the picture leaves out is shown at the nearest in it."""
    asking = asking and not _is_for_me(result)
    asked = question(result, projects.answers_of(result.run)) if asking else None
    rows = {"answered": list(result.run.answers), "question": [] if asked is None else [asked]}
    if not any(rows.values()):
        return {}
    Z, shown = result.places, points.target_row
    return {
        name: np.where(np.isin(own, shown), own, shown[nearest(Z[shown], Z[own])[:, 0]])
        for name, own in rows.items()
        if own
    }


def show(result: Result) -> None:
    run, name = result.run, state.one("data")
    answers = projects.answers_of(run)
    for_me = _is_for_me(result)
    position = None if for_me else question(result, answers)
    answering.show_receipt()
    entry = None if position is None else entries_for(run, {position: None})[0]
    if not for_me:
        _ask(result, answers, position, entry)
    row_place, tools = st.columns([3, 1], gap="xsmall")
    with tools, st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if entry:
            skip = partial(answering.reply, name, replace(entry, skipped=True))
            widgets.button("Skip", _key("skip", entry), skip, shortcut="S", size="small")
        step = answers.last_step
        undo = partial(answering.undo, name, step or 0)
        widgets.button(
            "Undo", f"undo-{name}-{step}", undo, shortcut="Z", disabled=step is None, size="small"
        )
        answer_list.popover(run, answers)
        answering.offer_sheets(result, answers)
        if result.score is not None:
            _offer_stand_in(result)
    with row_place.container(key="question"):
        if for_me:
            _show_curve(run)
        elif position is not None:
            _show_row(result, position)


def _ask(result: Result, answers: Answers, position: int | None, entry: Entry | None) -> None:
    run = result.run
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="choices"):
        if position is not None and entry:
            domain, row = run.target_row(position)
            asked = literal(f"{domain.id_title} {domain.row_ids[row]} of {domain.name}")
            words = st.container(width="content")  # last, so that its keys work once it is seen
            if isinstance(result, ClassResult):
                _offer_classes(result, answers, position, entry)
                asked = f"Which class is {asked}?"
            else:
                _offer_number(entry)
                asked = f"What is the value of {asked}?"
            words.markdown(f"**Question {len(run.answers) + 1}.** {asked}")
        elif len(run.answers) < MAX_ANSWERS:
            st.markdown("Every row is answered or skipped.")
        else:
            st.markdown(f"A run takes no more than these {MAX_ANSWERS:,} answers.")


def _key(action: object, entry: Entry) -> str:
    """It names the row, so that a late or repeated press is for the row that was seen."""
    return f"{action}-{state.one('data')}-{entry.table}-{entry.row}-{entry.label}"


def _is_for_me(result: Result) -> bool:
    return state.one("for-me") == "on" and result.score is not None


def _offer_stand_in(result: Result) -> None:
    help = "The target's own labels answer, to show what answers are worth. Yours are left aside."
    widgets.toggle("for-me", "Answer for me", help)
    st.caption(f"{likely(result.run.kind)}: {likely_score(result).lower()}", help=basis(result))


def _show_row(result: Result, position: int) -> None:
    data, asked = result.run.data, result.run.target_row(position)
    near = inspection.nearest_sources(result, position, NEIGHBORS)
    names = [
        _titled(data.short_name(d.y[i]), result.run.kind.noun) for d, i in near if d.y is not None
    ]
    if has_pictures(data):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.image(thumbnails(data, [asked], 130) or "", width=130)
            with st.container(gap="xsmall"):
                st.caption("Its nearest source rows")
                with st.container(horizontal=True):
                    for each, name in zip(near, names, strict=True):
                        st.image(thumbnails(data, [each], 64) or "", literal(name), width=64)
        return
    rows = pd.concat(values_of(data, d, [i], COLUMNS, as_text=True) for d, i in [asked, *near])
    titles = ["This row", *(f"Neighbour: {name}" for name in names)]
    cells = rows.fillna("").map(lambda cell: f"<div>{escape(cell)}</div>").set_axis(titles)
    table = cells.rename(index=escape, columns=escape)
    table.columns.name = f"{table.shape[1]} columns →" if table.shape[1] > FITTING_COLUMNS else None
    classes = ["given", "sentences"] if data.text_columns else ["given"]
    st.html(table.to_html(border=0, classes=classes, escape=False))


def _titled(name: str, noun: str) -> str:
    """A bare number could be taken for a distance."""
    return f"{noun} {name}" if NUMBER.fullmatch(name) else name


def keys_of(sources: list[str], new: list[str]) -> dict[str, str]:
    """A key for each class, by its name, that stays as classes are added. No digit ever stands for
    a class that is named by another number."""
    numbered = any(map(NUMBER.fullmatch, sources))
    free, keys = iter(LETTERS if numbered else DIGITS), {}
    for name in (*sources, *new):
        keys[name] = name if numbered and name in tuple(DIGITS) else next(free, "")
    return keys


def _offer_number(entry: Entry) -> None:
    """In a form, so that a click elsewhere does not send a number that is half typed."""
    name, key = state.one("data"), _key("number", entry)

    def give() -> None:
        answering.give_typed(name, entry, st.session_state.get(key))

    with (
        st.form(f"form-{key}", border=False, width="content"),
        st.container(horizontal=True, vertical_alignment="center", gap="xsmall"),
    ):
        st.text_input("Its value", key=key, label_visibility="collapsed", width=260)
        st.form_submit_button("Answer", on_click=reported(give), key=f"give-{key}")


def _offer_classes(result: ClassResult, answers: Answers, position: int, entry: Entry) -> None:
    run, data_name = result.run, state.one("data")
    names = {label: run.data.class_name(label) for label in (*run.classes, *answers.classes)}
    shown: list[Any] = list(names)
    if len(run.classes) > BUTTONS:
        likeliest = np.argsort(-result.uncalibrated[position])[: len(LETTERS)]
        shown = result.classes[likeliest].tolist()
        pool = LETTERS if any(map(NUMBER.fullmatch, names.values())) else DIGITS
        keys = dict(zip((names[label] for label in shown), pool, strict=False))
    else:
        in_order = list(names.values())
        keys = keys_of(in_order[: len(run.classes)], in_order[len(run.classes) :])
        shown = shown[: 2 * BUTTONS]
    for label in shown:
        give = partial(answering.reply, data_name, replace(entry, answer=label))
        shortcut, key = keys[names[label]] or None, _key(f"class-{label!r}", entry)
        if shortcut == names[label].upper():
            key = f"own-key-{key}"  # frame.css hides a key that repeats the label
        widgets.button(literal(names[label]), key, give, shortcut=shortcut)
    typed = widgets.bind(
        _key("other", entry), None, partial(answering.give_typed, data_name, entry)
    )
    st.selectbox(
        "Another class", [name for label, name in names.items() if label not in shown], None,
        placeholder="Another class", accept_new_options=True, label_visibility="collapsed",
        width=150, **typed,
    )  # fmt: skip


def _show_curve(run: Run) -> None:
    left, words = st.columns([4, 3])
    place = left.container(key="answer-curve").empty()
    table = remember(
        (run.fit_key, "answer curve"),
        lambda: answer_curve(run, progress=lambda done: place.progress(done, "Answering")),
    )
    with place:
        chart(answer_curves(table, CURVE_HEIGHT), "accuracy-by-answers")
    words.container(key="bought").markdown(literal(bought(table)))
