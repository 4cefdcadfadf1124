"""The files of statistics packages: SPSS, Stata and Weka's ARFF."""

import re
from dataclasses import replace

import pandas as pd

from dalab.data import limits
from dalab.data.readers.file import File
from dalab.data.readers.frame import read_frame
from dalab.data.readers.text import decoded
from dalab.data.reading import Reading
from dalab.data.tables.table import Table
from dalab.errors import InputError


def read_spss_or_stata(file: File, reading: Reading) -> list[Table]:
    """A column whose codes all have names is read as those names."""
    import pyreadstat

    read = pyreadstat.read_dta if file.suffix == ".dta" else pyreadstat.read_sav
    about = read(file.path, metadataonly=True)[1]
    limits.check_shape(about.number_rows or 0, about.number_columns or 0, file.name)
    frame = pd.DataFrame(read(file.path)[0])
    for title, names in about.variable_value_labels.items():
        if frame[title].dropna().isin(names).all():
            frame[title] = frame[title].map(names)
    return [replace(read_frame(file.name, frame, reading), name=file.stem)]


def read_arff(file: File, reading: Reading) -> list[Table]:
    import arff

    text, notes = decoded(file, reading)
    declared = re.findall(r"(?im)^\s*@attribute\s", text)
    limits.check_shape(text.count("\n") - len(declared), len(declared), file.name)
    text = re.sub(r"(?im)^(\s*@attribute\s+('.*?'|\S+)\s+)date\b.*", r"\1string", text)
    try:
        found = arff.loads(text)
    except arff.ArffException as error:
        raise InputError(f"{file.name} is damaged or cut short, at row {error.line}.") from error
    frame = pd.DataFrame(found["data"], columns=[title for title, _ in found["attributes"]])
    return [replace(read_frame(file.name, frame, reading), name=file.stem).noting(*notes)]
