"""A sweep as curves or as a heat map. A point's `customdata` is its row's index in the table."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from dalab.data.kinds import KINDS, SCORES
from dalab.errors import count_of
from dalab.methods.params import Value
from dalab.plots.style import (
    MUTED,
    SERIES,
    axis,
    cycle,
    figure,
    heading,
    key_entry,
    level,
    line,
    plain,
    score_axis,
    tag,
)
from dalab.reports.tables import task_means
from dalab.runs.run import Run, show
from dalab.studies.designs import Grid
from dalab.studies.rungs import best_rung
from dalab.studies.seeds import over_seeds, seed_count

HEIGHT = 430
MOST_TICKS = 8  # that fit below a chart of half a laptop's width


def curves(table: pd.DataFrame, score: str, grid: Grid, run: Run | None = None) -> go.Figure:
    """One curve a task, each with its best rung, and the setting of `run` marked."""
    ((name, values),) = grid.items()
    title, seeds, table = _title(score), seed_count(table), over_seeds(table)
    tasks = table.task.unique()
    numbers = [value for value in values if not isinstance(value, str)]
    numeric = len(numbers) == len(values)
    logged = numeric and min(numbers) > 0 and max(numbers) >= 20 * min(numbers)
    if not numeric or (run and run.parameter(name).scale == "log" and not logged):
        place: dict[Value, Any] = {value: i for i, value in enumerate(values)}
    else:
        place = {value: value for value in values}
    ends = [min(place.values()), max(place.values())]
    traces, rungs = [], set()
    for task, rows in table.groupby("task", sort=False):
        color = cycle(SERIES, list(tasks).index(task))
        hover: dict[str, Any] = {
            "customdata": rows.index.tolist(),
            "text": [show(v) for v in rows[name]],
        }
        hover["hovertemplate"] = f"{name} = %{{text}}: %{{y}}<extra></extra>"
        if f"{score}_std" in rows:
            hover["error_y"] = {"array": rows[f"{score}_std"].tolist(), "thickness": 1, "width": 3}
        x, steady = [place[value] for value in rows[name]], {"marker": {"opacity": 1}}
        traces.append(line(plain(task), x, rows[score].tolist(), color, unselected=steady, **hover))
        if rung := best_rung(rows, score):
            rungs.add(rung.name)
            levels = rows[f"{rung.prefix}_{score}"]
            dashed = level(rung.name, ends, levels.max(), color, showlegend=False)
            # It follows the scaling and the seed.
            traces.append(dashed | ({"x": x, "y": levels.tolist()} if levels.nunique() > 1 else {}))
    if rungs:
        key = " or ".join(sorted(rungs))
        traces.append(key_entry(key, mode="lines", line={"color": MUTED, "dash": "dash"}))
    if run and (current := _place_of(run.settings[name], place)) is not None:
        look = {"mode": "lines", "line": {"color": MUTED, "width": 1, "dash": "dot"}, "yaxis": "y2"}
        traces.append(
            line("current setting", [current] * 2, [0, 1], MUTED, hoverinfo="skip", **look)
        )
    marks = _tick_marks(place, logged) if numeric else place
    ticks = {"tickvals": list(marks.values()), "ticktext": [show(value) for value in marks]}
    return figure(
        traces,
        HEIGHT + 10 * len(tasks),
        f"{title}: mean ± deviation over {seeds} seeds" if seeds > 1 else title,
        xaxis=axis(_label(name, run), type="log" if logged else "linear", **ticks),
        yaxis=score_axis(SCORES[score]),
        yaxis2={"overlaying": "y", "visible": False, "range": [0, 1]},
    )


def _place_of(value: Value, place: Mapping[Value, Any]) -> float | None:
    """Where a value lies on an axis, which may be between two of the grid's."""
    numbers = sorted(each for each in place if not isinstance(each, str))
    if isinstance(value, str) or not numbers or not numbers[0] <= value <= numbers[-1]:
        return place.get(value)
    return float(np.interp(value, numbers, [place[number] for number in numbers]))


