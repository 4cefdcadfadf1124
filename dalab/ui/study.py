"""Running a study on a page, and taking its results away."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from dalab.study.engine import Progress
from dalab.study.run import Run
from dalab.study.studies import all_tasks
from dalab.study.tables import notes_of, to_csv
from dalab.ui import state
from dalab.ui.text import literal, show_notes


def page_heading(title: str, purpose: str) -> None:
    st.header(title, anchor=False)
    st.caption(purpose)


def pick_tasks(run: Run) -> list[Run]:
    """The sidebar's task and any others that the visitor adds, or all of the data set's."""
    usual = {each.task: each for each in all_tasks(run)}
    others = [task for task in usual if task != run.task]
    everything = f"All {len(usual)} tasks"
    asked = state.choices().get("task", [])
    picked = [everything] if "all" in asked else [task for task in asked if task in others]

    def store(tasks: list[str]) -> state.Query:
        return state.choices() | {
            "task": ["all"] if everything in tasks[-1:] else [t for t in tasks if t != everything]
        }

    store_tasks = state.bind("task", picked, store)
    st.multiselect(
        "More tasks",
        [everything, *others],
        placeholder="Only the sidebar's task",
        select_all=False,
        **store_tasks,
    )
    return (
        list(usual.values()) if everything in picked else [run, *(usual[task] for task in picked)]
    )


def run_study(
    identity: str,
    study: Callable[..., pd.DataFrame],
    draw_partial: Callable[[pd.DataFrame], object] | None = None,
) -> pd.DataFrame:
    """Run a study with progress and a Cancel button. Cancelling ends the page here."""
    session, controls, drawn = st.session_state, st.empty(), 0
    if session.get("cancelled") == identity:
        with controls.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Resume", icon=":material/play_arrow:", on_click=lambda: session.pop("cancelled")
            )
            st.write("Cancelled. The runs that finished are kept.")
        st.stop()
    bar: Any = None

    def report(now: Progress) -> None:
        nonlocal bar, drawn
        if bar is None:
            row = controls.container(horizontal=True, vertical_alignment="center", key="progress")
            bar = row.container().empty()
            row.button("Cancel", on_click=lambda: session.update(cancelled=identity))
        bar.progress(now.done / now.total, str(now))
        # Large studies are redrawn in about twenty steps.
        if draw_partial and drawn + now.total // 20 < now.done < now.total:
            drawn = now.done
            draw_partial(now.table())

    table = study(progress=report)
    controls.empty()
    return table


def show_remarks(table: pd.DataFrame) -> None:
    """Failed runs, and what a reader must know about the figures."""
    failed = table[table.error != ""]
    if len(failed):
        causes = "; ".join(failed.error.unique()[:3])
        st.warning(literal(f"{len(failed)} of {len(table)} runs failed: {causes}"))
    show_notes(notes_of(table))


def take_away(
    command: str,
    python: str,
    table: pd.DataFrame | None = None,
    files: Mapping[str, Callable[[], Any]] = {},
) -> None:
    """The command and the Python that repeat a view, and its downloads."""
    files = files if table is None else {"table.csv": lambda: to_csv(table), **files}
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, content in files.items():
            st.download_button(name, content, name, on_click="ignore", icon=":material/download:")
        st.caption("A figure's camera button saves it as", width="content")
        state.switch("figures", "Figure format", {"png": "PNG", "svg": "SVG"}, "png")
    st.code(command, "shell", wrap_lines=True)
    st.code(python, "python", wrap_lines=True)


def show_export(
    command: str,
    python: str,
    table: pd.DataFrame | None,
    files: Mapping[str, Callable[[], Any]] = {},
) -> None:
    with st.expander("Download or repeat this", icon=":material/terminal:"):
        take_away(command, python, table, files)
