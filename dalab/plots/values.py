"""Labels that are numbers: predicted against true, the errors, and histograms."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from dalab.core.arrays import Array, evenly_spaced
from dalab.plots.scatter import LIT
from dalab.plots.style import (
    ACCENT,
    MUTED,
    PERCENT,
    SERIES,
    Trace,
    axis,
    cycle,
    figure,
    line,
    plain,
)
from dalab.runs.points import MAX_POINTS
from dalab.runs.result import Result

HEIGHT, BARS = 205, 24


def predicted_against_true(result: Result, baseline: Result, picked: Array) -> go.Figure:
    """Without labels, against the baseline's predictions. A mark's `customdata` is its position."""
    known = result.truth.known
    rows = np.flatnonzero(known) if known.any() else np.arange(len(known))
    rows = rows[evenly_spaced(len(rows), MAX_POINTS)]
    x = (result.truth.labels if known.any() else baseline.predictions)[rows].astype(float)
    y, positions = result.predictions[rows], result.run.first_row() + rows
    dots: Trace = {
        "type": "scatter" if len(rows) < 1000 else "scattergl", "mode": "markers", "x": x, "y": y,
        "customdata": positions.tolist(), "marker": {"color": ACCENT, "size": 6, "opacity": 0.6},
        "hovertemplate": "%{x:.4~g}, predicted as %{y:.4~g}<extra></extra>",
    }  # fmt: skip
    if len(picked):
        dots |= LIT | {"selectedpoints": np.flatnonzero(np.isin(positions, picked)).tolist()}
    ends = [x.min(), x.max()]
    across = "True value" if known.any() else "Predicted by “Not adapted”"
    return figure(
        [line("equal", ends, ends, MUTED, mode="lines", hoverinfo="skip"), dots],
        HEIGHT,
        "Predicted against true" if known.any() else "What adapting changed",
        xaxis=axis(across),
        yaxis=axis("Predicted value"),
        showlegend=False,
        dragmode="lasso",
    )


def histograms(values: Mapping[str, Array], title: str, height: int = HEIGHT) -> go.Figure:
    """Each named set of labels, on the same bars. The end bars take outliers."""
    low, high = np.quantile(np.concatenate([*values.values()]).astype(float), [0.002, 0.998])
    edges, traces = np.histogram_bin_edges([low, high], BARS), []
    for i, (name, own) in enumerate(values.items()):
        counts = np.histogram(own.astype(float).clip(low, high), edges)[0]
        traces.append({
            "type": "bar", "name": plain(name), "x": ((edges[1:] + edges[:-1]) / 2).tolist(),
            "y": (counts / counts.sum()).tolist(), "opacity": 0.6, "showlegend": True,
            "marker": {"color": cycle(SERIES, i), "line": {"width": 0}},
            "hovertemplate": "%{x:.4~g}: %{y:.1%}",
        })  # fmt: skip
    y = axis("Share of the rows", **PERCENT)
    return figure(traces, height, title, barmode="overlay", bargap=0.05, xaxis=axis(""), yaxis=y)
