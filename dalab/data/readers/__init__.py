"""From files and folders to tables. One reader a format, chosen by the file's ending."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from dalab.data import limits
from dalab.data.readers import images
from dalab.data.readers.arrays import read_matlab, read_npz
from dalab.data.readers.excel import read_excel
from dalab.data.readers.parquet import read_parquet
from dalab.data.readers.text import read_text
from dalab.data.reading import BACKBONES, Reading
from dalab.data.table import Table
from dalab.errors import InputError, damage_reported

TEXT = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".libsvm", ".svm", ".svmlight", ".train",
        ".test", ".t", "")  # fmt: skip
READERS: dict[str, Callable[[Path, Reading], list[Table]]] = {
    **dict.fromkeys(TEXT, read_text),
    **dict.fromkeys((".xlsx", ".xlsm"), read_excel),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    ".npz": read_npz,
    ".mat": read_matlab,
}
CLUTTER = re.compile(r"\.|~\$|__macosx|readme|licen[cs]e|notes?\.txt", re.IGNORECASE)


def files_in(path: Path) -> list[Path]:
    """The file itself, or a folder's data files or else its pictures, in natural order."""
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in path.rglob("*")
        if file.is_file() and not any(map(CLUTTER.match, file.relative_to(path).parts))
    ]
    found.sort(key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file)))
    tables = [file for file in found if file.parent == path and file.suffix.lower() in READERS]
    pictures = [file for file in found if file.parent != path and is_picture(file)]
    if not tables and not pictures:
        raise InputError(f"{path.name or path} holds no data files, and no folders of pictures.")
    return pictures if len(pictures) > 5 * len(tables) else tables


def is_picture(file: Path) -> bool:
    return file.suffix.lower() in images.SUFFIXES


def read_tables(
    paths: Sequence[Path], reading: Reading, progress: images.Progress = lambda *_: None
) -> list[Table]:
    tables: list[Table] = []
    for path in paths:
        files = files_in(path)
        if path.is_dir() and is_picture(files[0]):
            tables += images.read_images(path, files, reading.backbone or BACKBONES[0], progress)
            continue
        limits.check(len(files), limits.MAX_DOMAINS, "files", path.name)
        for file in files:
            tables += _read_file(file, reading)
            cells = sum(len(table) * len(table.columns) for table in tables)
            limits.check(cells, limits.MAX_CELLS, "cells", "The data")
    return tables


def _read_file(file: Path, reading: Reading) -> list[Table]:
    if not file.is_file():
        raise InputError(f"There is no file named {file}.")
    if file.suffix.lower() not in READERS:
        raise InputError(
            f"dalab cannot read {file.name}. It reads CSV, TSV, xlsx, Parquet, npz, MATLAB and "
            "LIBSVM files, and folders of pictures laid out as domain/class/picture."
        )
    if not file.stat().st_size:
        raise InputError(f"{file.name} is empty.")
    limits.check(file.stat().st_size, limits.MAX_BYTES, "bytes", file.name)
    with damage_reported(file.name):
        return READERS[file.suffix.lower()](file, reading)
