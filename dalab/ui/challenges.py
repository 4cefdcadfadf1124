"""A lesson's challenge: opening it, and checking it on its page."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from dalab.lessons import LESSONS
from dalab.lessons.playground.setup import is_setup_key
from dalab.runs.run import Run
from dalab.ui import methods, state, widgets


def solved() -> list[str]:
    return state.choices().get("solved", [])


def start(name: str) -> None:
    challenge = LESSONS[name].challenge
    if challenge.page == "playground":
        stale = [*filter(is_setup_key, state.choices())]
    else:
        stale = [*state.TASK, "preset", "panel", *methods.parameter_names()]
    state.go(challenge.page, state.without(*stale) | challenge.query() | {"challenge": [name]})


def current(page: str) -> str:
    """The lesson whose challenge is open on that page, or ""."""
    name = state.one("challenge")
    return name if name in LESSONS and LESSONS[name].challenge.page == page else ""


def show(name: str, runs: Sequence[Run]) -> None:
    challenge, names = LESSONS[name].challenge, list(LESSONS)
    goals = challenge.check(runs)
    done = all(goals.values())
    if done and name not in solved():
        state.update("solved", *solved(), name)
    marks = (
        f":green[:material/check_circle: {words}]" if met else f":material/circle: {words}"
        for words, met in goals.items()
    )
    words = f":green[**Solved.**] {challenge.moral}" if done else f"**Challenge.** {challenge.task}"
    lesson = names[min(names.index(name) + done, len(names) - 1)]

    def leave() -> None:
        state.go("learn", state.without("challenge") | {"lesson": [lesson]})

    with st.container(border=True, horizontal=True, vertical_alignment="center", key="challenge"):
        st.markdown(f"{words}  \n{'&emsp;'.join(marks)}", width="stretch")
        if not done:
            widgets.button("Start again", "challenge-again", partial(start, name), type="tertiary")
        label = "Back to the lesson" if lesson == name else "Next lesson"
        widgets.button(label, f"to-{lesson}", leave, type="primary" if done else "tertiary")
        widgets.button(
            "Close", "challenge-close", lambda: state.choose(state.without("challenge")),
            type="tertiary",
        )  # fmt: skip
