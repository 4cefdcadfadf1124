"""A run as one HTML page."""

from dataclasses import dataclass
from html import escape

from dalab.reports.decisions import decisions
from dalab.reports.shift import how_much, what_to_expect, where
from dalab.reports.verdict import further_figures, headline, rung_figures, verdict
from dalab.runs.outputs import predictions
from dalab.runs.overview import describe
from dalab.runs.result import Result
from dalab.runs.run import show
from dalab.runs.shift import Shift

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #24292f; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; border: 0; } td, th { padding: .2rem 1.2rem .2rem 0; text-align: left; border: 0; }
pre { background: #f4f5f7; padding: .8rem; white-space: pre-wrap; } small { color: #666; }
"""  # noqa: E501


@dataclass(frozen=True)
class Charts:
    """As HTML, by the section that they go in."""

    run: list[str]
    shifts: dict[Shift, list[str]]
    data: str


def page(result: Result, charts: Charts) -> bytes:
    run = result.run
    rows = predictions(result)
    if run.classes:
        guesses = rows.groupby("prediction").confidence.agg(rows="size", confidence="mean")
    else:
        guesses = rows[["prediction", "low", "high"]].describe()[1:].rename_axis("statistic")
    guesses, style = guesses.reset_index(), "%.2f" if run.classes else "%.4g"

    def table(pairs: dict[str, str]) -> str:
        rows = (f"<tr><th>{escape(name)}<td>{escape(value)}" for name, value in pairs.items())
        return f"<table>{''.join(rows)}</table>"

    settings = {name: show(value) for name, value in run.settings.items()}
    domains = describe(run.data).to_html(index=False)
    scores = headline(result) | rung_figures(result) | further_figures(result)
    parts = [
        "<!doctype html><html lang=en><meta charset=utf-8><title>dalab report</title>",
        f"<style>{STYLE}</style>",
        f"<h1>{escape(run.algorithm.title)}: {escape(run.task)}</h1>",
        table(scores),
        f"<p><b>{escape(verdict(result).words)}</b>",
        *(f"<p><small>{escape(note)}</small>" for note in [*decisions(result), *run.notes]),
        *charts.run,
        "<h2>Predictions</h2>" + guesses.to_html(index=False, float_format=style),
        *(_shift(shift, drawn) for shift, drawn in charts.shifts.items()),
        "<h2>Data</h2>" + domains + charts.data,
        "<h2>Settings</h2>" + table(settings),
        f"<pre>{escape(run.command())}</pre>",
    ]  # fmt: skip
    return "\n".join(parts).encode()


def _shift(shift: Shift, charts: list[str]) -> str:
    tables = [shift.evidence.reset_index(), shift.sources.reset_index()]
    return "\n".join([
        f"<h2>The shift to {escape(shift.target)}</h2>",
        f"<p><b>{escape(shift.sentence)}</b> {escape(shift.advice)}",
        *(f"<p>{escape(say(shift))}" for say in (how_much, where, what_to_expect)),
        *(f"<p>{table.to_html(index=False, float_format='%.3f')}" for table in tables),
        *charts,
        f"<p>{escape(shift.unfamiliar_sentence)} <small>{escape(' '.join(shift.notes))}</small>",
    ])  # fmt: skip
