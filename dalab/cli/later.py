"""`dalab predict`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Context, Option, echo

from dalab.cli.options import Inputs, with_inputs
from dalab.cli.run import Out, _send
from dalab.errors import InputError


@with_inputs
def predict(
    inputs: Inputs,
    context: Context,
    rows: Annotated[
        Path, Option(exists=True, help="A file of later rows, or a folder of pictures.")
    ],
    of: Annotated[str | None, Option(help="Their target, if there are several.")] = None,
    adapt: Annotated[
        bool, Option("--adapt", help="Fit again, with the rows as a new target.")
    ] = False,
    check_units: Annotated[
        bool, Option(help="Stop if a column seems to be in other units.")
    ] = True,
    out: Out = None,
) -> None:
    """Label later rows of the target. The fit comes from the cache, once it has been made."""
    from dalab.reports.tables import to_csv
    from dalab.runs.new_target import other_units
    from dalab.runs.outputs import label_as_new, label_later, later_rows
    from dalab.runs.result import solve_cached
    from dalab.runs.stored import stored_fits
    from dalab.runtime.files import check_outputs

    check_outputs([out], [rows, *rows.rglob("*")])
    task = inputs.run(out)
    later = later_rows(task, rows, of, adapt)
    if check_units and later.warnings:
        ways = (_again(context, flag) for flag in ("--adapt", "--no-check-units"))
        raise InputError(other_units(later, *ways))
    if adapt:
        table = label_as_new(task, later)
    else:
        with stored_fits(task):
            table = label_later(solve_cached(task), later, check_units=False)
    _send(to_csv(table), out)
    for note in [*task.notes, *table.attrs["notes"]]:
        echo(f"Note: {note}", err=True)


def _again(context: Context, flag: str) -> str:
    """The command as it was typed, with one more flag."""
    import mslex

    verb, *rest = (word for word in context.obj if word != "--check-units")
    return (mslex.join if sys.platform == "win32" else shlex.join)(["dalab", verb, flag, *rest])
