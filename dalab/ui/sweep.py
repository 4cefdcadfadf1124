"""The parts of the Sensitivity page."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dalab.data.kinds import SCORES
from dalab.methods.params import Value
from dalab.plots.sweeps import curves, heat_map
from dalab.reports.tables import task_means
from dalab.runs.run import Run, show
from dalab.studies.designs import Grid, sweep_trials
from dalab.studies.seeds import seed_count
from dalab.studies.trial import Trial
from dalab.ui import state, widgets
from dalab.ui.charts import chart
from dalab.ui.picker import open_in, query_for
from dalab.ui.text import literal

NOTHING = "none"


def pick_grid(run: Run) -> Grid:
    """One or two parameters, each with a range that holds ten or six values."""
    declared = run.algorithm.parameters()
    titles = {name: param.title for name, param in declared.items()}
    columns, grid = st.columns(4), {}
    usual = "max_iter" if run.max_rounds > 1 and "lam" not in titles else "lam"
    with columns[0]:
        first = widgets.menu("vary", "Vary", titles, usual)
    del titles[first]
    with columns[2]:
        second = widgets.menu("by", "Against", {NOTHING: "Nothing (curves)"} | titles)
    for name, column in (first, columns[1]), (second, columns[3]):
        if name != NOTHING:
            with column:
                grid[name] = _pick_values(run, name, 10 if second == NOTHING else 6)
    return grid


def _pick_values(run: Run, name: str, count: int) -> list[Value]:
    param = run.parameter(name)
    if param.scale == "choice":
        return param.steps()
    stops = {show(stop): stop for stop in param.steps() if not isinstance(stop, str)}
    names = list(stops)
    ends = [end for end in state.choices().get(f"{name}-range", []) if end in stops]
    if len(names) < 2:
        return [*param.words, *stops.values()]
    positive = [text for text in names if stops[text] or param.scale == "linear"]
    low, high = sorted(map(names.index, ends if len(ends) == 2 else (positive[0], names[-1])))
    span = names[low], names[high]
    bound = widgets.bind(
        f"{name}-range",
        span,
        lambda ends: state.update(f"{name}-range", *ends),
        {"method": run.method},
    )
    st.select_slider(f"Range of {param.symbol or param.label}", names, span, **bound)
    values = {stops[names[i]] for i in np.linspace(low, high, count).round().astype(int)}
    words = () if name in run.algorithm.usual else param.words  # "auto" is one of the numbers
    return [*words, *sorted(values)]


def draw(table: pd.DataFrame, runs: Sequence[Run], grid: Grid, score: str, final: bool) -> None:
    """True accuracy beside the label-free score. Once final, a click opens a run in Explore."""
    main = runs[0].kind.score.name
    shown = [main, score] if table[main].notna().any() else [score]
    offered = st.container(key="offered" if final else None)
    for column, name in zip(st.columns(len(shown)), shown, strict=True):
        if len(grid) == 1:
            figure = curves(table, name, grid, runs[0])
        else:
            figure = heat_map(table, name, grid, runs[0])
        with column.container(key=f"{name}-{'sweep' if final else len(table)}"):
            if not final:
                chart(figure, f"sweep-{name}", key=f"{name}-after-{len(table)}")
                continue
            # A click on the chart of another study must not be taken for a row of this one.
            key = f"{name}-{hash((*runs, repr(grid), len(table)))}"
            marks = chart(figure, f"sweep-{name}", key, on_pick=lambda _: None)
            if rows := [mark for mark in marks if isinstance(mark, int) and mark in table.index]:
                trials = sweep_trials(runs, grid, seeds=seed_count(table))
                same = [*grid, "task"] if len(grid) == 1 else list(grid)
                behind = table[(table[same] == table.loc[rows[0], same]).all(axis=1)]
                if len(behind) == 1:
                    open_in("explore", trials[rows[0]].run)
                with offered:
                    _offer_runs(behind, trials, grid, name)


def _offer_runs(rows: pd.DataFrame, trials: Sequence[Trial], grid: Grid, score: str) -> None:
    """A mean is no single run, so each of its runs gets a button."""
    st.caption(f"{SCORES[score].heading} at {_words(trials[rows.index[0]].run, grid)}. Open one:")
    with st.container(horizontal=True):
        for i, row in rows.dropna(subset=score).iterrows():
            seed = f", seed {row.seed}" if "seed" in row else ""
            opened = partial(state.go, "explore", query_for(trials[i].run))
            widgets.button(
                literal(f"{row.task}{seed}: {SCORES[score].text(row[score])}"),
                f"open-{score}-{i}",
                opened,
            )


def _words(run: Run, names: Iterable[str]) -> str:
    return ", ".join(f"{run.parameter(n).symbol or n} = {show(run.settings[n])}" for n in names)


def offer_tuning(table: pd.DataFrame, run: Run, grid: Grid, score: str) -> None:
    """A button that moves the sidebar to the setting of best label-free score. It reads what the
    figures show: a heat map's means, or the curve of the sidebar's task."""
    several = table.task.nunique() > 1
    rows = table if len(grid) > 1 else table[table.task == run.task]
    scores, tasks = task_means(rows, list(grid), score)
    if scores.empty:
        return
    best = scores.idxmax()
    tuned = run.set(**dict(zip(grid, best if len(grid) > 1 else [best], strict=True)))
    where = "The"
    if several:
        where = f"Over the {tasks} tasks, the" if len(grid) > 1 else f"On {literal(run.task)}, the"
    words = f"{where} label-free score picks **{_words(tuned, grid)}**."
    main = run.kind.score
    true = task_means(rows, list(grid), main.name)[0]
    if best in true.index:
        top = main.sign * (main.sign * true).max()
        words += f" It scores {main.text(true[best])}{' on average' if tasks > 1 else ''};"
        words += f" choosing with the labels would give {main.text(top)}."
    with st.container(horizontal=True, vertical_alignment="center"):
        values = {name: [show(tuned.settings[name])] for name in grid}
        widgets.button(
            "Tune without labels", f"tune-{hash(tuned)}",
            lambda: state.choose(state.choices() | values),
            type="primary", disabled=tuned == run,
        )  # fmt: skip
        st.markdown(words, width="stretch")
