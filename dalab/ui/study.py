"""Running a study on a page, and taking its results away."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from dalab.reports.tables import to_csv
from dalab.runs.run import Run
from dalab.studies.designs import all_tasks
from dalab.studies.engine import Progress
from dalab.studies.trial import notes_of
from dalab.ui import state, widgets
from dalab.ui.tables import show_grid
from dalab.ui.text import literal, show_notes, without_paths


def page_heading(title: str, purpose: str) -> None:
    st.header(title, anchor=False)
    st.caption(purpose)


def pick_tasks(run: Run) -> list[Run]:
    """The sidebar's task, and any others of the data set's that the visitor adds."""
    others = {each.task: each for each in all_tasks(run) if not _same_task(each, run)}
    everything, asked = f"All {1 + len(others)} tasks", state.choices().get("task", [])
    picked = list(others) if "all" in asked else [task for task in asked if task in others]

    def apply(edit: Callable[[Sequence[str]], list[str]]) -> None:
        tasks = edit(state.choices().get("task", []))
        tasks = ["all"] if "all" in tasks[-1:] else [task for task in tasks if task != "all"]
        state.choose(state.choices() | {"task": tasks} if tasks else state.without("task"))

    widgets.multiselect(
        "task", "More tasks", {"all": everything} | {task: task for task in others},
        ["all"] if "all" in asked else picked, apply, {"data": state.one("data")},
        placeholder="Only the sidebar's task",
    )  # fmt: skip
    return [run, *(others[task] for task in dict.fromkeys(picked))]


def pick_seeds() -> int:
    return int(widgets.menu("seeds", "Seeds", {str(count): str(count) for count in (1, 3, 5, 10)}))


def _same_task(first: Run, second: Run) -> bool:
    return ({*first.sources}, {*first.targets}) == ({*second.sources}, {*second.targets})


class _Cancelled(Exception):
    """Carries a study's progress."""


def run_study(
    identity: str,
    study: Callable[..., pd.DataFrame],
    draw_partial: Callable[[pd.DataFrame], object] | None = None,
) -> pd.DataFrame:
    """Run a study with progress and a Cancel button. Cancelling ends the page here."""
    controls, drawn, cancelled = st.empty(), 0, st.session_state.get("cancelled") == identity
    bar: Any = None

    def report(now: Progress) -> None:
        nonlocal bar, drawn
        if cancelled:  # before any run starts, so `now` holds what was stored of this very study
            raise _Cancelled(now)
        if bar is None:
            with controls.container(horizontal=True, vertical_alignment="center", key="progress"):
                bar = st.container().empty()
                widgets.button(
                    "Cancel", "cancel", lambda: st.session_state.update(cancelled=identity)
                )
        bar.progress(now.done / now.total, str(now))
        # Large studies are redrawn in about twenty steps.
        if draw_partial and drawn + now.total // 20 < now.done < now.total:
            drawn = now.done
            if len(rows := now.table()):
                draw_partial(rows)

    try:
        table = study(progress=report)
    except _Cancelled as stopped:
        with controls.container():
            _show_cancelled(stopped.args[0], draw_partial)
        st.session_state.messages = []
        st.stop()
    controls.empty()
    return table


def _show_cancelled(now: Progress, draw: Callable[[pd.DataFrame], object] | None) -> None:
    table = now.table()
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.button(
            "Resume",
            "resume",
            lambda: st.session_state.pop("cancelled", None),
            icon=":material/play_arrow:",
        )
        if len(table):
            widgets.download("table.csv", lambda: to_csv(table), "so-far")
        st.write(
            f"Cancelled after {now.done} of {now.total} runs. They are kept, and each figure whose "
            "runs have all finished is shown."
        )
    if table.empty:
        return
    show_remarks(table)
    if draw:
        draw(table)
    else:
        show_grid(table.assign(variant=table.title + ": " + table.variant), "variant")


def show_remarks(table: pd.DataFrame) -> None:
    """Failed runs, and what a reader must know about the figures."""
    failed = table[table.error != ""]
    if len(failed):
        causes = without_paths("; ".join(failed.error.unique()[:3]))
        st.warning(literal(f"{len(failed)} of {len(table)} runs failed: {causes}"))
    show_notes(notes_of(table))


def take_away(
    command: str,
    python: str,
    table: pd.DataFrame | None = None,
    files: Mapping[str, Callable[[], Any]] = {},
) -> None:
    """The command and the Python that repeat a view, and its downloads."""
    if table is not None:
        table = table.assign(error=table.error.map(without_paths))
    files = files if table is None else {"table.csv": lambda: to_csv(table), **files}
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, content in files.items():
            widgets.download(name, content, f"take-{name}")
        st.caption("A figure's camera button saves it as", width="content")
        widgets.switch("figures", "Figure format", {"png": "PNG", "svg": "SVG"}, "png")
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
