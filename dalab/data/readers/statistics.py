"""SPSS and Stata files."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd

from dalab.data import limits
from dalab.data.readers.file import File
from dalab.data.readers.frame import frame_column, read_frame
from dalab.data.readers.text import decoded
from dalab.data.reading import Reading
from dalab.data.tables.table import Table
from dalab.data.tables.value_labels import value_labels_of

# The display formats of dates, weeks, months, quarters and years: Stata's, then SPSS's.
DATE_FORMAT = re.compile(r"%-?(t[cCdwmqhyb]|d)|[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR")


def read_spss_or_stata(file: File, reading: Reading) -> list[Table]:
    """A column whose codes all have value labels is read as those, until `value_labels.py` has
    compared the files."""
    import pyreadstat

    is_stata = file.suffix == ".dta"
    read = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    # Stata states no encoding. Latin-1 gives a character for each byte, to be decoded below.
    encoding = "iso-8859-1" if is_stata else None
    about = read(file.path, metadataonly=True, encoding=encoding)[1]
    limits.check_shape(about.number_rows or 0, about.number_columns or 0, file.name)
    frame = pd.DataFrame(read(file.path, encoding=encoding)[0])
    labels: list[dict[Any, str]] = [about.variable_value_labels.get(title, {}) for title in frame]
    formats, notes = [about.original_variable_types[title] or "" for title in frame], list[str]()
    if is_stata:
        frame, labels, notes = _decoded(frame, labels, about, file, reading)

    table = read_frame(file.name, frame, reading)
    columns = {}
    for (key, column), (title, cells), names, shown_as in zip(
        table.columns.items(), frame.items(), labels, formats, strict=True
    ):
        if names and cells.dropna().isin(names).all():
            named = frame_column(str(title), cells.map(names), reading)
            column = replace(named, title=column.title, codes=column)
        columns[key] = replace(
            column,
            declared="date" if DATE_FORMAT.match(shown_as) else "",
            value_labels=value_labels_of(names),
        )
    return [replace(table, name=file.stem, columns=columns).noting(*notes)]


def _decoded(
    frame: pd.DataFrame, labels: list[dict[Any, str]], about: Any, file: File, reading: Reading
) -> tuple[pd.DataFrame, list[dict[Any, str]], list[str]]:
    """The cells, titles and value labels by the rules for text files, and a note on a guess."""
    texts = [  # the library has decoded the long strings, whose width is 0
        title
        for title, kind in about.readstat_variable_types.items()
        if kind == "string" and about.variable_storage_width[title]
    ]
    cells = (cell for title in texts for cell in frame[title].dropna().unique())
    strings = {*map(str, frame), *cells, *(name for names in labels for name in names.values())}
    if not (raw := sorted(each for each in strings if not each.isascii())):
        return frame, labels, []
    text, notes = decoded("\0".join(raw).encode("latin-1"), file, reading)
    meant = dict(zip(raw, text.split("\0"), strict=True))
    for title in texts:
        frame[title] = frame[title].map(lambda cell: meant.get(cell, cell))
    labels = [{code: meant.get(name, name) for code, name in names.items()} for names in labels]
    return frame.rename(columns=meant), labels, notes
