"""The `dalab` command. Each command imports what it needs, so that `--help` is quick."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer
from typer.main import get_group

import dalab
from dalab.cli import data, later, projects, run, shift, studies
from dalab.errors import InputError

app = typer.Typer(
    help="Explore unsupervised domain adaptation. With no command, dalab opens the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("open")(run.open_app)
for command in (
    run.run,
    run.ask,
    later.predict,
    shift.diagnose,
    studies.sweep,
    studies.ablate,
    studies.compare,
    studies.reproduce,
):
    app.command()(command)
app.add_typer(data.app, name="data")
app.add_typer(projects.app, name="projects")


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"dalab {dalab.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def _flag(keyword: str) -> str:
    from dalab.data.reading import flag

    return "--of" if keyword == "target" else flag(keyword)


def _explained(error: Exception) -> str | None:
    """The message of an error that the user can correct."""
    if isinstance(error, InputError):
        return error.worded(_flag)
    from dalab.runs.estimators.importing import own_fault

    return own_fault(error) or (str(error) if isinstance(error, OSError) else None)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0] not in (*get_group(app).commands, "--help", "--version"):
        arguments = ["open", *arguments]
    if isinstance(sys.stdout, TextIOWrapper):  # a terminal may lack the letters of a name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="dalab", obj=arguments)  # for a command that repeats itself
    except Exception as error:
        if not (words := _explained(error)):
            raise
        typer.echo(f"Error: {words}", err=True)
        sys.exit(2)
