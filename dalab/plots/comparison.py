"""Methods side by side."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from dalab.data.kinds import CONSISTENCY, kind_of, main_score
from dalab.plots.style import (
    MUTED,
    SCORE,
    SERIES,
    axis,
    cycle,
    figure,
    level,
    line,
    name_axis,
    plain,
    score_axis,
    tag,
)
from dalab.runs.ladder import NOT_ADAPTED
from dalab.studies.seeds import over_seeds
from dalab.studies.summary import ALL_SOURCES


def scores(summary: pd.DataFrame) -> go.Figure:
    """Each method's accuracy with its interval or, without labels, its consistency."""
    name = kind_of(summary).score.name
    labelled = f"{name}_low" in summary
    score = kind_of(summary).score if labelled else CONSISTENCY
    values = summary[score.name]
    trace = {
        "type": "scatter", "mode": "markers", "x": values.tolist(),
        "y": [plain(title) for title in summary.title],
        "marker": {"size": 12, "color": [cycle(SERIES, i) for i in range(len(summary))]},
    }  # fmt: skip
    if labelled:
        above, below = summary[f"{name}_high"] - values, values - summary[f"{name}_low"]
        trace["error_x"] = {"array": above.tolist(), "arrayminus": below.tolist(), "color": MUTED}
    title = f"{score.heading}, with its 95% interval" if labelled else "Consistency"
    x = score_axis(score, f"Target {score.title}" * labelled, showgrid=True)
    y = name_axis(range=[len(summary) - 0.5, -0.5])
    marks = _lowest_rung(summary[f"not_adapted_{name}"].max()) if labelled else {}
    return figure([trace], 330, title, xaxis=x, yaxis=y, showlegend=False, **marks)


def _lowest_rung(accuracy: float) -> dict[str, Any]:
    upright = {"type": "line", "x0": accuracy, "x1": accuracy, "yref": "paper", "y0": 0, "y1": 1}
    corner = {"yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return {
        "shapes": [upright | {"line": {"color": MUTED, "width": 1.5, "dash": "dash"}}],
        "annotations": [tag(NOT_ADAPTED, accuracy, 0, font={"color": MUTED}, **corner)],
    }


def convergence(table: pd.DataFrame) -> go.Figure:
    """Each method's mean curve over the tasks. A fit that stopped early keeps its last value."""
    score = main_score(table)
    labelled = score is not CONSISTENCY
    column = f"{score.name}_per_iteration" if labelled else "changed_per_iteration"
    rounds = list(range(1, int(table.rounds.fillna(2).clip(2).max()) + 1))
    traces, taught = [], table.notes.str.contains("Answered rows").any()
    for i, (title, rows) in enumerate(
        table[table.variant == ALL_SOURCES].groupby("title", sort=False)
    ):
        curve = pd.DataFrame(rows[column].dropna().tolist(), dtype=float).ffill(axis=1).mean()
        name, color = plain(title.removesuffix(", with answers")), cycle(SERIES, i)
        if len(curve) > 1:
            traces.append(line(name, rounds[: len(curve)], curve.tolist(), color))
        elif len(curve) and labelled:
            traces.append(level(name, rounds, curve[0], color))
    y = score_axis(score, f"Target {score.title}" if labelled else "Labels changed")
    return figure(
        traces,
        330,
        "Convergence of the fit, before any answers" if taught else "Convergence",
        xaxis=axis("Round", dtick=max(1, len(rounds) // 10)),
        yaxis=y,
    )


def against_published(table: pd.DataFrame) -> go.Figure:
    """A reproduction: each measured figure against the printed one."""
    best = over_seeds(table).groupby(["column", "variant", "data", "task"], sort=False)
    figures = best[["published", "accuracy"]].max().reset_index()
    ends = [figures.published.min(), figures.published.max()]
    traces = [line("as printed", ends, ends, MUTED, mode="lines", showlegend=False)]
    for i, ((column, variant), rows) in enumerate(
        figures.groupby(["column", "variant"], sort=False)
    ):
        x, y, tasks = rows.published.tolist(), rows.accuracy.tolist(), rows.task.tolist()
        traces.append(
            line(f"{column}, {variant}", x, y, cycle(SERIES, i), mode="markers", text=tasks)
        )
    x_axis, y_axis = axis("Published", **SCORE), axis("Measured", **SCORE)
    return figure(traces, 460, "Target accuracy", xaxis=x_axis, yaxis=y_axis)
