"""What a folder holds: data files or pictures, and whatever else."""

import os
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from zipfile import ZipFile, ZipInfo

from dalab.data import limits, picture
from dalab.data.readers.failures import failures_reported
from dalab.data.readers.file import File, numeric_order
from dalab.data.readers.formats import READERS
from dalab.data.readers.parquet import is_parquet_folder
from dalab.errors import InputError, count_of, listed

HIDDEN = re.compile(r"\..*|~\$.*|__macosx|_success|thumbs\.db|desktop\.ini", re.IGNORECASE)
DOCUMENTATION = re.compile(r"(read_?me|licen[cs]e|notes?)(\.txt)?", re.IGNORECASE)
PROJECT_SUFFIX, PROJECT_FILES = ".dalab", "files"  # a zip file, and the folder of data in it
UTF8_FLAG = 0x800
PICTURES_PER_TABLE = 5  # with more pictures than this for each table, the pictures are the data


@dataclass(frozen=True)
class Folder:
    files: dict[PurePath, Path]  # the data, by its name inside the folder, in natural order
    of_pictures: bool
    others: list[PurePath]

    @classmethod
    def at(cls, root: Path, title: str) -> Folder:
        found = files_under(root)
        tables = [name for name in found if _is_data(name) or found[name].is_dir()]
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
    """All but the hidden ones, by their names inside `root`. A Parquet folder counts as a file."""
    found: dict[PurePath, Path] = {}
    for top, folders, names in os.walk(root, followlinks=True):
        tables = [name for name in folders if is_parquet_folder(Path(top, name))]
        folders[:] = [name for name in folders if name not in tables]
        found |= {Path(top, name).relative_to(root): Path(top, name) for name in names + tables}
    seen = [name for name in found if not any(map(HIDDEN.fullmatch, name.parts))]
    return {name: found[name] for name in sorted(seen, key=numeric_order)}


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


def unzip(file: File, folder: Path) -> dict[str, str]:
    """Returns the archive's own name for each unpacked file."""
    with failures_reported(file.name, file.path), ZipFile(file.path) as archive:
        limits.check_archive(archive, file.name)
        if any(part.flag_bits & 1 for part in archive.infolist()):
            raise InputError(f"{file.name} has a password. Unpack it first.")
        members = {}
        for part in archive.infolist():
            stored, part.filename = part.filename, _meant_name(part)
            members[part.filename] = stored
        archive.extractall(folder, archive.infolist())
    return members


def _meant_name(part: ZipInfo) -> str:
    """macOS stores names as UTF-8 with separate accents, and does not set the flag for UTF-8."""
    if not part.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):
            return unicodedata.normalize("NFC", part.filename.encode("cp437").decode())
    return part.filename


def innermost(folder: Path) -> Path:
    """The folder that holds all of an unpacked archive, past any that only wrap it."""
    while not is_parquet_folder(folder):
        tops = {name.parts[0] for name in files_under(folder)}
        if len(tops) != 1 or not (inner := folder / tops.pop()).is_dir():
            break
        folder = inner
    return folder
