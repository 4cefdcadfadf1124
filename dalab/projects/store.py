"""Projects on disk: a folder for each browser, and in it one for each project.

A change is made to the project as it is on disk at that moment, under a lock, so that no tab or
server undoes another's. It takes effect when project.json is replaced.
"""

import hashlib
import math
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import platformdirs
from filelock import FileLock

from dalab.errors import InputError
from dalab.projects import snapshots
from dalab.projects.limits import LEAST_BYTES, Limits
from dalab.projects.project import Project
from dalab.runtime import cache
from dalab.runtime.files import (
    atomic_write,
    private_folder,
    remove_orphaned_scratch,
    scratch_folder,
)

INDEX = "project.json"
ID, OWNER = re.compile(r"project-[0-9a-f]{12}"), re.compile(r"browser-[0-9a-f]{32}")
GONE = "That project is not here. It was deleted, or it belongs to another browser."
DAY = 24 * 3600

Change = Callable[[Project], Project]


def root() -> Path:
    given = os.environ.get("DALAB_PROJECTS")
    return Path(given or Path(platformdirs.user_data_dir("dalab"), "projects")).absolute()


@contextmanager
def _locked() -> Iterator[None]:
    try:
        root().mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(root() / ".lock", mode=0o600):
            yield
    except OSError as error:
        raise InputError(f"The change could not be saved: {error.strerror}.") from error


class Store:
    """The projects of one browser."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self.folder, self.limits = folder, limits
        self._read: dict[str, tuple[bytes, Project]] = {}

    @classmethod
    def of(cls, secret: str, limits: Limits) -> Store:
        """The folder's name does not give away the browser's secret."""
        return cls(root() / f"browser-{hashlib.sha256(secret.encode()).hexdigest()[:32]}", limits)

    @classmethod
    def all(cls, limits: Limits) -> list[Store]:
        return [cls(p, limits) for p in sorted(root().glob("*")) if OWNER.fullmatch(p.name)]

    def ids(self) -> list[str]:
        """The latest in use first."""
        found = [p.name for p in self.folder.glob("*") if ID.fullmatch(p.name)]
        return sorted(found, key=self.last_used, reverse=True)

    def last_used(self, id_: str) -> float:
        with suppress(OSError):
            return (self.folder / id_ / INDEX).stat().st_mtime
        return time.time()

    def use(self, id_: str) -> None:
        with suppress(OSError):
            os.utime(self.folder / id_ / INDEX)

    def get(self, id_: str) -> Project:
        if not ID.fullmatch(id_):
            raise InputError(GONE)
        try:
            content = (self.folder / id_ / INDEX).read_bytes()
        except OSError:
            raise InputError(GONE) from None
        known = self._read.get(id_)
        if not known or known[0] != content:
            known = self._read[id_] = content, Project.parse(content, id_, self.folder / id_)
        return known[1]

    def forget(self, id_: str) -> None:
        self._read.pop(id_, None)

    @contextmanager
    def incoming(self, size: int) -> Iterator[Path]:
        """A folder for that many bytes of new files, on their way into a project."""
        with _locked():
            self.limits.check(self.folder, size)
            scratch = scratch_folder(private_folder(self.folder))
        with scratch as folder:
            yield Path(folder)

    def create(self, project: Project, edit: Callable[[Path], object] | None = None) -> Project:
        """`edit` fills the folder of its files."""
        id_ = f"project-{secrets.token_hex(6)}"
        with self.incoming(LEAST_BYTES) as scratch, _locked():
            folder = private_folder(scratch / id_)
            expires = self.limits.days < math.inf
            self._save(replace(project, folder=folder, snapshot="", expires=expires), edit)
            folder.rename(self.folder / id_)
            return self.get(id_)

    def change(
        self, id_: str, change: Change = lambda p: p, edit: Callable[[Path], object] | None = None
    ) -> Project:
        """`edit` changes the folder of its files, in the same step."""
        with _locked():
            self._save(change(self.get(id_)), edit)
            project = self.get(id_)
            _remove_leftovers(project)
            return project

    def _save(self, project: Project, edit: Callable[[Path], object] | None) -> None:
        assert project.folder
        folder, index = project.folder, project.folder / INDEX
        if not index.exists() or self.get(project.id).name != project.name:
            project = replace(project, name=self._unused_name(project.name))
        if edit:
            new = folder / f"files-{secrets.token_hex(4)}"
            try:
                snapshots.copy(project.files, new)
                edit(new)
                for top, _, _ in os.walk(new):
                    os.chmod(top, 0o700)
            except BaseException:
                shutil.rmtree(new, ignore_errors=True)
                raise
            project = replace(project, snapshot=new.name)
        content = project.to_json()
        # A few answers are always saved, so that a full disk stops nobody's work.
        if (growth := len(content) - (index.stat().st_size if index.exists() else 0)) > LEAST_BYTES:
            self.limits.check(self.folder, growth)
        with atomic_write(index, private=True) as file:
            file.write(content)

    def _unused_name(self, name: str) -> str:
        taken = set()
        for id_ in self.ids():
            with suppress(InputError):
                taken.add(self.get(id_).name)
        numbered = (f"{name} ({number})" for number in count(2))
        return next(each for each in chain([name], numbered) if each not in taken)

    def delete(self, id_: str) -> None:
        """With all that was computed from it."""
        if not ID.fullmatch(id_):
            raise InputError(GONE)
        with _locked(), suppress(FileNotFoundError), scratch_folder(self.folder) as trash:
            (self.folder / id_).rename(Path(trash, id_))
        with _locked(), suppress(OSError):
            self.folder.rmdir()
        self.forget(id_)
        cache.forget(self.folder / id_)

    def sweep(self) -> None:
        """Removes what a kill has left, and the projects that have expired."""
        remove_orphaned_scratch(self.folder)
        for id_ in self.ids():
            with suppress(InputError):
                with _locked():
                    _remove_leftovers(project := self.get(id_))
                if project.expires and time.time() - self.last_used(id_) > self.limits.days * DAY:
                    self.delete(id_)


def sweep(limits: Limits) -> None:
    """The same for every browser. Over the limit, the projects' caches go too."""
    remove_orphaned_scratch()
    for store in Store.all(limits):
        store.sweep()
    if limits.is_full(root()):
        for folder in root().glob("browser-*/project-*/cache"):
            shutil.rmtree(folder, ignore_errors=True)


def _remove_leftovers(project: Project) -> None:
    assert project.folder
    for path in project.folder.glob("files-*"):
        if path != project.files:
            shutil.rmtree(path, ignore_errors=True)
    for path in project.folder.glob(".*.part"):
        path.unlink()
