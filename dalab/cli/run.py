"""`dalab` and `dalab run`."""

import json
from typing import Annotated

from typer import Option, echo

from dalab.cli.options import Inputs, with_inputs


def open_app(
    host: Annotated[
        str | None, Option(help="The address to listen on. [default: loopback]")
    ] = None,
    port: Annotated[int | None, Option(min=1, max=65535)] = None,
) -> None:
    """Open the app in a browser."""
    from dalab.serve import serve

    serve(host, port)


@with_inputs
def run(
    inputs: Inputs,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Fit one method on one task."""
    from dalab.study.result import solve, summary, verdict

    task = inputs.run()
    result, baseline = solve(task), solve(task.source_only())
    if as_json:
        echo(json.dumps(summary(result, baseline)))
        return
    echo(f"{task.kind.title}: {task.task}")
    if result.accuracy is not None and baseline.accuracy is not None:
        echo(f"Target accuracy  {result.accuracy:.2%}\nSource only      {baseline.accuracy:.2%}")
        echo(verdict(result.accuracy, baseline.accuracy))
    for note in task.notes:
        echo(f"Note: {note}")
