"""A project's files as tables and as a data set."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dalab.data import Dataset
from dalab.data.build import build
from dalab.data.readers import is_sheet, read_tables
from dalab.data.readers.images import Progress
from dalab.data.reading import Reading
from dalab.data.tables import roles
from dalab.data.tables.columns import find_column, titles
from dalab.data.tables.layout import lined_up
from dalab.data.tables.table import Table
from dalab.errors import InputError


class Contents:
    """The files are parsed again only if an option of the parsers has changed."""

    def __init__(self, paths: Sequence[Path], origin: Sequence[str]) -> None:
        self.paths, self.origin, self._lock = paths, origin, threading.RLock()
        self._tables: tuple[object, list[Table]] | None = None
        self._data: tuple[Reading, Dataset] | None = None

    def clear(self) -> None:
        self._tables = self._data = None

    def tables(self, reading: Reading, progress: Progress = lambda *_: None) -> list[Table]:
        options = reading.header, reading.decimal, reading.encoding, reading.backbone
        with self._lock:
            known = self._tables
            if known is None or known[0] != options:
                known = self._tables = options, read_tables(self.paths, reading, progress)
        if len(known[1]) > 2 and (sheets := [t.file for t in known[1] if is_sheet(t, known[1])]):
            raise InputError(
                f"{sheets[0]} is a sheet of answers. Remove it here, and give it in Explore's "
                "Answer panel, under Many at once."
            )
        return lined_up(known[1], reading)

    def data(self, reading: Reading, progress: Progress = lambda *_: None) -> Dataset:
        with self._lock:
            known = self._data
            if known is None or reading not in (known[0], _as_used(*known)):
                tables = self.tables(reading, progress)
                known = self._data = (
                    reading,
                    build(tables, proposed(tables, reading)[0], self.origin, progress),
                )
        return known[1]


def _as_used(reading: Reading, data: Dataset) -> Reading:
    return replace(reading, text_model=data.reading.text_model)


def proposed(tables: Sequence[Table], wished: Reading) -> tuple[Reading, list[str]]:
    """The user's choices, as far as these files have the columns, or else the likeliest. With them,
    the chosen columns that the files lack."""
    absent: list[str] = []

    def present(name: str | None) -> bool:
        try:
            return name is not None and bool(find_column(tables, name))
        except InputError:
            absent.append(str(name))
            return False

    if all(table.fixed_roles for table in tables):
        return wished, absent
    found: dict[str, Any] = {
        role: name if present(name := getattr(wished, role)) else None
        for role in ("label_column", "domain_column", "id_column")
    }
    found |= {
        o: list(filter(present, getattr(wished, o))) for o in ("ignore_columns", "keep_columns")
    }
    domains = roles.domain_candidates(tables)
    if found["domain_column"] is None and len(domains) > 1:
        found["domain_column"] = titles(tables)[domains[0]]
    labels = roles.label_candidates(tables, next(iter(domains), None))
    if found["label_column"] is None and len(labels) > 1:
        found["label_column"] = titles(tables)[labels[0]]
    return replace(wished, **found), absent
