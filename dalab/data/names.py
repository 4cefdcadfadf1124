"""What columns are usually called. Each pattern matches a whole folded title."""

import re

LABELS = (  # most telling first
    r"labels?|(true|class|target)[ _.-]?labels?|ground[ _-]?truth|gnd",
    r"class(es)?|targets?|y",
    r".*[ _.-](label|class)|(label|class|target)[ _.-].*"
    r"|outcome|diagnosis|species|category|activity",
)
DOMAINS = (
    r"domains?|(sample|data)[ _.-]?domain|domain[ _.-].*",
    r"(site|data ?set|batch|hospital|cent(er|re)|cohort|study|source)([ _.-]?(id|name))?",
    r"split|set|group|subject|session|device|location|region|country|lab|clinic",
)
IDS = (
    r"id|uu?id|.*[ _.-](id|uuid)|id[ _.-].*|(patient|sample|row|record|user|customer|subject)id",
    r"file([ _]?name)?|path|name|key",
    r"index|idx|level_0|__index_level_\d+__|row|#|unnamed: \d+",
)


def rank(key: str, patterns: tuple[str, ...]) -> int | None:
    """The first of the patterns that the title matches."""
    return next((i for i, pattern in enumerate(patterns) if re.fullmatch(pattern, key)), None)
