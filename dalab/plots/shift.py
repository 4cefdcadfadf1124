"""What changed between the sources and a target: columns, mean pictures and class shares."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dalab.core.arrays import Array
from dalab.data.kinds import CLASSES
from dalab.plots.style import (
    ACCENT,
    INK,
    MUTED,
    PERCENT,
    SERIES,
    Trace,
    axis,
    figure,
    heading,
    name_axis,
    plain,
)
from dalab.plots.thumbnails import has_pictures, mean_picture
from dalab.plots.words import telling_words
from dalab.reports.outlook import likely
from dalab.reports.shift import side_by_side
from dalab.runs.shift import SHOWN_COLUMNS, ClassShift, Shift

SIDES = {"sources": MUTED, "target": SERIES[1]}
ACROSS, BINS = 3, 24
MOST_CLASSES = 20


def what_changed(shift: Shift) -> go.Figure:
    return changes(shift)[0]


def changes(shift: Shift) -> list[go.Figure]:
    """The words that moved, if any did, and the columns."""
    if has_pictures(shift.run.data):
        return [mean_pictures(shift)]
    words = [telling_words(shift)] if len(shift.words) else []
    return words if words and not shift.columns.moved.any() else [*words, changed_columns(shift)]


def _histograms(source: Array, target: Array) -> tuple[Array, list[Array]]:
    """The places of the bars, and each side's share of rows in them. The end bars take outliers."""
    source, target = (side[~np.isnan(side)] for side in (source, target))
    both = np.r_[source, target].astype(float)
    values = np.unique(both)
    if len(values) <= BINS:
        return values, [np.mean(side[:, None] == values, 0) for side in (source, target)]
    low, high = np.quantile(both, [0.005, 0.995])
    if low == high:
        low, high = values[0], values[-1]
    edges = np.linspace(low, high, BINS + 1)
    counts = [
        np.histogram(side.astype(float).clip(low, high), edges)[0] for side in (source, target)
    ]
    return (edges[:-1] + edges[1:]) / 2, [each / each.sum() for each in counts]


