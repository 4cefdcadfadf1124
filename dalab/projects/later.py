"""Adding a file of later rows to a project, as a new target."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath

from dalab.data import Dataset
from dalab.data.readers.folder import visible_in
from dalab.data.reading import Reading
from dalab.data.tables.columns import titles
from dalab.data.tables.screening import AN_ID, reason_to_exclude
from dalab.data.tables.spelling import fold
from dalab.data.tables.table import Table
from dalab.errors import InputError
from dalab.projects import snapshots
from dalab.projects.contents import Contents
from dalab.projects.project import Project
from dalab.projects.store import Store
from dalab.runs.new_target import adapting
from dalab.runs.run import Run


def add_target(store: Store, project: Project, run: Run, upload: snapshots.Upload) -> Project:
    """`run` is the project's. One that holds no files is copied to a new project that does.

    The files are first read together in a folder apart, so that a failure changes nothing.
    """
    hosts = [] if project.files else run.data.files
    with store.incoming(len(upload[1]) + sum(path.stat().st_size for path in hosts)) as folder:
        snapshots.copy(project.files, folder)
        snapshots.write([(path.name, path.read_bytes()) for path in hosts], folder)
        added = snapshots.write_beside((_unused_name(upload[0], run.data), upload[1]), folder)
        snapshots.seal(folder)
        contents = Contents(visible_in(folder), ())
        reading = _same_roles(run.data, contents.tables(run.data.reading))
        names, new = _names(run.data, contents.data(reading), added)

        def change(now: Project) -> Project:
            now = now.with_run(adapting(run))
            sources, targets, unused = (
                [names.get(name, name) for name in side]
                for side in (now.sources, now.targets, now.unused)
            )
            return replace(
                now, data="", reading=reading, sources=sources, targets=[*targets, *new],
                unused=unused,
            )  # fmt: skip

        if hosts:
            return store.create(change(project), partial(snapshots.add, folder))
        return store.change(project.id, change, lambda root: added.rename(root / added.name))


def _unused_name(name: str, data: Dataset) -> str:
    """Next month's file often has the name of this month's, which may be in a folder or a zip."""
    stem, dot, endings = PurePath(name).name.partition(".")
    while fold(stem) in map(fold, data):
        stem += " (later)"
    return stem + dot + endings


def _same_roles(data: Dataset, tables: Sequence[Table]) -> Reading:
    """The roles that were detected, spelled out so that one more file cannot change them. Columns
    that only that file has are left out, as they are of any later rows."""
    assert data.encoded
    if tables[0].fixed_roles:
        return data.reading
    known, roles = titles(data.encoded.tables), data.encoded.encoder.roles
    extra = [
        title
        for key, title in titles(tables).items()
        if key not in known and reason_to_exclude(tables, key) != AN_ID
    ]
    return replace(
        data.reading,
        label_column=known[roles.label],
        domain_column=known.get(roles.domain or ""),
        ignore_columns=[*data.reading.ignore_columns, *extra],
    )


def _names(before: Dataset, after: Dataset, added: Path) -> tuple[dict[str, str], list[str]]:
    """What each earlier domain is called now, as two of one name take their files' names; and the
    domains of the added file."""
    new = [name for name in after if (table := after[name].table) and added in table.paths]
    earlier = [name for name in after if name not in new]

    def rows(data: Dataset, name: str) -> tuple[str, int]:
        return data[name].table_digest, int(data[name].table_rows[0])

    now = {rows(after, name): name for name in earlier}
    names = {name: name if name in earlier else now.get(rows(before, name), "") for name in before}
    if not new or not all(names.values()):
        raise InputError(f"{added.name} cannot be read together with the project's files.")
    return names, new
