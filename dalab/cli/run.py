"""`dalab`, `dalab run`, `dalab ask` and `dalab predict`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, echo

from dalab.cli.options import Inputs, Plot, check_plot, with_inputs, write_plot
from dalab.errors import InputError, listed

if TYPE_CHECKING:
    from dalab.runs.result import Result

Out = Annotated[Path | None, Option(help="Write the predictions here as CSV.")]


@with_inputs
def open_app(
    inputs: Inputs,
    host: Annotated[
        str | None, Option(help="The address to listen on. [default: loopback]")
    ] = None,
    port: Annotated[int | None, Option(min=1, max=65535)] = None,
) -> None:
    """Open the app in a browser, on DATA if it is given. Each --method module:Class is added."""
    from dalab.serve import serve

    added = []
    if inputs.method:
        from dalab.data import TITLES
        from dalab.runs.estimators.importing import import_methods

        added = import_methods(inputs.method)
        if not inputs.data and not inputs.settings:
            inputs.data = [next(iter(TITLES))]
    opening = inputs.run(several_methods=True) if inputs.data or inputs.settings else None
    serve(host, port, opening, added)


@with_inputs
def run(
    inputs: Inputs,
    out: Out = None,
    features: Annotated[Path | None, Option(help="Write the adapted features here as CSV.")] = None,
    save: Annotated[Path | None, Option(help="Write the settings here as JSON.")] = None,
    report: Annotated[Path | None, Option(help="Write an HTML report here.")] = None,
    plot: Plot = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Fit one method on one task."""
    from dalab.runs.result import solve
    from dalab.runs.stored import stored_fits

    check_plot(plot)
    task = inputs.run(out, features, save, report, plot)
    with stored_fits(task, read=bool(task.answers)):
        result = solve(task)
        _write_files(result, out, features, save, report)
        write_plot(result, plot)
        _print_result(result, as_json)


def _write_files(
    result: Result,
    out: Path | None,
    features: Path | None,
    save: Path | None,
    report: Path | None,
) -> None:
    from dalab.runtime.files import write

    if out or features or save:
        from dalab.reports import tables
        from dalab.runs import outputs, saved

        for path, table in (out, outputs.predictions), (features, outputs.adapted_features):
            if path:
                write(path, tables.to_csv(table(result)))
        if save:
            saved.save_run(result.run, save)
    if report:
        from dalab.plots.report import report as html

        write(report, html(result))


def _print_result(result: Result, as_json: bool) -> None:
    from dalab.reports.decisions import decisions
    from dalab.reports.verdict import further_figures, headline, rung_figures, summary, verdict

    task = result.run
    if as_json:
        echo(json.dumps(summary(result)))
        return
    echo(f"{task.algorithm.title}: {task.task}")
    _print_figures(headline(result))  # the rungs can take longer than the fit
    _print_figures(rung_figures(result) | further_figures(result))
    echo(verdict(result).words)
    for note in [*decisions(result), *task.notes]:
        echo(f"Note: {note}")


def _print_figures(figures: dict[str, str]) -> None:
    for name, value in figures.items():
        echo(f"{name:20}{value}")


@with_inputs
def ask(
    inputs: Inputs,
    count: Annotated[int, Option("-n", "--count", min=1, help="How many rows.")] = 20,
    out: Annotated[Path | None, Option(help="Write the sheet here as CSV.")] = None,
) -> None:
    """List the target rows most worth labelling. Fill in `answer`, and pass it to --answers."""
    from dalab.reports.tables import to_csv
    from dalab.runs.questions import ask as choose
    from dalab.runs.result import solve_cached
    from dalab.runs.sheet import has_answers
    from dalab.runs.stored import stored_fits

    task = inputs.run(out)
    if out and out.is_file() and has_answers(task, out):
        raise InputError(f"{out} holds answers. Choose another name, and pass it to --answers.")
    with stored_fits(task):
        _send(to_csv(choose(solve_cached(task), count)), out)
    classes = listed([task.data.class_name(label) for label in task.classes], 20)
    echo(f"Fill in the column `answer` with {classes or 'a number'}, or leave it blank.", err=True)


def _send(content: bytes, out: Path | None) -> None:
    from dalab.runtime.files import write

    if out:
        write(out, content)
    else:
        echo(content, nl=False)
