"""The Data page's files: adding, replacing and removing them; settings and projects among them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from dalab.errors import listed
from dalab.projects import snapshots, uploads
from dalab.projects.project import Project
from dalab.ui import project_list, projects, state, widgets
from dalab.ui.picker import on_data
from dalab.ui.text import literal, tell

MOST_LISTED = 24


def receive(project: Project | None) -> None:
    """The uploader. `project` is the open one, if that has files of its own."""
    ways = {"files": "Files", "folder": "A folder"}
    folder = widgets.switch("from", "Upload", ways, "files") == "folder"
    what = "pictures as domain/class/picture, or data files" if folder else (
        "tables, arrays, a zip file, saved settings or a downloaded project"
    )  # fmt: skip
    widgets.uploader(
        f"uploader-{folder}",
        f"Add to **{literal(project.name)}**: {what}" if project else f"Start a project: {what}",
        partial(_add, state.one("data"), project.id if project else None),
        accept_multiple_files="directory" if folder else True,
    )


def _add(shown: str, id_: str | None, files: Sequence[Any]) -> None:
    if not id_ and state.one("data") != shown and projects.is_project(state.one("data")):
        id_ = state.one("data")  # the upload before this one has just made it
    project, notes = uploads.receive(
        projects.tab().store, id_, [(file.name, file.getvalue()) for file in files]
    )
    for words in notes:
        tell(words)
    state.choose(on_data(project.id))
    if project.data or (project.id != id_ and project.method and not project.awaiting):
        state.go("explore", state.choices())


def show_files(project: Project) -> None:
    id_, names = project.id, snapshots.items(project.files)
    if not names:
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="files"):
        for name in names[:MOST_LISTED]:
            remove = partial(projects.change, id_, edit=partial(snapshots.remove, name))
            widgets.button(
                literal(name), f"remove-{id_}-{name}", remove, help="Remove",
                icon=":material/close:", icon_position="right",
            )  # fmt: skip
        if more := names[MOST_LISTED:]:
            st.caption(f"and {len(more):,} more", width="content")
        widgets.button("Remove all", f"remove-{id_}", partial(_remove_all, id_), type="tertiary")
    if project.files and (replaced := [path.name for path in snapshots.replaced(project.files)]):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            words = f"{listed(replaced)} replaced what you had uploaded under that name."
            st.caption(f":material/info: {literal(words)}", width="content")
            restore = partial(projects.change, id_, edit=partial(snapshots.restore, project.files))
            widgets.button("Keep both", f"restore-{project.snapshot}", restore, size="small")


def _remove_all(id_: str) -> None:
    """Answers stay, and count again if their rows come back."""
    store = projects.tab().store
    if store.get(id_).answers:
        store.change(id_, Project.without_files)
        state.choose(on_data("") | {"data": [id_]})
    else:
        store.delete(id_)
        project_list.close()
