"""Data with two features in its own plane, over its decision regions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from PIL import Image, ImageColor

from dalab.core.arrays import Array
from dalab.data import Dataset
from dalab.data.matrices import dense
from dalab.plots.embedding import LAYOUTS
from dalab.plots.scatter import HEIGHT, Panel, embeddings, rings
from dalab.plots.style import CLASSES, INK, Trace, group_colors, line, plain
from dalab.plots.thumbnails import data_url
from dalab.runs.ladder import NOT_ADAPTED
from dalab.runs.points import Points, points_of
from dalab.runs.regions import Bounds, in_plane, result_regions
from dalab.runs.result import Result, solve_cached
from dalab.runtime.cache import remember

PLANE, CURVE_POINTS = "plane", 150
SHADE, BORDER = 0.2, 0.06  # the regions' opacity; the room around the points, of their range


def views(data: Dataset) -> dict[str, str]:
    """The ways to picture that data, with their titles."""
    return ({PLANE: "Plane"} if in_plane(data) else {}) | LAYOUTS


def usual_view(data: Dataset) -> str:
    return PLANE if in_plane(data) else "tsne"


def beside_unadapted(result: Result) -> list[tuple[str, Result]]:
    titles = NOT_ADAPTED, plain(result.run.algorithm.title)
    results = solve_cached(result.run.unadapted()), result
    return [(f"<b>{title}</b>", each) for title, each in zip(titles, results, strict=True)]


def region_picture(classes: Array, colors: Sequence[str] = CLASSES) -> str:
    """A pixel for each cell, in its class's colour, as a data URL."""
    picture = Image.fromarray((classes % len(colors)).astype(np.uint8))
    picture.putpalette([part for color in colors for part in ImageColor.getrgb(color)])
    return data_url(picture)


def bounds_of(*clouds: Array) -> Bounds:
    xy = np.concatenate(clouds)
    border = BORDER * np.where(np.ptp(xy, axis=0) > 0, np.ptp(xy, axis=0), 1)
    (left, bottom), (right, top) = (xy.min(0) - border).tolist(), (xy.max(0) + border).tolist()
    return left, right, bottom, top


def shading(result: Result, bounds: Bounds, panel: int) -> dict[str, Any]:
    """The result's regions, as one of a layout's images."""
    key = result.run.key, tuple(result.run.data.group_names), bounds, "regions"
    colors = group_colors(result.run.data)[: len(CLASSES)]
    source = remember(key, lambda: region_picture(result_regions(result, bounds), colors))
    (left, right, bottom, top), n = bounds, str(panel + 1) if panel else ""
    return {
        "source": source, "xref": f"x{n}", "yref": f"y{n}", "x": left, "y": top,
        "sizex": right - left, "sizey": top - bottom, "sizing": "stretch", "layer": "below",
        "opacity": SHADE,
    }  # fmt: skip


def in_own_plane(
    results: Sequence[tuple[str, Result]],
    by: str = "class",
    height: int = HEIGHT,
    picked: Array | None = None,
    ringed: Mapping[str, Array] = {},
    bounds: Bounds | None = None,
) -> go.Figure:
    """A panel for each title and result. All are on one data set."""
    run, panels = results[-1][1].run, []
    for title, result in results:
        points = points_of(result.run)
        whose = f" (regions for {plain(run.targets[0])})" * (len(run.targets) > 1)
        panels.append(
            Panel(title + whose, places(result, points), points.predicted(result), points)
        )
    bounds = bounds or bounds_of(*(panel.xy for panel in panels))
    names, marks = axis_names(run.data), rings(points, panels, ringed)
    shown = list(enumerate(result for _, result in results))
    is_curve = points.X.shape[1] == 1
    marks += [_curve(result, bounds, i) for i, result in shown if is_curve]
    figure = embeddings(run.data, points, panels, by, names, height, (), picked, marks, bounds)
    return figure.update_layout(
        images=[shading(result, bounds, i) for i, result in shown if not is_curve]
    )


def axis_names(data: Dataset) -> list[str]:
    return [*map(plain, data.feature_names), "label"][:2]


def places(result: Result, points: Points) -> Array:
    """With one feature, a point's height is its label or, if that is unknown, its prediction."""
    if points.X.shape[1] == 2:
        return dense(points.X)
    truth, heights = result.truth, result.run.pack()[1]
    heights[result.run.first_row() :] = np.where(truth.known, truth.labels, result.predictions)
    return np.c_[dense(points.X), heights[points.position]]


def _curve(result: Result, bounds: Bounds, panel: int) -> Trace:
    x, n = np.linspace(*bounds[:2], CURVE_POINTS), str(panel + 1) if panel else ""
    look = {"type": "scattergl", "mode": "lines", "showlegend": not panel, "hoverinfo": "skip"}
    y = result.predict_later(x[:, None], -1)
    return line("prediction", x, y, INK, xaxis=f"x{n}", yaxis=f"y{n}", **look)
