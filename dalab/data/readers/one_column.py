"""A text file whose only column holds sentences, with spaces and commas that separate nothing."""

from collections.abc import Mapping

from dalab.data.readers.header import Rows, usual_width
from dalab.data.tables.sentences import are_sentences

NO_SEPARATOR = "\x1f"
REGULAR = 0.9  # of a table's rows have its usual width


def is_one_column(splits: Mapping[str, Rows]) -> bool:
    """From the file's first rows, as each separator splits them."""
    for separator, split in splits.items():
        rows = [row for row in split if any(map(str.strip, row))]
        if not rows or separator == NO_SEPARATOR:
            continue
        width = usual_width(rows)
        is_regular = sum(len(row) == width > 1 for row in rows) >= REGULAR * len(rows)
        if separator == " ":  # sentences may all have one length, but then their title is shorter
            if is_regular and len(rows[0]) >= width - 1:
                return False
        elif is_regular or len(rows[0]) == width > 1:
            return False
    return are_sentences(row[0] for row in splits[NO_SEPARATOR][1:] if row)
