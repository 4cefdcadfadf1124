"""What a folder holds: data files or pictures, and whatever else."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from zipfile import ZipFile

from dalab.data import limits, picture
from dalab.data.readers.file import File
from dalab.data.readers.formats import READERS
from dalab.errors import InputError, count_of, damage_reported, listed
from dalab.runtime.files import scratch_folder

HIDDEN = re.compile(r"\..*|~\$.*|__macosx|thumbs\.db|desktop\.ini", re.IGNORECASE)
DOCUMENTATION = re.compile(r"(read_?me|licen[cs]e|notes?)(\.txt)?", re.IGNORECASE)
PROJECT_SUFFIX, PROJECT_FILES = ".dalab", "files"  # a zip file, and the folder of data in it
PICTURES_PER_TABLE = 5  # with more than this, the tables only describe the pictures


@dataclass(frozen=True)
class Folder:
    files: dict[PurePath, Path]  # the data, by its name inside the folder, in natural order
    of_pictures: bool
    others: list[PurePath]

    @classmethod
    def at(cls, root: Path, title: str) -> "Folder":
        found = files_under(root)
        tables = [name for name in found if _is_data(name)]
        tables = [name for name in tables if not name.parts[1:]] or tables
        pictures = [name for name in found if name.parts[1:] and is_picture(name)]
        if not tables and not pictures:
            held = f" It holds {listed(list(found))}." if found else ""
            raise InputError(f"{title} holds no data files, and no folders of pictures.{held}")
        of_pictures = len(pictures) > PICTURES_PER_TABLE * len(tables)
        used = {name: found[name] for name in (pictures if of_pictures else tables)}
        return cls(used, of_pictures, [name for name in found if name not in used])


def left_out(names: list[PurePath]) -> list[str]:
    shown = listed([name.as_posix() for name in names])
    return [f"{count_of(len(names), 'file')} not read: {shown}."] if names else []


def files_under(root: Path) -> dict[PurePath, Path]:
    """All but the hidden ones, by their names inside `root`."""
    found: dict[PurePath, Path] = {
        Path(top, name).relative_to(root): Path(top, name)
        for top, _, names in os.walk(root, followlinks=True)
        for name in names
    }
    seen = [name for name in found if not any(map(HIDDEN.fullmatch, name.parts))]
    seen.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name)))
    return {name: found[name] for name in seen}


def is_picture(name: PurePath) -> bool:
    return name.suffix.lower() in picture.SUFFIXES


def is_zip(name: PurePath) -> bool:
    return name.suffix.lower() == ".zip"


def is_project(name: PurePath) -> bool:
    return name.suffix.lower() == PROJECT_SUFFIX


def visible_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if not path.name.startswith("."))


def _is_data(name: PurePath) -> bool:
    readable = is_zip(name) or File(Path(name), name.name).suffix in READERS
    return readable and not DOCUMENTATION.fullmatch(name.name)


def unzip(file: File, folder: Path) -> None:
    with damage_reported(file.name), ZipFile(file.path) as archive:
        limits.check_archive(archive, file.name)
        if any(part.flag_bits & 1 for part in archive.infolist()):
            raise InputError(f"{file.name} has a password. Unpack it first.")
        archive.extractall(folder)


@contextmanager
def unzipped(file: File) -> Iterator[tuple[Path, Path]]:
    """A folder with the archive's content, and the one in it that holds all the rest."""
    with scratch_folder() as folder:
        unzip(file, Path(folder))
        root = Path(folder)
        while len(tops := {name.parts[0] for name in files_under(root)}) == 1:
            if not (inner := root / tops.pop()).is_dir():
                break
            root = inner
        yield Path(folder), root
