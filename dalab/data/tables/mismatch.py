"""Naming the file whose columns differ from the others'."""

import re
from collections import Counter
from collections.abc import Mapping
from difflib import get_close_matches

from dalab.data.tables.columns import Tables, titles
from dalab.data.tables.roles import Roles
from dalab.data.tables.table import Table
from dalab.errors import listed

MAX_COMPARED = 50  # unmatched titles, when looking for misspellings
DIGITS = re.compile(r"\d+")


def mismatches(tables: Tables, roles: Roles) -> list[str]:
    """Messages for the files that differ from the majority or, in a tie, from the first source."""
    tables = [table for table in tables if not table.sparse]
    if not tables:
        return []
    if not tables[0].has_header:
        widths = {t.file: sum(key in t.columns for key in roles.features) for t in tables}
        each = listed([f"{file} has {width}" for file, width in widths.items()])
        differ = len(set(widths.values())) > 1
        return [f"The files have different numbers of features: {each}."] if differ else []
    votes = Counter(key for table in tables for key in table.columns)
    first = next((table.columns for table in tables if roles.label in table.columns), {})
    known = titles(tables)
    expected = {k: known[k] for k in roles.features if 2 * votes[k] + (k in first) > len(tables)}
    unexpected = set(roles.features) - expected.keys()
    found = [
        f
        for t in tables
        for f in differences(t, expected, [k for k in t.columns if k in unexpected])
    ]
    advice = "All need the same features. Correct the names, or leave one out (ignore_columns=)."
    return [*found, advice] if found else []


def differences(table: Table, expected: Mapping[str, str], extra: list[str]) -> list[str]:
    """How a table departs from the `expected` columns. `extra` are those that only it has."""
    absent, extra, found = [key for key in expected if key not in table.columns], list(extra), []
    for key in absent[:MAX_COMPARED]:
        # Titles with different numbers, such as two genes, are not misspellings of each other.
        alike = [k for k in extra[:MAX_COMPARED] if DIGITS.findall(k) == DIGITS.findall(key)]
        if not table.annotations and (close := get_close_matches(key, alike, 1)):
            written = table.columns[close[0]].title
            found.append(f"{table.file} has {written!r} where {expected[key]!r} is expected.")
            absent.remove(key)
            extra.remove(close[0])
    if absent:
        names = listed([expected[key] for key in absent])
        found.append(f"{table.file} lacks columns that other files have: {names}.")
    if extra:
        names = listed([table.columns[key].title for key in extra])
        found.append(f"{table.file} has columns that other files lack: {names}.")
    return found
