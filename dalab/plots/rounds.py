"""What happened in each round of a fit."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from dalab.methods.base.adapter import Round
from dalab.plots.style import (
    ACCENT,
    MUTED,
    PERCENT,
    axis,
    figure,
    heading,
    level,
    line,
    score_axis,
    tag,
)
from dalab.runs.ladder import rung_name
from dalab.runs.result import Result


def progress_curve(
    history: Sequence[Round],
    rung: Result,
    rounds: int,
    height: int = 205,
    taught: float | None = None,
) -> go.Figure:
    """Accuracy in each round beside a rung's or, without labels, the share of pseudo-labels that
    changed. `taught` is the accuracy once answers have corrected the last round."""
    numbers = [entry.number for entry in history]
    x = axis("Round", range=[0.6, rounds + 0.4], dtick=1 if rounds <= 15 else None)
    if rung.score is None:
        trace = line("changed", numbers, [entry.changed for entry in history], ACCENT)
        most = max([0.02, *(entry.changed or 0 for entry in history)])
        y = axis("Labels changed", range=[-0.06 * most, 1.1 * most], **PERCENT)
        return figure([trace], height, "Labels changed per iteration", xaxis=x, yaxis=y)
    name, truth, score = rung_name(rung), rung.truth, rung.run.kind.score
    traces = [
        level(name, [0, rounds + 1], rung.score),
        line(score.title, numbers, [truth.score(entry.labels) for entry in history], ACCENT),
    ]
    word = tag(name, rounds + 0.4, rung.score, xanchor="right", yshift=9, font={"color": MUTED})
    words = [word]
    if taught is not None:
        traces.append(level("with answers", [0, rounds + 1], taught, ACCENT))
        words.append(
            tag("with answers", 0.6, taught, xanchor="left", yshift=9, font={"color": ACCENT})
        )
    y = score_axis(score, f"Target {score.title}")
    return figure(
        traces,
        height,
        f"{score.heading} per iteration",
        xaxis=x,
        yaxis=y,
        showlegend=False,
        annotations=words,
    )


def term_curves(table: pd.DataFrame) -> go.Figure:
    """One small panel for each column, as their sizes differ too much to share an axis."""
    across = min(5, table.shape[1])
    down = -(-table.shape[1] // across)
    traces, titles = [], []
    layout: dict[str, Any] = {}
    for i, (name, values) in enumerate(table.items()):
        n, (row, column) = str(i + 1) if i else "", divmod(i, across)
        left, top = column / across + 0.04, 1 - row / (down - 0.38)
        traces.append(
            line(name, table.index.tolist(), values.tolist(), ACCENT, xaxis=f"x{n}", yaxis=f"y{n}")
        )
        layout[f"xaxis{n}"] = axis(
            "Round", domain=[left, (column + 1) / across - 0.015], anchor=f"y{n}", zeroline=False
        )
        layout[f"yaxis{n}"] = {
            "domain": [max(0, top - 0.62 / (down - 0.38)), top],
            "anchor": f"x{n}",
            "nticks": 4,
            "rangemode": "tozero",
            "tickformat": ".3~g",
        }
        titles.append(heading(name, left) | {"y": top})
    margin = {"l": 8, "r": 8, "t": 26, "b": 8, "pad": 2}
    return figure(traces, 190 * down, annotations=titles, showlegend=False, margin=margin, **layout)