def _tick_marks(place: Mapping[Any, Any], logged: bool) -> dict[Any, Any]:
    """Powers of ten on a long log axis. Otherwise, the values that leave each other room."""
    at = np.log10(list(place.values())) if logged else np.array(list(place.values()))
    if logged and np.ptp(at) >= 3:
        return {10.0**e: 10.0**e for e in range(math.ceil(at.min()), math.floor(at.max()) + 1)}
    marks, last = {}, -math.inf
    for position, value in sorted(zip(at, place, strict=True)):
        if position - last >= np.ptp(at) / MOST_TICKS:
            marks[value], last = place[value], position
    return marks


def heat_map(table: pd.DataFrame, score: str, grid: Grid, run: Run | None = None) -> go.Figure:
    """The mean over the table's tasks. A cell stands for its first task's row."""
    xs, ys = grid.values()
    means, tasks = task_means(table, list(grid), score)
    first = table.reset_index().groupby(list(grid), sort=False)["index"].first()
    x, y = (
        [list(values).index(cell[i]) for cell in means.index] for i, values in enumerate((xs, ys))
    )
    z = [[means.get((a, b)) for a in xs] for b in ys]
    measure = SCORES[score]
    bright = measure.sign * (means - (means.min() + means.max()) / 2) > 0
    traces: list[dict[str, Any]] = [
        {"type": "heatmap", "z": z, "colorscale": "Cividis", "showscale": False,
         "reversescale": measure.sign < 0, "xgap": 2, "ygap": 2, "hoverinfo": "skip"},
        # Plotly cannot select a heat map's cells, so unseen markers take the clicks.
        {"type": "scatter", "mode": "markers+text", "x": x, "y": y, "hoverinfo": "none",
         "text": [*map(measure.figure, means)], "customdata": first[means.index].tolist(),
         "textfont": {"color": ["#111" if light else "#fff" for light in bright]},
         "marker": {"symbol": "square", "size": 46, "color": "rgba(0,0,0,0)"}},
    ]  # fmt: skip
    layout: dict[str, Any] = {}
    for side, (name, values) in zip(("xaxis", "yaxis"), grid.items(), strict=True):
        ticks = {
            "tickvals": list(range(len(values))),
            "ticktext": [show(value) for value in values],
        }
        bare = {"range": [-0.5, len(values) - 0.5], "showgrid": False, "zeroline": False}
        layout[side] = axis(_label(name, run), **ticks, **bare)
    if run and all(run.settings[name] in values for name, values in grid.items()):
        a, b = (list(values).index(run.settings[name]) for name, values in grid.items())
        box = {"x0": a - 0.5, "x1": a + 0.5, "y0": b - 0.5, "y1": b + 0.5}
        layout["shapes"] = [{"type": "rect", "line": {"color": "#e76300", "width": 3}, **box}]
        layout["annotations"] = [
            tag("current", a, b + 0.37, bgcolor="#e76300", font={"color": "#fff", "size": 10})
        ]
    remarks = ["In percent" if measure.scale else measure.heading]
    if table.task.nunique() > 1:
        remarks.append(f"Mean over {count_of(tasks, 'task')}")
    if seed_count(table) > 1:
        remarks.append(f"Mean over {seed_count(table)} seeds")
    if rung := best_rung(table, score):
        levels = task_means(table, list(grid), f"{rung.prefix}_{score}")[0]
        ends = dict.fromkeys(measure.figure(end) for end in (levels.min(), levels.max()))
        remarks.append(f"{rung.name}: {' to '.join(ends)}")
    note = heading(". ".join(remarks)) | {"font": {"size": 13}}
    layout["annotations"] = [*layout.get("annotations", []), note]
    margin = {"l": 8, "r": 8, "t": 48, "b": 8, "pad": 2}
    return figure(traces, HEIGHT, _title(score), showlegend=False, margin=margin, **layout)


def _label(name: str, run: Run | None) -> str:
    return plain(run.parameter(name).title if run else name)


def _title(score: str) -> str:
    labelled = SCORES[score] in [kind.score for kind in KINDS.values()]
    return f"{'Target' if labelled else 'Without labels:'} {SCORES[score].title}"
