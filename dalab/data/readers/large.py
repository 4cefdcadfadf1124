"""Inspecting a large delimited file without loading all of its text."""

import os
import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from dalab.data import limits
from dalab.data.matrices import needs_double
from dalab.data.readers.file import File
from dalab.data.readers.header import Header
from dalab.data.reading import Reading
from dalab.data.tables import names
from dalab.data.tables.numbers import decimal_marks
from dalab.data.tables.spelling import key_of

LARGE_BYTES, HEAD_BYTES = 2**25, 2**23
EDGE = 20  # this many first and last columns are read as text, as labels and ids are often there


def head_of(file: File) -> bytes:
    with file.path.open("rb") as content:
        head = content.read(HEAD_BYTES)
    return head[: head.rfind(b"\n") + 1] or head


def check_size(file: File, header: Header, width: int) -> None:
    with file.path.open("rb") as content:
        lines = sum(block.count(b"\n") for block in iter(partial(content.read, 2**22), b""))
    limits.check_shape(lines - header.start, width, file.name)


def float32_columns(
    rows: Sequence[Sequence[str]], header: Header, reading: Reading, mark: str
) -> list[int]:
    """The columns to parse straight into single precision: those whose first rows are plain
    numbers, and that neither an option nor a title makes the label, the domain or an id."""
    plain = re.compile(rf"(-?(0|[1-9]\d{{0,6}})([{mark}]\d+)?([eE][-+]?\d+)?)?")
    given = reading.label_column, reading.domain_column, reading.id_column, *reading.keep_columns
    named, width = {key_of(str(name)) for name in given}, max(map(len, rows))
    body, found = [row for row in rows[header.start :] if len(row) == width], []
    for j in range(min(EDGE, width // 10 + 1), width - min(EDGE, width // 10 + 1)):
        key = key_of(header.titles[j]) if header.titles and j < len(header.titles) else str(j + 1)
        has_role = names.rank(key, (*names.LABELS, *names.DOMAINS, *names.IDS)) is not None
        if not has_role and not {key, str(j + 1)} & named:
            cells = [row[j] for row in body if row[j]]
            if all(map(plain.fullmatch, cells)):
                numbers = np.array([float(cell.replace(mark, ".")) for cell in cells])
                found += [] if needs_double(numbers) else [j]
    return found if body else []


def ends_line(file: File) -> bool:
    with file.path.open("rb") as content:
        content.seek(-1, os.SEEK_END)
        return content.read() in (b"\r", b"\n")


def evident_decimal_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark, if these cells leave no doubt."""
    marks = decimal_marks(pa.array(cells, pa.string()))
    return marks.pop() if len(marks) == 1 else None
