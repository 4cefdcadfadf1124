"""Usual titles of label, domain and id columns. Each pattern matches a whole lower-case title."""

import re

from dalab.data.reading import Reading
from dalab.data.tables.spelling import fold

LABELS = (  # the most reliable first
    r"labels?|(true|class|target)[ _.-]?labels?|ground[ _-]?truth|gnd",
    r"class(es)?|targets?|y",
    r".*[ _.-](label|class)|(label|class|target)[ _.-].*"
    r"|outcome|diagnosis|species|category|activity|cell[ _.-]?type",
)
DOMAINS = (
    r"domains?|(sample|data)[ _.-]?domain|domain[ _.-].*",
    r"(site|data ?set|batch|hospital|cent(er|re)|cohort|study|source)([ _.-]?(id|name))?",
    r"split|set|group|subject|session|device|location|region|country|lab|clinic",
)
IDS = (
    r"id|uu?id|.*[ _.-](id|uuid)|id[ _.-].*|(patient|sample|row|record|user|customer|subject)id",
    r"file([ _]?name)?|path|name|key",
    r"index|idx|level_0|__index_level_\d+__|__null_dask_index__|row|#|unnamed: \d+",
)


def rank(key: str, patterns: tuple[str, ...]) -> int | None:
    """The index of the first pattern that the title matches."""
    return next((i for i, pattern in enumerate(patterns) if re.fullmatch(pattern, key)), None)


def is_label(key: str, reading: Reading | None = None) -> bool:
    """Whether the title clearly names the label column."""
    if reading and reading.label_column is not None and key == fold(str(reading.label_column)):
        return not key.isdecimal()
    return rank(key, LABELS[:2]) is not None
