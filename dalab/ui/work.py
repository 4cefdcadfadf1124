"""The slow calls behind the pages. All visitors share their results, in a bounded cache.

The work runs in the visitor's own script. Each step of it lets Streamlit end that script
when a widget has changed, which is how a stale run is dropped.
"""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from dalab.core.arrays import Array
from dalab.plots.embedding import LAYOUTS, Progress, layout
from dalab.plots.plane import PLANE, beside_unadapted, in_own_plane
from dalab.plots.scatter import HEIGHT, Panel, embeddings, rings
from dalab.plots.style import plain
from dalab.runs.points import MAX_POINTS, points_of
from dalab.runs.result import Result, solve_cached
from dalab.runs.run import Run
from dalab.runtime.cache import remember

NO_ROWS = np.empty(0, int)


def _anchor(run: Run, limit: int) -> Array:
    baseline = run.source_only()
    return remember(
        (baseline.fit_key, "anchor", limit),
        lambda: layout(points_of(run, limit).coordinates(solve_cached(baseline)), "pca"),
    )


def laid_out(result: Result, kind: str, progress: Progress) -> Array:
    """The result's points in two dimensions, facing the same way as all others of its task."""
    run = result.run
    return remember(
        (run.fit_key, kind),
        lambda: layout(
            points_of(run).coordinates(result), kind, _anchor(run, MAX_POINTS), progress
        ),
    )


def picture(
    result: Result,
    kind: str,
    by: str,
    progress: Progress,
    picked: Array = NO_ROWS,
    ringed: Mapping[str, Array] = {},
    height: int = HEIGHT,
) -> str:
    """Explore's embedding before and after, as a figure's JSON."""
    run, data, title = result.run, result.run.data, plain(result.run.algorithm.title)

    def laid() -> go.Figure:
        points, titles = points_of(run), [f"{when} {title}" for when in ("Before", "After")]
        shown = dict(zip(titles, (solve_cached(run.source_only()), result), strict=True))
        panels = [
            Panel(f"<b>{name}</b>", laid_out(each, kind, progress), points.predicted(each))
            for name, each in (shown if run.algorithm.adapts else {title: result}).items()
        ]
        marks = rings(points, panels, ringed)
        return embeddings(data, points, panels, by, LAYOUTS[kind], height, (), picked, marks)

    def draw() -> str:
        if kind == PLANE:
            figure = in_own_plane(beside_unadapted(result), by, height, picked, ringed)
        else:
            figure = laid()
        figure.layout.uirevision = str(hash((run.fit_key, kind)))  # the zoom stays with the layout
        return figure.to_json(validate=False)

    if len(picked) or ringed:
        return draw()
    names = tuple(data), tuple(data.group_names)
    return remember((run.key, names, run.sources, run.targets, kind, by, height), draw)


def frames_of(result: Result, kind: str, limit: int, progress: Progress) -> list[Array]:
    """A layout of the raw space and of each round. Each starts from the one before."""

    def lay_out() -> list[Array]:
        frames, count = [_anchor(result.run, limit)], result.model.n_iter_ + 1
        for number in range(count):
            progress(number / count)
            frames.append(
                layout(points_of(result.run, limit).coordinates(result, number), kind, frames[-1])
            )
        return frames[1:]

    return remember((result.run.fit_key, kind, "frames"), lay_out)
