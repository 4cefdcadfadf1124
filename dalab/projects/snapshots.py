"""A project's files. Each change is made in a new folder of links to the earlier files, so that a
kill leaves either all of it or none."""

import filecmp
import glob
import os
import shutil
from collections.abc import Sequence
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any

from dalab.data.readers.folder import visible_in
from dalab.errors import InputError, listed

REPLACED = ".replaced"  # holds the files that the last change replaced

Upload = tuple[str, Any]  # the name that the browser gave, and the bytes


def write(uploads: Sequence[Upload], folder: Path) -> list[str]:
    """Stores them in an empty folder. Returns notes on those that had to take another name."""
    renamed = []
    for upload in uploads:
        wished, path = _place(upload[0], folder), write_beside(upload, folder)
        renamed += [f"{wished.name} as {path.name}"] * (path != wished)
    return [f"Files of one name were both kept: the later {listed(renamed)}."] if renamed else []


def write_beside(upload: Upload, folder: Path) -> Path:
    """Stores one under a name that is free."""
    name, content = upload
    try:
        path = _free(_place(name, folder))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "its name is not allowed"
        raise InputError(f"Could not store {name}: {cause}.") from None
    return path


def _place(name: str, folder: Path) -> Path:
    """The browser chooses the name, so only plain steps downwards are kept."""
    steps = PurePosixPath(name.replace("\\", "/").replace(":", "_")).parts
    return folder.joinpath(*[step for step in steps if step.strip("/. ")] or ["file"])


def _free(path: Path) -> Path:
    stem, dot, endings = path.name.partition(".")
    numbered = (path.with_name(f"{stem} ({n}){dot}{endings}") for n in count(2))
    return next(each for each in numbered if not each.exists()) if path.exists() else path


def copy(old: Path | None, new: Path) -> None:
    def link(source: str, target: str) -> None:
        try:
            os.link(source, target)
        except OSError:  # some file systems have no links
            shutil.copy(source, target)

    new.mkdir(exist_ok=True)
    if old:
        unwanted = shutil.ignore_patterns(REPLACED)
        shutil.copytree(old, new, ignore=unwanted, copy_function=link, dirs_exist_ok=True)


def add(incoming: Path, root: Path) -> None:
    """Each file or folder in `incoming` replaces the one of its name, in a folder too."""
    for path in visible_in(incoming):
        place = root / path.name
        if path.is_file() and not place.exists():
            place = next(root.glob(f"[!.]*/{glob.escape(path.name)}"), place)
        if path.is_file() and place.is_file() and filecmp.cmp(path, place, shallow=False):
            continue
        if place.exists():
            (root / REPLACED).mkdir(exist_ok=True)
            place.rename(root / REPLACED / path.name)
        path.rename(place)


def replaced(root: Path) -> list[Path]:
    return visible_in(root / REPLACED)


def restore(old: Path, root: Path) -> None:
    """Brings back what was replaced in `old`, under other names, beside what replaced it."""
    for path in replaced(old):
        beside = next(root.glob(f"*/{glob.escape(path.name)}"), root / path.name)
        (shutil.copytree if path.is_dir() else shutil.copy)(path, _free(beside))


def items(root: Path | None) -> list[str]:
    """What can be removed: each file, and each thing in a folder."""
    if root is None:
        return []
    inside = (visible_in(path) if path.is_dir() else [path] for path in visible_in(root))
    return [p.relative_to(root).as_posix() + "/" * p.is_dir() for paths in inside for p in paths]


def remove(name: str, root: Path) -> None:
    """`name` is one of the `items`."""
    path = root / name
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    if path.parent != root and path.parent.is_dir() and not visible_in(path.parent):
        shutil.rmtree(path.parent)


def seal(folder: Path) -> None:
    """Closes all that it holds to other accounts, and waits until it is on the disk."""
    for top, _, names in os.walk(folder):
        os.chmod(top, 0o700)
        for name in names:
            with open(os.path.join(top, name), "rb+") as file:
                os.chmod(file.name, 0o600)
                os.fsync(file.fileno())
