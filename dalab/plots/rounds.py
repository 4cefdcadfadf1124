"""What happened in each round of a fit."""

from collections.abc import Sequence

import plotly.graph_objects as go

from dalab.methods.base import Round
from dalab.plots.style import ACCENT, MUTED, PERCENT, axis, figure, level, line, tag
from dalab.study.result import Truth


def progress_curve(
    history: Sequence[Round], truth: Truth, baseline: float | None, rounds: int, height: int = 215
) -> go.Figure:
    """Accuracy in each round or, without labels, the share of pseudo-labels that changed."""
    numbers = [entry.number for entry in history]
    x = axis("Round", range=[0.6, rounds + 0.4], dtick=1 if rounds <= 15 else None)
    if baseline is None:
        trace = line("changed", numbers, [entry.changed for entry in history], ACCENT)
        y = axis("Labels changed", rangemode="tozero", **PERCENT)
        return figure([trace], height, "Labels changed per iteration", xaxis=x, yaxis=y)
    traces = [
        level("source only", [0, rounds + 1], baseline),
        line("accuracy", numbers, [truth.accuracy(entry.labels) for entry in history], ACCENT),
    ]
    word = tag(
        "source only", rounds + 0.4, baseline, xanchor="right", yshift=9, font={"color": MUTED}
    )
    y = axis("Target accuracy", **PERCENT)
    return figure(
        traces,
        height,
        "Accuracy per iteration",
        xaxis=x,
        yaxis=y,
        showlegend=False,
        annotations=[word],
    )
