"""Text files: CSV and its relatives, and LIBSVM."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from dalab.data import limits
from dalab.data.readers import grid, large
from dalab.data.readers.file import File, NoTable
from dalab.data.readers.header import SAMPLE_ROWS, Header, find_header, usual_width
from dalab.data.readers.one_column import NO_SEPARATOR, is_one_column
from dalab.data.reading import Reading
from dalab.data.tables.numbers import MISSING
from dalab.data.tables.table import Table
from dalab.errors import InputError, count_of, listed

LIBSVM_ROW = re.compile(r"(?m)^ *([-+\d.eE]+[ \t]+)?((qid|\d+):[-+\d.eE]++[ \t]*+)++(#.*)?\r?$")
# With their weights: a comma loses a tie, as it may be a decimal mark, and a space comes last.
SEPARATORS = {"\t": 1, ";": 1, "|": 1, ",": 0.8, " ": 0.3}
TABLE_ROWS = 10  # with more lines than this, all of one width, a text file is a table


def decoded(content: bytes, file: File, reading: Reading) -> tuple[str, list[str]]:
    """Text from the file, and a note if its encoding is a guess."""
    encodings = ["utf_8", "utf_16", reading.encoding or "cp1252"]
    matches = from_bytes(content, threshold=np.inf, cp_isolation=encodings)
    best = next((m for m in matches if "utf_8" in m.could_be_from_charset), matches.best())
    if best is None:
        raise InputError(
            f"{file.name} is not UTF-8. Save it as that, or name its encoding (encoding=)."
        )
    guessed = not reading.encoding and best.could_be_from_charset == ["cp1252"]
    guess = f"{file.name} is not UTF-8, and was read as Windows-1252. "
    guess += "If names look wrong, set the encoding."
    return str(best).removeprefix("\ufeff"), [guess] if guessed else []


def read_text(file: File, reading: Reading) -> list[Table]:
    if file.path.stat().st_size > large.LARGE_BYTES and (table := _read_large(file, reading)):
        return [table]
    text, notes = decoded(file.path.read_bytes(), file, reading)
    if LIBSVM_ROW.search(text[: 2**21]):
        return [_read_libsvm(text, file)]
    return [_read_delimited(text, file, reading).noting(*notes)]


def _read_large(file: File, reading: Reading) -> Table | None:
    """The fast path for large, regular UTF-8 files, and None for others. It checks the size."""
    content = large.head_of(file)
    head = content.decode("utf-8-sig", "replace")
    if b"\0" in content or LIBSVM_ROW.search(head[: 2**21]):  # UTF-16, or sparse
        return None
    separator = _separator(head)
    tidied = _tidied(head, separator)
    rows = _first_rows(tidied, separator)
    header = find_header(rows, file.name, reading)
    large.check_size(file, header, usual_width(rows))
    if "\ufffd" in head or tidied != head or len(rows) < header.start + 2:
        return None
    with suppress(pa.ArrowInvalid):
        return _parse(str(file.path), rows, header, separator, large.ends_line(file), file, reading)
    return None


def _read_libsvm(text: str, file: File) -> Table:
    from sklearn.datasets import load_svmlight_file

    unlabelled = re.sub(r"(?m)^[ \t]*(?=\d+:)", "nan ", text)
    try:
        X, y = load_svmlight_file(io.BytesIO(unlabelled.encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{file.name} is not valid LIBSVM text, or is cut short: {error}"
        ) from error
    first = int(0 not in X.indices)
    limits.check_shape(len(y), X.shape[1] - first, file.name, X.nnz)
    sizes = np.diff(X.indptr)
    if len(y) > 9 and (sizes[:-1] == sizes[0]).all() and sizes[-1] < sizes[0] and text[-1] != "\n":
        raise InputError(f"{file.name} is cut short in row {len(y)}.")
    return Table.of_matrix(file.stem, file.name, X[:, first:], y, first, sparse=True)


def _first_rows(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(
        io.StringIO(text[: large.HEAD_BYTES], newline=None),
        delimiter=separator,
        skipinitialspace=True,
    )
    found: list[list[str]] = []
    while len(found) < SAMPLE_ROWS:
        try:
            found.append(next(rows))
        except csv.Error:  # an overlong cell, or a wide line without this separator
            found.append(["0"])  # a row of one cell, which cannot pass for a header
        except StopIteration:
            break
    return found


def _regular_fraction(rows: list[list[str]]) -> float:
    """The fraction of the rows that have the usual width."""
    rows = [row for row in rows if any(map(str.strip, row))]
    width = usual_width(rows)
    return sum(len(row) == width > 1 for row in rows) / max(1, len(rows))


def _is_prose(text: str, rows: list[list[str]], separator: str) -> bool:
    """Whether it is mostly words, in lines that form no table."""
    sample = text[: 2**14]
    digits, letters = (sum(map(test, sample)) for test in (str.isdigit, str.isalpha))
    return 3 * digits < letters and (
        separator == " " or len(rows) < 3 or _regular_fraction(rows) < 0.8
    )


def _separator(text: str) -> str:
    splits = {each: _first_rows(text, each) for each in (*SEPARATORS, NO_SEPARATOR)}
    if is_one_column(splits):
        return NO_SEPARATOR
    return max(SEPARATORS, key=lambda s: SEPARATORS[s] * _regular_fraction(splits[s]))


def _tidied(text: str, separator: str) -> str:
    if separator == " ":
        return re.sub(r"(?m)^[ \t]+|[ \t]+(?=\r?$)|(?<=[ \t])[ \t]+", "", text)
    # Arrow takes a quote as such only at a cell's very start.
    return text.replace(f'{separator} "', f'{separator}"')


def _read_delimited(text: str, file: File, reading: Reading) -> Table:
    separator = _separator(text)
    text = _tidied(text, separator)
    rows = _first_rows(text, separator)
    is_grid = len(rows) > TABLE_ROWS and _regular_fraction(rows) > 0.9
    if file.suffix in (".txt", "") and not is_grid and _is_prose(text, rows, separator):
        raise NoTable(f"{file.name} holds text but no table, and was left out.")
    header = find_header(rows, file.name, reading)
    limits.check_shape(text.count("\n") - header.start, usual_width(rows), file.name)
    source = pa.BufferReader(text.encode())
    return _parse(source, rows, header, separator, text[-1] in "\r\n", file, reading)


def _parse(
    source: Any,
    rows: list[list[str]],
    header: Header,
    separator: str,
    ends_line: bool,
    file: File,
    reading: Reading,
) -> Table:
    """`source` is a buffer, or a large file's path. `rows` are its first."""
    width, decimal = usual_width(rows), reading.decimal or ("." if separator == "," else None)
    types, skipped = {str(j): pa.string() for j in range(width)}, 0
    if isinstance(source, str):
        cells = [cell for row in rows[header.start :] for cell in row]
        decimal = decimal or large.evident_decimal_mark(cells)
        measured = large.float32_columns(rows, header, reading, decimal) if decimal else []
        types |= {str(j): pa.float32() for j in measured}
        skipped = header.start

    odd: list[Any] = []
    table = arrow_csv.read_csv(
        source,
        arrow_csv.ReadOptions(
            column_names=list(types),
            skip_rows_after_names=skipped,
            use_threads=False,
            block_size=max(2**24, min(2**26, width * 2**12)),
        ),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=lambda row: odd.append(row) or "skip",  # type: ignore[func-returns-value]
        ),
        arrow_csv.ConvertOptions(
            column_types=types, null_values=MISSING.to_pylist(), decimal_point=decimal or "."
        ),
    )
    lines = np.arange(1, skipped + len(table) + len(odd) + 1)
    lines = np.delete(lines, [*range(skipped), *(row.number - 1 for row in odd)])
    skipped, texts = int(np.sum(lines <= header.start)), table.columns
    del table  # so that each column's chunks are freed as it is joined
    for j in range(width):
        texts[j] = texts[j][skipped:].combine_chunks()
    pa.default_memory_pool().release_unused()

    remarks, ragged = [], []
    for row in odd:
        if row.number <= header.start or not row.text.strip(f' \t"`\x1a{separator}'):
            continue
        is_footer = row.number > lines[-1] and row.actual_columns == 1
        is_footer = is_footer and grid.is_footnote(row.text.strip('"'), texts[0])
        # One word with no end of line is a row that was cut inside its first cell.
        is_whole = " " in row.text.strip() or ends_line
        if (is_footer and is_whole) or row.text.startswith("#"):
            remarks.append(row.number)
        else:
            ragged.append(row)
    found = grid.to_table(file.stem, file.name, header, texts, lines[skipped:], decimal)
    faults = (_ragged(file.name, ragged, width, lines[-1]),) if ragged else ()
    return replace(found, faults=faults).noting(*grid.rows_left_out(file.name, remarks, "remarks"))


def _ragged(file: str, rows: list[Any], width: int, last_whole: int) -> str:
    first, others = rows[0], [row.number for row in rows[1:]]
    message = (
        f"{file}, row {first.number} has {count_of(first.actual_columns, 'cell')}, not {width}."
    )
    message += f" Other such rows: {listed(others)}." if others else ""
    return message + (" The file may be cut short." if rows[-1].number > last_whole else "")
