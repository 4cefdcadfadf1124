"""A project as one file, a zip of project.json and files/; and opening that, or settings."""

import io
import os
import warnings
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from dalab.data import Dataset, in_catalogue, load
from dalab.data import limits as data_limits
from dalab.data.readers.file import File
from dalab.data.readers.folder import PROJECT_FILES, is_project, unzip, visible_in
from dalab.data.reading import BACKBONES, TEXT_MODELS, Reading
from dalab.errors import InputError, count_of
from dalab.projects import snapshots
from dalab.projects.answers import Answers
from dalab.projects.contents import Contents
from dalab.projects.project import MAX_BYTES, Project
from dalab.projects.store import INDEX, Store
from dalab.runs.estimators.method import MethodLike
from dalab.runs.run import Run
from dalab.runs.saved import Saved


def to_file(project: Project) -> bytes:
    content, root = io.BytesIO(), project.files
    with ZipFile(content, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        data = project.data if in_catalogue(project.data) else ""
        archive.writestr(INDEX, replace(project, data=data, folder=None).to_json())
        for top in visible_in(root) if root else ():
            for path in [top, *sorted(top.rglob("*"))]:
                archive.write(path, Path(PROJECT_FILES, path.relative_to(top.parent)))
    return content.getvalue()


def read_project(file: Path, name: str) -> tuple[Project, int]:
    """The project in such a file, and the size of the file once it is unpacked."""
    try:
        with ZipFile(file) as archive, archive.open(INDEX) as index:
            data_limits.check_archive(archive, name)
            content = index.read(MAX_BYTES)
            size = sum(part.file_size for part in archive.infolist())
    except BadZipFile, KeyError, RuntimeError, zlib.error, EOFError:
        content, size = b"", 0
    project = Project.parse(content, name)
    return replace(project, data=project.data if in_catalogue(project.data) else ""), size


def import_file(store: Store, file: Path) -> Project:
    project, size = read_project(file, file.name)
    check_network(project)
    with store.incoming(size) as folder:
        unzip(File(file, file.name), folder)
        snapshots.seal(folder)
        project = replace(project, name=file.stem).named(project.name)
        return store.create(project, lambda root: snapshots.add(folder / PROJECT_FILES, root))


def check_network(project: Project) -> None:
    """A visitor's file must not make the server download a model."""
    if project.reading.backbone not in (None, *BACKBONES):
        raise InputError(f"The app offers these networks only: {', '.join(BACKBONES)}.")
    if project.reading.text_model not in (None, *TEXT_MODELS):
        raise InputError(f"The app offers these text models only: {', '.join(TEXT_MODELS)}.")


def open_run(
    path: str | os.PathLike[str], data: Dataset | None = None, method: MethodLike = None
) -> Run:
    """The run in a settings file or a project's file, on its own data or on `data`. `method` is
    the class or the estimator that it was saved with, if that is not one of dalab's."""
    stored = StoredRun(Path(path))
    run = stored.run(data or stored.data(), method)
    for words in stored.notes(run):
        warnings.warn(words, stacklevel=2)
    return run


class StoredRun:
    """A settings file, or a project's file."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.content: Project | Saved = (
            read_project(file, file.name)[0]
            if is_project(file)
            else Saved.parse(file.read_bytes(), file.name)
        )

    def data(
        self,
        places: Sequence[str] = (),
        progress: Callable[[int, int], object] = lambda *_: None,
        **reading: object,
    ) -> Dataset:
        """Its own, or that at the `places`. The keywords overrule how it says to read them."""
        found = self.content
        if isinstance(found, Saved):
            places = places or found.places(self.file.parent)
            return load(places, progress, **found.reading | reading)
        options = Reading.of(found.reading.given() | reading)
        if places or found.data:
            return load(places or found.data, progress, **options.given())
        return Contents([self.file], [str(self.file)]).data(options, progress)

    def run(
        self, data: Dataset, method: MethodLike = None, task: Sequence[list[str]] | None = None
    ) -> Run:
        found = self.content
        if isinstance(found, Project):
            return found.run(data, method, task)
        found = replace(found, sources=task[0], targets=task[1]) if task else found
        return found.on(data, method)

    def notes(self, run: Run) -> list[str]:
        log = self.content.answers if isinstance(self.content, Project) else ()
        return [
            f"{self.file.name}: {count_of(len(entries), 'answer')} not used, as given for {cause}."
            for cause, entries in Answers.of(log, run).set_aside.items()
        ]
