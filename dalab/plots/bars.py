"""Bars of change against a reference run."""

from collections.abc import Mapping

import plotly.graph_objects as go

from dalab.plots.style import BAD, GOOD, MUTED, Trace, axis, figure, plain


def change_bars(
    changes: Mapping[str, float],
    title: str,
    measure: str,
    published: Mapping[str, float] | None = None,
    height: int = 215,
) -> go.Figure:
    """One bar for each variant. The changes are fractions, and are drawn as points."""

    def bars(name: str, values: Mapping[str, float], color: object) -> Trace:
        points = [100 * value for value in values.values()]
        return {
            "type": "bar", "orientation": "h", "name": name, "marker": {"color": color},
            "x": points, "y": [plain(variant) for variant in values],
            "text": [f"{point:+.1f}" for point in points], "textposition": "outside",
            "cliponaxis": False, "constraintext": "none", "hoverinfo": "y+text+name",
        }  # fmt: skip

    signs = [GOOD if change > 0 else BAD for change in changes.values()]
    traces = [bars("dalab", changes, GOOD if published else signs)]
    if published:
        traces.append(bars("published", published, MUTED))
    ends = [0.0, *(100 * value for value in [*changes.values(), *(published or {}).values()])]
    pad = 0.16 * max(max(ends) - min(ends), 1)
    x = axis(
        f"Change in {measure} (points)", range=[min(ends) - pad, max(ends) + pad], zeroline=True
    )
    y = {"autorange": "reversed", "automargin": True, "type": "category", "dtick": 1}
    return figure(traces, height, title, xaxis=x, yaxis=y, showlegend=bool(published))
