"""Methods side by side."""

import pandas as pd
import plotly.graph_objects as go

from dalab.methods import METHODS
from dalab.plots.style import MUTED, PERCENT, SERIES, axis, cycle, figure, level, line, name_axis
from dalab.study.intervals import ALL_SOURCES


def scores(summary: pd.DataFrame) -> go.Figure:
    """Each method's accuracy with its interval or, without labels, its consistency."""
    labelled = "accuracy_low" in summary
    values = summary.accuracy if labelled else summary.consistency
    trace = {
        "type": "scatter", "mode": "markers", "x": values.tolist(),
        "y": [METHODS[method].title for method in summary.method],
        "marker": {"size": 12, "color": [cycle(SERIES, i) for i in range(len(summary))]},
    }  # fmt: skip
    if labelled:
        above, below = summary.accuracy_high - values, values - summary.accuracy_low
        trace["error_x"] = {"array": above.tolist(), "arrayminus": below.tolist(), "color": MUTED}
    title = "Accuracy, with its 95% interval" if labelled else "Consistency"
    x = axis("Target accuracy" if labelled else "Consistency", showgrid=True, **PERCENT)
    y = name_axis(range=[len(summary) - 0.5, -0.5])
    return figure([trace], 330, title, xaxis=x, yaxis=y, showlegend=False)


def convergence(table: pd.DataFrame) -> go.Figure:
    """Each method's mean curve over the tasks. A fit that stopped early keeps its last value."""
    labelled = table.accuracy.notna().any()
    column = "accuracy_per_iteration" if labelled else "changed_per_iteration"
    rounds = list(range(1, int(table.rounds.fillna(2).clip(2).max()) + 1))
    traces = []
    for i, (method, rows) in enumerate(
        table[table.variant == ALL_SOURCES].groupby("method", sort=False)
    ):
        curve = pd.DataFrame(rows[column].dropna().tolist(), dtype=float).ffill(axis=1).mean()
        name, color = METHODS[method].title, cycle(SERIES, i)
        if len(curve) > 1:
            traces.append(line(name, rounds[: len(curve)], curve.tolist(), color))
        elif len(curve) and labelled:
            traces.append(level(name, rounds, curve[0], color))
    y = axis("Target accuracy" if labelled else "Labels changed", **PERCENT)
    return figure(
        traces, 330, "Convergence", xaxis=axis("Round", dtick=max(1, len(rounds) // 10)), yaxis=y
    )
