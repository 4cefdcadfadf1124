"""A run's figures, and with them its report: one HTML file that needs no network."""

import plotly.graph_objects as go

from dalab.plots import shift as shift_plots
from dalab.plots.embedding import LAYOUTS, layout
from dalab.plots.labels import labels_by_domain, shifted_labels
from dalab.plots.plane import PLANE, beside_unadapted, in_own_plane, usual_view
from dalab.plots.rounds import progress_curve
from dalab.plots.scatter import Panel, embeddings
from dalab.plots.style import plain
from dalab.reports.page import Charts, page
from dalab.runs.ladder import best, ladder
from dalab.runs.points import Points
from dalab.runs.result import Result, solve_cached
from dalab.runs.shift import shifts


def before_and_after(result: Result, nearest: Result, view: str | None = None) -> go.Figure:
    view = view or usual_view(result.run.data)
    if view == PLANE:
        return in_own_plane(beside_unadapted(result), height=440)
    run, points = result.run, Points.of(result.run)
    anchor = layout(points.coordinates(nearest), "pca")
    titles = [f"{when} {plain(run.algorithm.title)}" for when in ("Before", "After")]
    panels = [
        Panel(title, layout(points.coordinates(shown), view, anchor), points.predicted(shown))
        for title, shown in zip(titles, (nearest, result), strict=True)
    ]
    return embeddings(run.data, points, panels, "class", LAYOUTS[view], 440)


def report(result: Result) -> bytes:
    run, model = result.run, result.model
    taught = result.score if run.answers else None
    rung, nearest = best(ladder(run)), solve_cached(run.source_only())
    curve = progress_curve(model.history_, rung, model.n_iter_, 280, taught)
    drawn = {s: [*shift_plots.changes(s), shifted_labels(s)] for s in shifts(run)}
    charts = Charts(
        [_html(before_and_after(result, nearest), with_script=True), _html(curve)],
        {shift: list(map(_html, figures)) for shift, figures in drawn.items()},
        _html(labels_by_domain(run.data)),
    )
    return page(result, charts)


def _html(figure: go.Figure, with_script: bool = False) -> str:
    plain_look = go.Figure(figure.to_dict()).update_layout(template="plotly_white")
    config = {"displaylogo": False}
    return plain_look.to_html(full_html=False, include_plotlyjs=with_script, config=config)
