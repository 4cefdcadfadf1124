"""`dalab projects`: those of every browser, for the account that runs the app."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer, echo

from dalab.errors import InputError

if TYPE_CHECKING:
    from dalab.projects.store import Store

app = Typer(help="List, export and delete projects.", no_args_is_help=True, rich_markup_mode=None)
Id = Annotated[str, Argument(metavar="ID")]


def _stores() -> dict[str, Store]:
    """By the id of each project."""
    from dalab.projects.limits import Limits
    from dalab.projects.store import Store

    return {id_: store for store in Store.all(Limits()) for id_ in store.ids()}


def _store_of(id_: str) -> Store:
    if store := _stores().get(id_):
        return store
    raise InputError(f"No project has the id {id_!r}. See `dalab projects list`.")


@app.command("list")
def list_projects() -> None:
    """Show each project's id, the day of its last use, and its name."""
    for id_, store in _stores().items():
        try:
            name = store.get(id_).name
        except InputError as error:
            name = str(error)
        echo(f"{id_}  {time.strftime('%Y-%m-%d', time.localtime(store.last_used(id_)))}  {name}")


@app.command()
def export(id_: Id, file: Annotated[Path, Argument(help="Ends in .dalab.")]) -> None:
    """Write a project as one file, which the Data page and every command open."""
    from dalab.data.readers.folder import PROJECT_SUFFIX, is_project
    from dalab.projects.archive import to_file
    from dalab.runtime.files import check_outputs, write

    if not is_project(file):
        raise InputError(f"{file.name} must end in {PROJECT_SUFFIX}.")
    check_outputs([file])
    write(file, to_file(_store_of(id_).get(id_)))


@app.command()
def delete(id_: Id) -> None:
    """Delete a project, with its files and answers."""
    _store_of(id_).delete(id_)
