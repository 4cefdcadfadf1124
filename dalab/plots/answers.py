"""The score against the number of answers."""

import pandas as pd
import plotly.graph_objects as go

from dalab.errors import count_of
from dalab.plots.style import ACCENT, MUTED, axis, figure, line, score_axis
from dalab.studies.answering import score_of


def answer_curves(table: pd.DataFrame, height: int = 280) -> go.Figure:
    x, score = table.answers.tolist(), score_of(table)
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
        f"{score.heading} on the same {count_of(table.scored.iloc[0], 'unanswered row')}",
        xaxis=axis("Answers"),
        yaxis=score_axis(score),
        margin={"l": 8, "r": 8, "t": 34, "b": 70, "pad": 2},
    )
