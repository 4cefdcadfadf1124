"""Workbooks. Each sheet that holds a table is a domain."""

import re
from dataclasses import replace
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dalab.data import limits
from dalab.data.readers import grid, ods
from dalab.data.readers.file import File
from dalab.data.readers.header import SAMPLE_ROWS, TOP_ROWS, find_header
from dalab.data.reading import Reading
from dalab.data.tables.sentences import are_sentences
from dalab.data.tables.table import Table
from dalab.errors import InputError, report

SHEET_CELL_COST = 10  # a sheet's cell takes this many times the memory of a number
EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
VALUE = re.compile(rb'<(?:\w+:)?c\b[^>]*? r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')


def read_workbook(file: File, reading: Reading) -> list[Table]:
    _check_size(file)
    tables, notes, faults = [], [], []
    ods_ranges = ods.merged_ranges(file.path) if _is_ods(file) else None
    with file.path.open("rb") as content, CalamineWorkbook.from_filelike(content) as book:
        for about in book.sheets_metadata:
            place = f"{file.name} (sheet {about.name})" if book.sheet_names[1:] else file.name
            if about.visible != SheetVisibleEnum.Visible:
                notes.append(f"{place} is hidden, and was left out.")
                continue
            if about.typ != SheetTypeEnum.WorkSheet:  # such as a chart
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=ods_ranges is None)
            if sheet.height > 1 and (sheet.width > 1 or _is_list_of_sentences(sheet)):
                try:
                    merged = (
                        sheet.merged_cell_ranges if ods_ranges is None else ods_ranges[about.name]
                    )
                    tables.append(_read_sheet(sheet, merged, place, reading))
                except InputError as error:
                    faults.append(str(error))
            elif sheet.height:
                notes.append(f"{place} has no rows of data, and was left out.")
    report(faults)
    if not tables:
        raise InputError(f"{file.name} is empty, or has no rows of data.")
    # Sheets of notes have other columns than the largest sheet.
    largest = max(tables, key=lambda table: len(table) * len(table.columns)).columns.keys()
    found = [table for table in tables if 2 * len(largest & table.columns.keys()) >= len(largest)]
    notes += [f"{t.file} has other columns, and was left out." for t in tables if t not in found]
    first = found[0].noting(*notes)
    return [first, *found[1:]] if found[1:] else [replace(first, name=file.stem)]


def _is_list_of_sentences(sheet: Any) -> bool:
    """Rather than a few lines of notes."""
    rows = sheet.to_python(nrows=SAMPLE_ROWS)
    return len(rows) > TOP_ROWS and are_sentences(str(row[0]) for row in rows)


def _read_sheet(sheet: Any, merged: Any, place: str, reading: Reading) -> Table:
    cells = sheet.to_python(skip_empty_area=False)
    for (first, left), (last, _) in merged or ():
        for row in cells[first + 1 : last + 1]:  # each merged row gets the value
            row[left : left + 1] = cells[first][left : left + 1]
    mark = reading.decimal or "."
    rows = [
        [
            repr(c).removesuffix(".0").replace(".", mark) if isinstance(c, float) else str(c)
            for c in row
        ]
        for row in cells
    ]
    has_fractions = any(isinstance(c, float) and not c.is_integer() for row in cells for c in row)
    header = find_header(rows[:SAMPLE_ROWS], place, reading)
    texts = [
        pa.array([row[j] for row in rows[header.start :]], pa.string()) for j in range(len(rows[0]))
    ]
    lines = np.arange(header.start, len(rows)) + 1
    return grid.to_table(
        sheet.name, place, header, texts, lines, mark if has_fractions else reading.decimal
    )


def _is_ods(file: File) -> bool:
    """By its content, as calamine goes by that and not by the ending."""
    if not is_zipfile(file.path):
        return False
    with ZipFile(file.path) as archive:
        return "content.xml" in archive.namelist()


def _check_size(file: File) -> None:
    if not is_zipfile(file.path):
        return
    most = limits.MAX_CELLS // SHEET_CELL_COST
    with ZipFile(file.path) as archive:
        limits.check_archive(archive, file.name)
        for part in archive.namelist():
            with archive.open(part) as sheet:
                if _area(EXTENT.findall(start := sheet.read(4096))) > most:
                    # The stated extent includes cells that are only formatted.
                    corner: list[tuple[bytes, bytes]] = []
                    area, block = 0, start
                    while block and area <= most:
                        corner = _corner(corner + VALUE.findall(block))
                        area, block = _area(corner), sheet.read(2**22)
                    limits.check(area, most, "cells", file.name)


def _corner(cells: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """The rightmost of these cells, and the lowest."""
    if not cells:
        return []
    return [max(cells, key=lambda c: (len(c[0]), c[0])), max(cells, key=lambda c: int(c[1]))]


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    """The number of cells from A1 to the furthest of these, each given as (column, row)."""
    widths = (sum((letter - 64) * 26**i for i, letter in enumerate(c[0][::-1])) for c in cells)
    return max(widths, default=0) * max((int(c[1]) for c in cells), default=0)
