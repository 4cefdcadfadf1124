"""Accuracy against the number of answers."""

import pandas as pd
import plotly.graph_objects as go

from dalab.errors import count_of
from dalab.plots.style import ACCENT, MUTED, SCORE, axis, figure, line


def answer_curves(table: pd.DataFrame, height: int = 280) -> go.Figure:
    x = table.answers.tolist()
    band = {
        "type": "scatter", "name": "90% range", "mode": "none",
        "x": x + x[::-1], "y": [*table.low, *table.high[::-1]], "hoverinfo": "skip",
        "fill": "toself", "fillcolor": "rgba(47,126,216,0.13)",
    }  # fmt: skip
    traces = [
        band,
        line("random rows", x, table.random.tolist(), MUTED),
        line("chosen rows", x, table.chosen.tolist(), ACCENT),
    ]
    return figure(
        traces,
        height,
        f"Accuracy on the same {count_of(table.scored.iloc[0], 'unanswered row')}",
        xaxis=axis("Answers"),
        yaxis=axis("Accuracy", **SCORE),
        margin={"l": 8, "r": 8, "t": 34, "b": 70, "pad": 2},
    )
