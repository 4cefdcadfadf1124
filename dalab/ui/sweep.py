"""The parts of the Sensitivity page."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from dalab.methods.params import Value
from dalab.plots.sweeps import curves, heat_map
from dalab.study.run import Run, show
from dalab.study.studies import Grid, best_rows, sweep_trials
from dalab.ui import state
from dalab.ui.charts import chart
from dalab.ui.picker import open_in_explore, query_for

NOTHING = "none"


def pick_grid(run: Run) -> Grid:
    """One or two parameters, each with a range that holds ten or six values."""
    declared = run.kind.parameters()
    titles = {name: param.title for name, param in declared.items()}
    columns, grid = st.columns(4), {}
    with columns[0]:
        first = state.menu("vary", "Vary", titles, "lam" if "lam" in titles else "max_iter")
    del titles[first]
    with columns[2]:
        second = state.menu("by", "Against", {NOTHING: "Nothing (curves)"} | titles)
    for name, column in (first, columns[1]), (second, columns[3]):
        if name != NOTHING:
            with column:
                grid[name] = _pick_values(run, name, 10 if second == NOTHING else 6)
    return grid


def _pick_values(run: Run, name: str, count: int) -> list[Value]:
    param, current = run.parameter(name), run.settings[name]
    if param.scale == "choice":
        return param.steps()
    stops = {show(stop): stop for stop in param.steps() if not isinstance(stop, str)}
    names = list(stops)
    ends = [end for end in state.choices().get(f"{name}-range", []) if end in stops]
    positive = [text for text in names if stops[text] or param.scale == "linear"]
    low, high = sorted(map(names.index, ends if len(ends) == 2 else (positive[0], names[-1])))
    span = names[low], names[high]
    store = state.bind(
        f"{run.method}-{name}-range", span, lambda v: state.choices() | {f"{name}-range": list(v)}
    )
    st.select_slider(
        f"Range of {param.symbol or param.label}", names, (names[0], names[-1]), **store
    )
    values = {stops[names[i]] for i in np.linspace(low, high, count).round().astype(int)}
    if isinstance(current, str):
        return [current, *sorted(values)]
    if current not in values and min(values) < current < max(values):
        values = values - {
            min(sorted(values)[1:-1] or [current], key=lambda v: abs(v - current))
        } | {current}
    return sorted(values)


def draw(table: pd.DataFrame, runs: Sequence[Run], grid: Grid, score: str, final: bool) -> None:
    """True accuracy beside the label-free score. Once final, a click opens a run in Explore."""
    shown = ["accuracy", score] if table.accuracy.notna().any() else [score]
    for column, name in zip(st.columns(len(shown)), shown, strict=True):
        if len(grid) == 1:
            figure = curves(table, name, runs[0], grid, [run.task for run in runs])
        else:
            figure = heat_map(table, name, runs[0], grid)
        with column.container(key=f"{name}-{'sweep' if final else len(table)}"):
            if not final:
                chart(figure, f"sweep-{name}", key=f"{name}-after-{len(table)}")
                continue
            clicked = chart(figure, f"sweep-{name}", on_select="rerun", selection_mode="points")
            for point in clicked.selection.points:
                if "customdata" in point:
                    open_in_explore(sweep_trials(runs, grid)[point["customdata"]].run)


def offer_tuning(table: pd.DataFrame, run: Run, grid: Grid, score: str) -> None:
    """A button that moves the sidebar to the setting of best label-free score."""
    own = table[table.task == run.task]
    best = best_rows(own, score)
    if best.empty:
        return
    row = best.iloc[0]
    tuned = run.set(**{name: row[name] for name in grid})
    words = ", ".join(f"{run.parameter(n).symbol or n} = {show(tuned.settings[n])}" for n in grid)
    outcome = ""
    if pd.notna(row.accuracy):
        top = own.accuracy.max()
        outcome = f" It scores {row.accuracy:.1%}; choosing with the labels would give {top:.1%}."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Tune without labels", type="primary", disabled=tuned == run,
            on_click=lambda: state.choose(query_for(tuned)),
        )  # fmt: skip
        st.markdown(f"The label-free score picks **{words}**.{outcome}", width="stretch")
