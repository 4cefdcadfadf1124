"""`dalab data`."""

from typing import Annotated

from typer import Argument, Typer, echo

app = Typer(help="List and download the data sets.", no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_datasets() -> None:
    """Show each data set, its domains, and whether it is here."""
    from dalab.data import BUILT_IN, load
    from dalab.data.catalogue import BENCHMARKS, entries

    for name in BUILT_IN:
        echo(f"{name:23}{'built in':16}{', '.join(load(name))}")
    for name in BENCHMARKS:
        here = sum(bool(entry.path) for entry in entries(name))
        status = {0: "not downloaded", len(entries(name)): "here"}.get(here, "partly here")
        echo(f"{name:23}{status:16}{', '.join(entry.domain for entry in entries(name))}")


@app.command("fetch")
def fetch_dataset(name: Annotated[str, Argument(metavar="ID")]) -> None:
    """Download a benchmark's missing files."""
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    from dalab.data.download import fetch, missing_files

    columns = *Progress.get_default_columns(), DownloadColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        tasks = {entry.name: bar.add_task(entry.name, total=None) for entry in missing_files(name)}
        fetch(
            name,
            lambda file, done, size: bar.update(tasks[file], completed=done, total=size or None),
        )
    echo(f"{name} is ready.")
