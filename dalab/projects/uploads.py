"""What a batch of uploaded files does to a browser's projects."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from dalab.data.readers.folder import is_project, visible_in
from dalab.errors import InputError, listed
from dalab.projects import snapshots
from dalab.projects.archive import check_network, import_file
from dalab.projects.project import Project
from dalab.projects.store import Store
from dalab.runs.saved import Saved


def receive(
    store: Store, open_id: str | None, uploads: Sequence[snapshots.Upload]
) -> tuple[Project, list[str]]:
    """The project to show next, and notes. Data files join the open project, or start one.

    Settings and a project's file each make a new one, so that they change nothing that is there.
    Settings take the files that came with them, or else a copy of the open project's.
    """
    with store.incoming(sum(len(content) for _, content in uploads)) as folder:
        notes = snapshots.write(uploads, folder)
        snapshots.seal(folder)
        files = [path for path in visible_in(folder) if path.is_file()]
        stored = [path for path in files if path.suffix.lower() == ".json" or is_project(path)]
        if stored[1:]:
            raise InputError(f"Open one at a time: {listed([path.name for path in stored])}.")
        project = _open(store, stored[0]) if stored else None
        add, names = partial(snapshots.add, folder), [path.stem for path in visible_in(folder)]
        if project and project.data and names:
            notes.append(
                f"{stored[0].name} is for a data set of dalab's, so {listed(names)} was left out."
            )
            names = []
        if project and not project.id:
            earlier = None if names or project.data or not open_id else store.get(open_id).files
            return store.create(project, add if names else partial(snapshots.copy, earlier)), notes
        if id_ := project.id if project else open_id:
            return store.change(id_, edit=add if names else None), notes
        if not names:
            raise InputError("Hidden files are not read, and there were no others.")
        return store.create(Project().named(listed(names, 3)), add), notes


def _open(store: Store, file: Path) -> Project:
    """Takes the file out of its folder. Settings give a project that is not stored yet."""
    if is_project(file):
        project = import_file(store, file)
    else:
        check_network(
            project := Project.of_settings(Saved.parse(file.read_bytes(), file.name), file.name)
        )
    file.unlink()
    return project
