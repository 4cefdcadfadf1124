"""A grid of text as a table, without the rows that hold no sample."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dalab.data.matrices import Array
from dalab.data.readers.header import SAMPLE_ROWS, Header
from dalab.data.tables.numbers import are_numbers, decimal_mark, parse_column
from dalab.data.tables.sentences import are_sentences
from dalab.data.tables.spelling import fold
from dalab.data.tables.table import Table, keyed
from dalab.errors import InputError, listed

TOTAL = r"(grand )?(totals?|sum|mean|average):?"


def rows_left_out(file: str, lines: Sequence[int], what: str) -> list[str]:
    rows = "rows" if len(lines) > 1 else "row"
    return [f"{file}, {rows} {listed(lines)}: left out as {what}."] if len(lines) else []


def to_table(
    name: str, file: str, header: Header, texts: list[Any], lines: Array, decimal: str | None
) -> Table:
    """`texts` are the columns below the header, as Arrow strings or, with a `decimal`, floats."""
    kept = np.zeros(len(lines), bool)
    written = {j: text for j, text in enumerate(texts) if text.type != pa.float32()}
    for j, text in enumerate(texts):
        if not kept.all():
            filled = pc.match_substring_regex(text, r"\S") if j in written else text.is_valid()
            kept |= filled.to_numpy(zero_copy_only=False)
    if len(texts) == len(written) == 1 and are_sentences(texts[0][:SAMPLE_ROWS].to_pylist()):
        kept = np.logical_or.accumulate(kept[::-1])[::-1]  # an empty row is an empty sentence
    notes = rows_left_out(file, header.skipped, "titles or units")
    for what, rows in (
        (
            "the header again",
            _repeats(texts, header.titles or []) if len(written) == len(texts) else [],
        ),
        ("totals or remarks", _footer(texts, np.flatnonzero(kept))),
    ):
        kept[rows] = False
        notes += rows_left_out(file, lines[rows].tolist(), what)
    if not kept.any():
        raise InputError(f"{file} has no rows of data.")
    if not kept.all():
        texts, lines = [text.filter(kept) for text in texts], lines[kept]

    titles = [str(j + 1) for j in range(len(texts))]
    if header.titles:
        titles = [title or f"Unnamed: {j}" for j, title in enumerate(header.titles)]
    mark = decimal or decimal_mark(texts, titles, lines, file)
    with ThreadPoolExecutor() as pool:
        columns = list(pool.map(parse_column, titles, texts, [mark] * len(texts)))
    while not header.titles and columns[-1].is_blank and len(columns) > 1:  # a trailing separator
        columns.pop()
    columns = [c for c in columns if not (c.title.startswith("Unnamed: ") and c.is_blank)]
    return Table(
        name, file, keyed(columns), lines, bool(header.titles), notes=tuple(notes), decimal=mark
    )


def _repeats(texts: list[Any], titles: list[str]) -> list[int]:
    """The rows that repeat the header, as in files that were joined."""
    same = np.full(len(texts[0]), bool(titles))
    for text, title in zip(texts, titles, strict=False):
        if same.any():
            same &= pc.equal(pc.utf8_trim_whitespace(text), title).to_numpy(zero_copy_only=False)
    return np.flatnonzero(same).tolist()


def _footer(texts: list[Any], rows: Array) -> list[int]:
    """The rows at the end that hold totals, or only a footnote."""
    found: list[int] = []
    for row in rows[:0:-1][:SAMPLE_ROWS]:
        filled = [text for text in texts if text[row].is_valid and str(text[row]).strip()]
        if not filled:
            break
        cell = str(filled[0][row])
        is_total = re.fullmatch(TOTAL, fold(cell))
        is_phrase = (
            len(filled) == 1 < len(texts) - 1
            and filled[0] is texts[0]
            and is_footnote(cell, texts[0])
        )
        if not (is_total or is_phrase) or pc.index(filled[0], cell).as_py() != row:
            break
        found.insert(0, int(row))
    return found


def is_footnote(cell: str, first_column: Any) -> bool:
    """Whether a lone cell is a phrase, rather than the start of a row like the others."""
    above = first_column[:SAMPLE_ROWS].to_pylist()
    numeric, textual = are_numbers([[each] for each in (cell, *above)], 1)
    if not textual[0, 0]:
        return False
    longest = max((len(each.split()) for each in above if each != cell), default=0)
    return bool(numeric.sum() > textual[1:].sum() or len(cell.split()) > longest)
