"""From files, folders and zip files to tables. What is not read is named in their notes."""

import atexit
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from dalab.data import limits
from dalab.data.readers import images
from dalab.data.readers.file import File, NoTable
from dalab.data.readers.folder import (
    PROJECT_FILES,
    Folder,
    innermost,
    is_project,
    is_zip,
    left_out,
    unzip,
    visible_in,
)
from dalab.data.readers.formats import read_file
from dalab.data.readers.parquet import is_parquet_folder, parts_in
from dalab.data.reading import BACKBONES, Reading
from dalab.data.tables.table import Table
from dalab.errors import InputError, report
from dalab.runtime.files import scratch_folder

PREDICTIONS = {"prediction", "confidence"}  # the columns that mark dalab's own output


def read_tables(
    paths: Sequence[Path], reading: Reading, progress: images.Progress = lambda *_: None
) -> list[Table]:
    found = _Collector(reading, progress)
    tables = [table for path in paths for table in found.read(File(path, path.name or str(path)))]
    if found.faults or not tables:
        report([*found.faults, *(f for table in tables for f in table.faults)] or found.notes)
    return [tables[0].noting(*found.notes), *tables[1:]]


@dataclass
class _Collector:
    """Reads many files, and goes on after a faulty one, so that one message can name them all."""

    reading: Reading
    progress: images.Progress
    notes: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    cells: int = 0

    def read(self, file: File, zipped: bool = False) -> list[Table]:
        if file.path.is_dir() and not is_parquet_folder(file.path):
            return self._folder(file.path, file.name, zipped)
        if is_zip(file.path) and not zipped and file.path.stat().st_size:
            return self._zip(file)
        if is_project(file.path):
            return self._project(file)
        tables = []
        try:
            tables = read_file(file, self.reading)
        except NoTable as error:
            self.notes.append(str(error))
        except InputError as error:
            self.faults.append(str(error))
        self.cells += sum(len(c.values) for table in tables for c in table.columns.values())
        limits.check(self.cells, limits.MAX_CELLS, "cells", "The data")
        paths = parts_in(file.path) if file.path.is_dir() else [file.path]
        return [replace(table, paths=tuple(paths)) for table in tables]

    def _folder(self, root: Path, title: str, zipped: bool) -> list[Table]:
        folder = Folder.at(root, title)
        self.notes += left_out(folder.others)
        if folder.of_pictures:
            backbone = self.reading.backbone or BACKBONES[0]
            tables = images.read_images(folder.files, backbone, self.progress)
            return [replace(t, paths=tuple(p.path for p in t.pictures)) for t in tables]
        limits.check(len(folder.files), limits.MAX_DOMAINS, "files", title)
        files = [File(path, name.as_posix()) for name, path in folder.files.items()]
        tables = [table for file in files for table in self.read(file, zipped)]
        metadata = [table for table in tables if _is_metadata(table, tables)]
        self.notes += [
            f"{table.file} is another kind of table, and was left out." for table in metadata
        ]
        return [table for table in tables if table not in metadata]

    def _project(self, file: File) -> list[Table]:
        scratch = scratch_folder()
        atexit.register(scratch.cleanup)
        unzip(file, Path(scratch.name))
        if not (paths := visible_in(Path(scratch.name, PROJECT_FILES))):
            raise InputError(f"{file.name} holds no data files. Name the data as well.")
        tables = [table for path in paths for table in self.read(File(path, path.name))]
        if not any(table.pictures for table in tables):  # those are opened again for thumbnails
            scratch.cleanup()
        return [replace(table, paths=(file.path,)) for table in tables]

    def _zip(self, file: File) -> list[Table]:
        with scratch_folder() as scratch:
            members, root = unzip(file, top := Path(scratch)), innermost(top)
            if is_parquet_folder(root):
                tables = self.read(File(root, file.stem if root == top else root.name))
            else:
                tables = self._folder(root, file.name, zipped=True)
        for i, table in enumerate(tables):
            names = [each.path.relative_to(top).as_posix() for each in table.pictures]
            pictures = [
                replace(each, path=file.path, member=members.get(name, name))
                for each, name in zip(table.pictures, names, strict=True)
            ]
            tables[i] = replace(table, pictures=pictures, paths=(file.path,))
        return tables


def is_sheet(table: Table, tables: Sequence[Table]) -> bool:
    """Whether it came from `dalab ask`: answers follow the id, and there is no label."""
    others = {key for each in tables if each is not table for key in each.columns}
    return bool("answer" in {*list(table.columns)[1:3]} - others and others - table.columns.keys())


def _is_metadata(table: Table, tables: Sequence[Table]) -> bool:
    """Whether it only describes the data: a list of columns, earlier predictions, or answers."""
    largest = max(tables, key=lambda each: len(each) * len(each.columns))
    if not table.has_header or not largest.has_header or table is largest:
        return False
    shared = table.columns.keys() & largest.columns.keys()
    if table.columns.keys() - shared >= PREDICTIONS or is_sheet(table, tables):
        return True
    textual = sum(2 * len(column.text_rows) > len(table) for column in table.columns.values())
    return 2 * len(shared) < len(table.columns) <= 2 * textual and len(table.columns) < len(
        largest.columns
    )
