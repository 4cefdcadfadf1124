"""A run as one HTML file that needs no network."""

from html import escape

import plotly.graph_objects as go

from dalab.plots.bars import share_bars
from dalab.plots.embedding import layout
from dalab.plots.rounds import progress_curve
from dalab.plots.scatter import Panel, embeddings
from dalab.study.outputs import predictions
from dalab.study.overview import class_shares, describe
from dalab.study.points import Points
from dalab.study.result import Result, decisions, headline, verdict
from dalab.study.run import show

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #24292f; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; border: 0; } td, th { padding: .2rem 1.2rem .2rem 0; text-align: left; border: 0; }
pre { background: #f4f5f7; padding: .8rem; white-space: pre-wrap; } small { color: #666; }
"""  # noqa: E501


def report(result: Result, baseline: Result) -> bytes:
    run, points = result.run, Points.of(result.run)
    anchor = layout(points.coordinates(baseline), "pca")
    panels = [
        Panel(title, layout(points.coordinates(shown), "tsne", anchor), points.predicted(shown))
        for title, shown in (("Before", baseline), ("After", result))
    ]
    figures = [
        embeddings(run.data, points, panels, "class", "t-SNE", 440),
        progress_curve(
            result.model.history_, result.truth, baseline.accuracy, result.model.n_iter_, 280
        ),
        share_bars(class_shares(run.data)),
    ]
    charts = [
        go.Figure(figure.to_dict())
        .update_layout(template="plotly_white")
        .to_html(full_html=False, include_plotlyjs=i == 0, config={"displaylogo": False})
        for i, figure in enumerate(figures)
    ]
    guesses = (
        predictions(result).groupby("prediction").confidence.agg(rows="size", confidence="mean")
    )

    def table(pairs: dict[str, str]) -> str:
        rows = (f"<tr><th>{escape(name)}<td>{escape(value)}" for name, value in pairs.items())
        return f"<table>{''.join(rows)}</table>"

    parts = [
        "<!doctype html><html lang=en><meta charset=utf-8><title>dalab report</title>",
        f"<style>{STYLE}</style>",
        f"<h1>{escape(run.kind.title)}: {escape(run.task)}</h1>",
        table(headline(result, baseline)),
        f"<p><b>{escape(verdict(result, baseline))}</b>",
        *(f"<p><small>{escape(note)}</small>" for note in [*decisions(result), *run.notes]),
        *charts[:2],
        "<h2>Predictions</h2>" + guesses.reset_index().to_html(index=False, float_format="%.2f"),
        "<h2>Data</h2>" + describe(run.data).to_html(index=False, float_format="%.2f") + charts[2],
        "<h2>Settings</h2>" + table({name: show(value) for name, value in run.settings.items()}),
        f"<pre>{escape(run.command())}</pre>",
    ]  # fmt: skip
    return "\n".join(parts).encode()
