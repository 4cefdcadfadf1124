"""Samples as points: the embedding before and after adaptation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dalab.core.arrays import Array
from dalab.data import Dataset
from dalab.plots.style import (
    BAD,
    CLASSES,
    GOOD,
    INK,
    LEGEND,
    MUTED,
    SERIES,
    Trace,
    cycle,
    figure,
    group_colors,
    heading,
    key_entry,
    plain,
    tag,
)
from dalab.plots.words import hover_sentences
from dalab.runs.points import Points
from dalab.runs.run import Run

COLORINGS = {"class": "Class", "domain": "Domain", "correct": "Errors"}
FIXED_LEGEND = LEGEND | {"itemclick": False, "itemdoubleclick": False}
LIT = {
    "selected": {"marker": {"opacity": 1, "size": 10}},
    "unselected": {"marker": {"opacity": 0.1}},
}
RINGS = {"answered": (13, INK, 1.5), "question": (22, BAD, 3)}  # size, colour and width
HEIGHT = 282
MARGIN = {"l": 20, "r": 4, "t": 26, "b": 32, "pad": 0}


@dataclass(frozen=True)
class Panel:
    title: str
    xy: Array
    predicted: Array  # as `Points.predicted` gives
    points: Points | None = None  # if they are not the figure's


def colorings(run: Run) -> dict[str, str]:
    """Those that make sense: without labels, no error is known."""
    labelled = any(run.data[name].labelled.any() for name in run.targets)
    titles = COLORINGS | {"class": run.kind.noun.title()}
    return {by: title for by, title in titles.items() if labelled or by != "correct"}


def color_groups(
    data: Dataset, points: Points, predicted: Array, by: str, guessed: bool = False
) -> tuple[Array, list[tuple[str, str]]]:
    """Each point's group, and each group's name and colour. A target point's class is its true
    one, unless that is unknown or `guessed` is set."""
    if by == "domain":
        return points.domain, [(name, cycle(SERIES, i)) for i, name in enumerate(data)]
    if by == "correct":
        judged = points.in_target & (points.label >= 0)
        if not data.classes:  # a number is close if it is in the true range or the next
            gap = predicted - points.label
            key = [
                ("not scored", MUTED),
                ("close", GOOD),
                ("too high", BAD),
                ("too low", CLASSES[4]),
            ]
            return np.where(judged, 1 + (gap > 1) + 2 * (gap < -1), 0), key
        groups = np.where(judged, 1 + (predicted != points.label), 0)
        return groups, [("not scored", MUTED), ("right", GOOD), ("wrong", BAD)]
    key = list(zip(data.group_names, group_colors(data), strict=True))
    return np.where(guessed or points.label < 0, predicted, points.label), key


def colors(groups: Array, key: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """Marker colours as numbers on a scale, for points that must stay in one trace."""
    shades = [shade for _, shade in key] * (2 if len(key) == 1 else 1)
    scale = [[i / (len(shades) - 1), shade] for i, shade in enumerate(shades)]
    return {
        "color": groups.astype(np.int16),
        "colorscale": scale,
        "cmin": 0,
        "cmax": len(shades) - 1,
    }


def legend(entries: Sequence[tuple[str, str]], **marker: Any) -> list[Trace]:
    return [
        key_entry(plain(name), mode="markers", marker={"color": color, "size": 9, **marker})
        for name, color in entries
    ]


def key_traces(
    key: Sequence[tuple[str, str]], shown: set[int], target: str = "target"
) -> list[Trace]:
    """The legend. It lists the groups only if each has a colour of its own."""
    sides = legend([("source", MUTED)], **side_marker(False, 0))
    sides += legend([(target, MUTED)], **side_marker(True, 0))
    groups = [key[group] for group in sorted(shown)]
    if len(groups) > len(CLASSES):
        groups = [(f"{len(groups)} groups share colours: hover for names", "rgba(0,0,0,0)")]
    return sides + legend(groups, symbol="square")


def side_marker(is_target: bool, n_points: int) -> dict[str, Any]:
    """Both sides are circles, because WebGL starts a second program for any other symbol."""
    size = 7 if n_points < 1000 else 5 if n_points < 2500 else 4
    if is_target:
        return {"size": size + 2, "line": {"width": 0.7 if size > 4 else 0.35, "color": INK}}
    return {"size": size, "opacity": 0.42}


def blank_axis(name: str, **options: Any) -> dict[str, Any]:
    quiet = {"showticklabels": False, "showgrid": False, "zeroline": False}
    frame = {"showline": True, "mirror": True, "linecolor": "rgba(138,144,153,0.35)"}
    return {
        "title": {"text": name, "standoff": 6, "font": {"size": 12}},
        **quiet,
        **frame,
        **options,
    }


def _name_inside(name: str, right: float) -> dict[str, Any]:
    """The horizontal axis's name, in the panel's corner, where it takes no height."""
    place = {"xref": "paper", "yref": "paper", "xanchor": "right", "yanchor": "bottom"}
    return tag(name, right, 0, font={"size": 12}, **place)


def sample_note(points: Points) -> list[dict[str, Any]]:
    """Says so, above the picture's right corner, if it leaves rows out."""
    text = f"A sample: {len(points):,} of {points.total:,} rows"
    place = {"xref": "paper", "yref": "paper", "xanchor": "right", "yanchor": "bottom"}
    return [tag(text, 1, 1, font={"size": 12}, **place)] if len(points) < points.total else []