def changed_columns(shift: Shift) -> go.Figure:
    """Both distributions of the columns that moved most."""
    shown = shift.columns.query("moved").head(SHOWN_COLUMNS)
    if shown.empty:
        hidden = {"visible": False}
        return figure([], 60, "No column moved", xaxis=hidden, yaxis=hidden)
    down, traces = -(-len(shown) // ACROSS), []
    layout: dict[str, Any] = {"annotations": []}
    for i, (name, position) in enumerate(shown.position.items()):
        n, (row, column) = str(i + 1) if i else "", divmod(i, ACROSS)
        left, top = column / ACROSS, 1 - row / (down - 0.42)
        places, shares = _histograms(*(side[:, position] for side in shift.values))
        for (side, color), share in zip(SIDES.items(), shares, strict=True):
            traces.append({
                "type": "bar", "name": side, "x": places.tolist(), "y": share.tolist(),
                "marker": {"color": color, "line": {"width": 0}}, "opacity": 0.65,
                "showlegend": not i, "xaxis": f"x{n}", "yaxis": f"y{n}",
                "hovertemplate": "%{x:.4~g}: %{y:.1%}",
            })  # fmt: skip
        ticks = {"tickvals": places.tolist()} if len(places) <= 2 else {"nticks": 5}
        if shown.binary.iloc[i] and " = " in name:
            ticks = {"tickvals": [0, 1], "ticktext": ["no", "yes"]}
        layout[f"xaxis{n}"] = axis("", domain=[left, left + 0.9 / ACROSS], anchor=f"y{n}", **ticks)
        bottom = max(0, top - 0.58 / (down - 0.42))
        layout[f"yaxis{n}"] = {"domain": [bottom, top], "anchor": f"x{n}", "visible": False}
        layout["annotations"].append(heading(plain(name[:28]), left) | {"y": top})
    margin = {"l": 8, "r": 8, "t": 56, "b": 56}
    return figure(
        traces, 190 + 60 * down, "The columns that moved most",
        barmode="overlay", bargap=0.05, margin=margin, **layout,
    )  # fmt: skip


def mean_pictures(shift: Shift) -> go.Figure:
    data = shift.run.data
    source, target = (mean_picture(data, names) for names in (shift.run.sources, [shift.target]))
    gap = (target - source).mean(2)
    reach = float(np.abs(gap).max()) or 1
    traces: list[Trace] = [
        {"type": "image", "z": source.round().tolist(), "hoverinfo": "skip"},
        {"type": "image", "z": target.round().tolist(), "hoverinfo": "skip"},
        {"type": "heatmap", "z": gap.tolist(), "zmin": -reach, "zmax": reach, "hoverinfo": "skip",
         "colorscale": [[0, SERIES[0]], [0.5, "#f4f5f7"], [1, SERIES[1]]], "showscale": False},
    ]  # fmt: skip
    layout: dict[str, Any] = {"annotations": []}
    for i, title in enumerate(["Sources", "Target", "Darker (blue), brighter (orange)"]):
        n, left = str(i + 1) if i else "", i / 3
        traces[i] |= {"xaxis": f"x{n}", "yaxis": f"y{n}"}
        square = {"visible": False, "constrain": "domain"}
        layout[f"xaxis{n}"] = square | {
            "domain": [left, left + 0.31],
            "anchor": f"y{n}",
            "constraintoward": "left",
        }
        layout[f"yaxis{n}"] = square | {
            "anchor": f"x{n}",
            "scaleanchor": f"x{n}",
            "autorange": "reversed",
            "constraintoward": "top",
        }
        layout["annotations"].append(heading(title, left))
    return figure(
        traces, 290, "The mean picture", margin={"l": 8, "r": 8, "t": 56, "b": 8}, **layout
    )


def class_proportions(shift: ClassShift) -> go.Figure:
    """The sources' shares beside the target's estimated ones: all, or those that changed most."""
    shares, title = shift.shares, "Class proportions"
    if len(shares) > MOST_CLASSES:
        changes = (shares.target - shares.sources).abs().to_numpy()
        shares = shares.iloc[np.sort(np.argsort(-changes)[:MOST_CLASSES])]
        title += f": the {MOST_CLASSES} that changed most"
    traces: list[Trace] = [
        {"type": "bar", "name": name, "y": shares[side].tolist(), "marker": {"color": color},
         "x": [plain(label) for label in shares.index],
         "hovertemplate": "%{x} in the sources: %{y:.0%}<extra></extra>"}
        for name, (side, color) in zip(("sources", "target, estimated"), SIDES.items(), strict=True)
    ]  # fmt: skip
    above, below = (shares.high - shares.target).tolist(), (shares.target - shares.low).tolist()
    traces[1]["error_y"] = {"array": above, "arrayminus": below, "color": INK, "thickness": 1}
    traces[1]["customdata"] = list(
        map(CLASSES.score.span, zip(shares.low, shares.high, strict=True))
    )
    traces[1]["hovertemplate"] = "%{x} in the target: %{customdata}<extra></extra>"
    return figure(traces, 290, title, xaxis=axis("", type="category"), yaxis=axis("", **PERCENT))


def targets_side_by_side(shifts: Sequence[Shift]) -> go.Figure:
    table, kind = side_by_side(shifts), shifts[0].run.kind
    names = [f"{plain(row.target)}: {row.kind.lower()}" for row in table.itertuples()]
    panels = {
        "Size: told apart": (0.5, table["size"], [0.5, 1]),
        "Rows outside the sources": (0, table.outside, [0, 1]),
        likely(kind): (table.low, table.high, [0, 1 if kind is CLASSES else table.high.max()]),
    }
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": [], "yaxis": name_axis()}
    for i, (title, (start, end, span)) in enumerate(panels.items()):
        n, left = str(i + 1) if i else "", 0.345 * i
        start = np.broadcast_to(start, len(table))
        ends = zip(start, end, strict=True)
        hover = [kind.score.span(each) if i == 2 else f"{each[1]:.0%}" for each in ends]
        traces.append({
            "type": "bar", "orientation": "h", "name": title, "y": names, "xaxis": f"x{n}",
            "base": start.tolist(), "x": (end - start).tolist(), "showlegend": False,
            "marker": {"color": ACCENT if i == 2 else SERIES[1]}, "hovertext": hover,
            "hoverinfo": "text",
        })  # fmt: skip
        ticks = PERCENT if i < 2 or kind is CLASSES else {}
        layout[f"xaxis{n}"] = axis("", domain=[left, left + 0.29], range=span, **ticks)
        layout["annotations"].append(heading(title, left))
    margin = {"l": 8, "r": 8, "t": 30, "b": 8}
    return figure(traces, 80 + 24 * len(table), margin=margin, **layout)
