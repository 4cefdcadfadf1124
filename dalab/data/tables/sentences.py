"""Telling sentences from ids, names and codes, which are text as well."""

import re
from collections.abc import Iterable, Sequence

from dalab.data.tables.cells import Column
from dalab.data.tables.spelling import is_missing_marker

SAMPLE, HEAD = 300, 400  # the cells that are looked at, and the characters of each
MIN_WORDS, MIN_CAPITALS = 4, 6  # names are often written in capitals too, but are shorter
IDEOGRAPHS = r"\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese
# A word's worth of a script without spaces: those, or Thai, Lao, Burmese and Khmer.
UNSPACED = re.compile(rf"[{IDEOGRAPHS}]{{2}}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{{5}}")
WORD = re.compile(r"(?<!\S)[^\w\s]*([^\W\d_][^\s\d_/\\@=]*)(?!\S)")


def is_sentence(cell: str, least: int = MIN_WORDS) -> bool:
    """Whether it has several words, and not the capital initials of a name or an address."""
    cell = cell[:HEAD]
    if len(UNSPACED.findall(cell)) >= least:
        return True
    words = WORD.findall(cell)
    if len(words) < max(least, len(cell.split()) / 2):
        return False
    if 2 * sum(map(str.isupper, words)) > len(words):
        return len(words) >= MIN_CAPITALS
    return 2 * sum(not word[0].isupper() for word in words[1:]) >= len(words)


def are_sentences(cells: Iterable[str], least: int = MIN_WORDS) -> bool:
    """Whether half of the distinct cells are, whatever their order."""
    distinct = sorted(cell for cell in set(cells) if not is_missing_marker(cell))
    sample = distinct[:: 1 + len(distinct) // SAMPLE]
    return 2 * sum(is_sentence(cell, least) for cell in sample) >= len(sample) > 0


def hold_sentences(columns: Sequence[Column], wanted: bool) -> bool:
    """In a column that is `wanted` as a feature, two words are enough."""
    textual = [column for column in columns if len(column.text_rows)]
    return are_sentences(
        (cell for column in textual for cell in column.distinct[0]), 2 if wanted else MIN_WORDS
    )
