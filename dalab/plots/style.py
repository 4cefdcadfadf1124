"""One look for every figure. The colours hold up in both themes and for colour-blind readers."""

import html
from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from dalab.data import Dataset
from dalab.data.kinds import NUMBERS, Score

Trace = dict[str, Any]

# Petroff's ten accessible colours for classes; Okabe and Ito's for domains and series.
CLASSES = ("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6",
           "#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd")  # fmt: skip
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b9ac00", "#8c6bb1")
# From low to high: the middle of viridis, whose ends would vanish in one theme each.
VALUES = "#6a3d9a", "#4456a6", "#2c7fb8", "#1fa187", "#5ec962", "#c2df23", "#fdb225"
ACCENT, GOOD, BAD, MUTED = "#2f7ed8", "#2f7ed8", "#d55e00", "#8a9099"
# Streamlit swaps this colour for its theme's text colour. Elsewhere it is nearly black.
INK = "#000037"
LEGEND = {
    "orientation": "h",
    "x": 0,
    "y": 0,
    "yref": "container",
    "yanchor": "bottom",
    "traceorder": "normal",
}
PERCENT = {"tickformat": ".1~%", "hoverformat": ".1%"}
# For a score. Around a flat line, Plotly's own range is 100 points either way.
SCORE = PERCENT | {"autorangeoptions": {"clipmin": -0.04, "clipmax": 1.04}}


def score_axis(score: Score, title: str = "", **options: Any) -> dict[str, Any]:
    look = SCORE if score.scale else {"hoverformat": ".4~g"}
    return axis(title or score.heading, **look, **options)


def group_colors(data: Dataset) -> list[str]:
    """For each of its `group_names`."""
    count = len(data.group_names)
    if data.label_kind is NUMBERS:
        return [VALUES[round(i * (len(VALUES) - 1) / max(1, count - 1))] for i in range(count)]
    return [cycle(CLASSES, i) for i in range(count)]


def plain(text: object) -> str:
    """Text that Plotly shows as it is, instead of reading it as markup."""
    escaped = html.escape(str(text), quote=False).replace("#000", "&#35;000")  # see INK
    return escaped.replace("%{", "%&#123;").replace("$", "&#36;")


def cycle(palette: Sequence[str], index: int) -> str:
    return palette[index % len(palette)]


def axis(title: str, **options: Any) -> dict[str, Any]:
    name = {"text": title, "standoff": 10}
    return {"title": name, "tickfont": {"size": 13, "color": INK}, "automargin": True, **options}


def name_axis(**options: Any) -> dict[str, Any]:
    """An axis of names, from the top down."""
    return axis("", type="category", dtick=1, **(options or {"autorange": "reversed"}))


def heading(text: str, x: float = 0) -> dict[str, Any]:
    """A panel's title, as an annotation above it."""
    place = {"xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return tag(text, x, 1, font={"size": 14, "color": INK}, **place)


def figure(
    traces: Sequence[Trace],
    height: int,
    title: str = "",
    frames: Sequence[object] = (),
    **layout: Any,
) -> go.Figure:
    corner = {"x": 0, "y": 1, "yanchor": "top", "pad": {"t": 6}}
    layout = {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 34 if title else 10, "b": 8, "pad": 2},
        "title": {"text": title, "font": {"size": 14}, **corner},
        "font": {"size": 13, "color": INK},
        "legend": LEGEND,
        **layout,
    }
    # Validation would take longer than a fit. A test validates every figure instead.
    return go.Figure({"data": list(traces), "layout": layout, "frames": frames}, _validate=False)


def line(name: str, x: Any, y: Any, color: str, **options: Any) -> Trace:
    look = {"line": {"color": color, "width": 2}, "marker": {"color": color, "size": 7}}
    return (
        {"type": "scatter", "mode": "lines+markers", "name": name, "x": x, "y": y} | look | options
    )


def level(name: str, x: Any, y: float, color: str = MUTED, **options: Any) -> Trace:
    """A dashed horizontal line, such as a rung's accuracy."""
    dashed = {"mode": "lines", "line": {"color": color, "width": 1.5, "dash": "dash"}}
    return line(name, x, [y] * len(x), color, **dashed, **options)


def tag(text: str, x: float, y: float, **options: Any) -> dict[str, Any]:
    """A word written on the plot."""
    return {"text": text, "x": x, "y": y, "showarrow": False, **options}


def key_entry(name: str, **look: Any) -> Trace:
    """A trace that shows in the legend only."""
    return {"type": "scatter", "name": name, "x": [None], "y": [None], "hoverinfo": "skip", **look}