def _class_tags(
    xy: Array, groups: Array, key: Sequence[tuple[str, str]], **place: Any
) -> list[dict[str, Any]]:
    """With more classes than colours, the largest compact ones are named where they lie."""
    tags, sizes = [], np.bincount(groups)
    look = {"font": {"size": 11, "color": "#24292f"}, "bgcolor": "rgba(255,255,255,0.75)"}
    for group in np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), 20)]:
        members = xy[groups == group]
        offsets = np.abs(members - np.median(members, 0)).sum(1)
        if np.median(offsets) < 0.4 * xy.std():
            x, y = members[offsets.argmin()].tolist()
            tags.append(tag(f"<b>{plain(key[group][0])}</b>", x, y, **look, **place))
    return tags


def _dots(
    points: Points,
    xy: Array,
    groups: Array,
    key: Sequence[tuple[str, str]],
    picked: Array | None,
    sentences: Array,
) -> Iterator[Trace]:
    """A trace for each side and colour, because a browser is slow to colour points one by one."""
    names = np.array([plain(name) for name, _ in key], object)
    shades, shade = np.unique([color for _, color in key], return_inverse=True)
    for is_target, side in (False, "source"), (True, "target"):
        for i, color in enumerate(shades.tolist()):
            rows = np.flatnonzero((points.in_target == is_target) & (shade[groups] == i))
            positions = points.position[rows]
            trace = {
                "type": "scattergl", "mode": "markers", "showlegend": False,
                "x": xy[rows, 0], "y": xy[rows, 1], "customdata": positions.tolist(),
                "marker": {"color": color} | side_marker(is_target, len(groups)),
                "text": (names[groups[rows]] + sentences[rows]).tolist(),
                "hovertemplate": f"%{{text}}<extra>{side}</extra>",
            }  # fmt: skip
            if picked is not None and len(picked):
                lit = np.flatnonzero(np.isin(positions, picked))
                trace |= LIT | {"selectedpoints": lit.tolist()}
            if len(rows):
                yield trace


def rings(points: Points, panels: Sequence[Panel], rows: Mapping[str, Array]) -> list[Trace]:
    """Rings around target rows of the last panel, under a name from RINGS."""
    n, xy = str(len(panels)) if panels[1:] else "", panels[-1].xy[points.in_target]
    traces = []
    for name, positions in rows.items():
        if len(at := xy[np.isin(points.target_row, positions)]):
            size, color, width = RINGS[name]
            look = {
                "size": size,
                "color": "rgba(0,0,0,0)",
                "line": {"color": color, "width": width},
            }
            traces.append({
                "type": "scattergl", "mode": "markers", "name": name, "x": at[:, 0], "y": at[:, 1],
                "marker": look, "hoverinfo": "skip", "xaxis": f"x{n}", "yaxis": f"y{n}",
            })  # fmt: skip
    return traces


def embeddings(
    data: Dataset,
    points: Points,
    panels: Sequence[Panel],
    by: str,
    kind: str | Sequence[str],
    height: int = HEIGHT,
    beneath: Sequence[Trace] = (),
    picked: Array | None = None,
    above: Sequence[Trace] = (),
    bounds: Sequence[float] = (),
) -> go.Figure:
    """Panels side by side, with the `picked` points lit up. `by` is one of COLORINGS, or
    "prediction". A mark's `customdata` is its point's position. `kind` names the layout, or each
    axis. `bounds` fixes the left, right, bottom and top edges."""
    across, up = (f"{kind} 1", f"{kind} 2") if isinstance(kind, str) else kind
    wide, tall = ({"range": bounds[i : i + 2]} if bounds else {} for i in (0, 2))
    traces: list[Trace] = [*beneath]
    layout: dict[str, Any] = {"annotations": [], "dragmode": "zoom" if picked is None else "lasso"}
    shown: set[int] = set()
    for i, panel in enumerate(panels):
        n = str(i + 1) if i else ""
        left = 1.015 * i / len(panels)
        right = min(1, left + 1.015 / len(panels) - 0.015)
        layout[f"xaxis{n}"] = blank_axis("", domain=[left, right], anchor=f"y{n}", **wide)
        layout[f"yaxis{n}"] = blank_axis("" if i else up, anchor=f"x{n}", **tall)
        layout["annotations"].extend([heading(panel.title, left), _name_inside(across, right)])
        own = panel.points or points
        groups, key = color_groups(data, own, panel.predicted, by, by == "prediction")
        shown |= set(groups.tolist())
        for dots in _dots(own, panel.xy, groups, key, picked, hover_sentences(data, own)):
            traces.append(dots | {"xaxis": f"x{n}", "yaxis": f"y{n}"})
        if by == "class" and len(key) > len(CLASSES):
            layout["annotations"] += _class_tags(panel.xy, groups, key, xref=f"x{n}", yref=f"y{n}")
    layout["annotations"] += sample_note(points)
    known = by == "class" and (points.label[points.in_target] >= 0).any()
    target = "target" + (", true" if known else ", predicted") * (by in ("class", "prediction"))
    return figure(
        [*traces, *above, *key_traces(key, shown, target)],
        height,
        margin=MARGIN,
        legend=FIXED_LEGEND,
        **layout,
    )
