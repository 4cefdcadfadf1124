"""Which cells are spellings of one name, and which mark a missing value. The same rules hold for
labels, domains and categories."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from dalab.errors import listed

# Missing-value markers. Among names one can be a name instead, which `_is_name` decides.
MISSING_SYMBOLS = (
    *("", "?", ".", "-", "--", "na", "n/a", "n.a.", "nan", "null", "<na>"),
    *("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
)
MISSING_WORDS = "none", "unknown", "missing"
YES, NO = ("yes", "true"), ("no", "false")

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)(e[-+]\d\d)?")
# 1, 1.0 or NumPy's 1.000000e+00; but not 007, nor 1.000, which may be a thousand.
WHOLE = re.compile(r"[-+]?((0|[1-9]\d*)([.,](0{0,2}|0{4,}))?|\d\.\d*00e\+\d\d)")
CASELESS_CODES = "m", "f", "y", "n", "t", "no", "ok"  # short, but their case means nothing
RARE = 0.1  # a spelling in a smaller fraction of its name's rows is a typing error


def tidy(text: str) -> str:
    """Text without stray spaces or invisible characters, and with its accents in one form."""
    visible = text.translate({0: None, 0x200B: None, 0xFEFF: None})
    return " ".join(unicodedata.normalize("NFC", visible).split())


def fold(text: str) -> str:
    """The form in which two spellings of one name are equal."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def is_missing_marker(cell: str) -> bool:
    return cell.lower() in MISSING_SYMBOLS or cell.lower() in MISSING_WORDS


@dataclass(frozen=True)
class Vocabulary:
    """The names in a column of labels, domains or categories, and which cells spell each."""

    spelled: dict[str, str]  # each name's spelling, by key
    exact_numbers: bool = False  # 1.1 and 1.10, or 7 and 007, are two names
    case_sensitive: bool = False  # AA and Aa are two names

    @classmethod
    def of(cls, files: Sequence[Counter[str]]) -> Vocabulary:
        """From the counts of its cells in each file. Two spellings can only be two names if one
        file uses both."""
        variants = [
            {cell: counts[cell] for cell in group}
            for counts in files
            for group in _grouped(cell for cell in counts if cell)
            if len(group) > 1
        ]
        total = sum(files, Counter[str]())
        plain = {cell: count for cell, count in total.items() if not is_missing_marker(cell)}
        alone = len(_grouped(plain)) == 1
        names = cls(
            {},
            any(
                NUMBER.fullmatch(c) and not WHOLE.fullmatch(c) for group in variants for c in group
            ),
            any(_case_matters(group, alone) for group in variants),
        )
        # The first file that has a name decides its spelling.
        for cell in (c for counts in files for c in sorted(counts, key=lambda c: (-counts[c], c))):
            if not is_missing_marker(cell) or _is_name(cell, total, plain):
                names.spelled.setdefault(names.key(cell), cell)
        return names

    def key(self, cell: str) -> str:
        """A key that is equal for all spellings of one name."""
        if NUMBER.fullmatch(cell) and (not self.exact_numbers or WHOLE.fullmatch(cell)):
            return f"={as_number(cell).normalize()}"
        text = cell if self.case_sensitive else fold(cell)
        return text if self.exact_numbers else text.removesuffix(".") or text

    def __call__(self, cell: str) -> str | None:
        """The cell's name, or None if it is missing. A new name stands for itself."""
        return self.spelled.get(self.key(cell), None if is_missing_marker(cell) else cell)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.spelled.values(), key=natural_order))

    def notes(self, title: str, cells: Iterable[str]) -> list[str]:
        """Notes on the spellings that were merged, and on similar ones that were kept apart."""
        found = sorted(set(cells))
        merged = [f"{c!r} as {self(c)!r}" for c in found if self(c) not in (None, c)]
        apart = [" and ".join(map(repr, group)) for group in _grouped(self) if len(group) > 1]
        notes = [f"Column {title!r}: read {listed(merged, 4)}."] if merged else []
        return notes + ([f"Column {title!r}: {apart[0]} are different names."] if apart else [])


def as_number(cell: str) -> Decimal:
    return Decimal(cell.replace(",", "."))


def key_of(title: str) -> str:
    """The key of a column or a domain. It ignores case, and how a number is written."""
    text = fold(title)
    return f"{as_number(text).normalize():f}" if NUMBER.fullmatch(text) else text


def natural_order(name: str) -> tuple[bool, Decimal, str, str]:
    """Numbers by their size, then words whatever their case."""
    if NUMBER.fullmatch(name):
        return False, as_number(name), name, name
    return True, Decimal(), fold(name), name


def _grouped(cells: Iterable[str]) -> list[list[str]]:
    """The cells that could be spellings of one name."""
    groups, loosest = defaultdict(list), Vocabulary({})
    for cell in cells:
        groups[loosest.key(cell)].append(cell)
    return list(groups.values())


def _case_matters(group: dict[str, int], alone: bool) -> bool:
    """Whether case tells names apart, as in genotypes (Aa, aa), unlike in words (Cat, cat)."""
    common = {cell.rstrip(".") for cell, n in group.items() if n >= RARE * sum(group.values())}
    word = fold(next(iter(group)))
    if len(common) < 2 or NUMBER.fullmatch(word) or word in CASELESS_CODES:
        return False
    usual = word, word.upper(), word.title(), word.capitalize()
    return (
        len(word) <= 2
        or (alone and len(word) == 3 and len(set(word)) == 1)
        or (len(common.difference(usual)) > 1)
    )


def _is_name(marker: str, counts: Counter[str], others: Collection[str]) -> bool:
    """Whether a marker is a name: "none" beside "mild", Na beside K, NA beside EU, - beside +."""
    if marker.lower() in MISSING_WORDS:
        if not others:
            return len({cell.lower() for cell in counts}.intersection(MISSING_WORDS)) > 1
        return not all(map(NUMBER.fullmatch, others))
    if not others or any(map(NUMBER.fullmatch, others)):
        return False
    if marker in ("Na", "Nan"):  # no program writes a missing value so
        return True
    if marker in ("-", "--"):
        return "+" in others
    if marker.lower() != "na" or not all(other.isalpha() for other in others):
        return False
    alike = [other for other in others if other.isupper() == marker.isupper()]
    longest = max(map(len, others))
    if len(alike) < len(others) or {*map(fold, others)} & {*YES, *NO}:
        return False
    common = 2 * counts[marker] >= min(counts[other] for other in others)
    return longest == 2 or (marker == "NA" and longest <= 5 and longest > 1 and common)
