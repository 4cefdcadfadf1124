"""Weka's ARFF files. liac-arff reads the rows, once what it does not know is taken out of them."""

import re
from dataclasses import replace
from typing import Any

import arff
import pandas as pd

from dalab.data import limits
from dalab.data.readers.file import File
from dalab.data.readers.frame import read_frame
from dalab.data.readers.text import decoded
from dalab.data.reading import Reading
from dalab.data.tables.table import Table
from dalab.errors import InputError

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+["]"""
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
NOMINAL = re.compile(rf"\{{(\s*+({QUOTED}|[^\s,'\"{{}}]++)\s*+(,|\}}$))++")
COMMENT = re.compile(rf"({QUOTED})|(?:^|(?<=[\s}}]))%.*")
WEIGHT = re.compile(r"(?<=[^\s,])\s*,?\s*\{\s*[-+\d.eE]+\s*\}$")
BLANKS = re.compile(rf"({QUOTED})|\s++")
# To Weka, an integer attribute is a numeric one, and may hold fractions.
TYPES = dict.fromkeys(("numeric", "real", "integer"), "numeric") | {
    "string": "string",
    "date": "string",
}
DECLARED: dict[str, Any] = {"{": "category", "date": "date"}


def read_arff(file: File, reading: Reading) -> list[Table]:
    text, notes = decoded(file.path.read_bytes(), file, reading)
    lines = [_uncommented(line) for line in re.split(r"\r\n?|\n", text)]
    start = next((i for i, line in enumerate(lines, 1) if line.lower().startswith("@data")), 0)
    if not start:
        raise InputError(f"{file.name} has no @data line, so it is cut short or is not ARFF.")
    titles, kinds = [], []
    for i, line in enumerate(lines[:start]):
        if line.lower().startswith("@relation"):
            lines[i] = "@relation data"
        elif found := ATTRIBUTE.fullmatch(line):
            title, kind = _unquoted(found[1]), re.split(r"(?<=\{)|[\s\[(]", found[2].lower())[0]
            if kind != "{" and kind not in TYPES:
                raise InputError(
                    f"{file.name}: attribute {title!r} has the type {kind!r}. dalab reads numeric, "
                    "nominal, string and date attributes."
                )
            nominal = found[2] if NOMINAL.fullmatch(found[2]) else "string"
            lines[i] = f"@attribute a{i} {TYPES.get(kind, nominal)}"
            titles.append(title)
            kinds.append(kind)
    limits.check_shape(sum(map(bool, lines[start:])), len(titles), file.name)

    rows = [WEIGHT.sub("", line) if line.endswith("}") else line for line in lines[start:]]
    if rows != lines[start:]:
        notes.append(f"{file.name}: its instance weights are not used. Each row counts once.")
    lines[start:] = [_with_commas(row) for row in rows]
    try:
        frame = pd.DataFrame(arff.load(lines)["data"], columns=titles)
    except arff.BadDataFormat as error:
        cut = " The file may be cut short." if not any(lines[error.line :]) else ""
        raise InputError(
            f"{file.name}, row {error.line} does not have a value for each of the "
            f"{len(titles):,} attributes.{cut}"
        ) from error
    except arff.ArffException as error:
        cause = error.message.replace("%d", str(error.line))  # str(error) fails on a % in a value
        raise InputError(f"{file.name} is not valid ARFF: {cause}") from error
    table = read_frame(file.name, frame, reading)
    columns = {
        key: replace(column, declared=DECLARED.get(kind, ""))
        for (key, column), kind in zip(table.columns.items(), kinds, strict=True)
    }
    return [replace(table, name=file.stem, columns=columns).noting(*notes)]


def _uncommented(line: str) -> str:
    return (COMMENT.sub(r"\1", line) if "%" in line else line).strip()


def _unquoted(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if name[0] in "'\"" else name


def _with_commas(row: str) -> str:
    """Tabs or spaces may separate a dense row's values."""
    if (
        row.startswith("{")
        or ("\t" not in row and " " not in row)
        or "," in re.sub(QUOTED, "", row)
    ):
        return row
    return BLANKS.sub(lambda found: found[1] or ",", row)
