"""How large a shift is, where it lies and whether it matters, in words."""

from bisect import bisect
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dalab.errors import count_of
from dalab.runs.shift import SHOWN_COLUMNS, Shift
from dalab.shift.diagnosis import MANY_MISSING
from dalab.shift.wording import NAMES

SIZES, SIZE_EDGES = ("Negligible", "Small", "Medium", "Large", "Very large"), (0.56, 0.7, 0.8, 0.95)
RELIES = 0.05  # the fraction of the predictions that other values change


def size_name(shift: Shift) -> str:
    return SIZES[bisect(SIZE_EDGES, shift.size)]


def how_much(shift: Shift) -> str:
    return (
        f"Its size is {size_name(shift).lower()}: a classifier tells a target row from a source "
        f"row {shift.size:.0%} of the time, where guessing gives 50%. About {shift.outside:.0%} of "
        "the target's rows lie outside the region that the sources cover."
    )


def what_to_expect(shift: Shift) -> str:
    score = shift.run.kind.score
    return (
        f"AutoDA's {score.title} is about {score.rough(shift.source_score)} on the sources, and "
        f"likely "
        f"{score.span(shift.estimate)} here."
    )


def where(shift: Shift) -> str:
    """The columns that moved, whether the classifier relies on them, and those with many gaps.
    Of sentences, the words that moved."""
    parts = [_moved(shift), _relied_on(shift), _missing(shift.columns)]
    return " ".join(filter(None, [*(parts if len(shift.columns) else ()), _words(shift)]))


def _words(shift: Shift) -> str:
    if not (encoder := shift.run.data.encoder) or not encoder.texts:
        return ""
    words, said = shift.words, []
    for side, own in ("sources", words[words.z < 0]), ("target", words[words.z > 0]):
        if names := [f"“{word}”" for word in own.index.unique()[:SHOWN_COLUMNS]]:
            said.append(f"More common in the {side}: {', '.join(names)}.")
    return " ".join(said) or "No word tells the target from the sources."


def _moved(shift: Shift) -> str:
    columns = shift.columns
    moved = columns.query("moved")
    if moved.empty:
        return "No column moved." if shift.kind == "none" else "No single column clearly moved."
    if shift.run.data.picture:
        return f"{len(moved):,} of the {len(columns):,} pixels moved."
    names = [f"{name} ({_change(row)})" for name, row in moved[:SHOWN_COLUMNS].iterrows()]
    # The features "ward = A" and "ward = B" are one column of the file.
    titles = columns.index.where(~columns.binary, columns.index.str.split(" = ").str[0])
    rest = len({*titles} - {*titles[columns.moved]})
    others = {0: "", 1: "; the other column did not"}.get(rest, f"; the other {rest:,} did not")
    return f"{_joined(names, len(moved))} moved{others}."


def _change(column: pd.Series) -> str:
    """That of the mean or, if that says less, of the spread."""
    if column.binary:
        return f"from {column.source_mean:.0%} to {column.target_mean:.0%} of the rows"
    gap, before, after = (
        column.target_mean - column.source_mean,
        column.source_deviation,
        column.target_deviation,
    )
    if abs(after - before) > abs(gap) and before:
        return f"spread ×{after / before:.2g}"
    return np.format_float_positional(gap, 2, fractional=False, trim="-", sign=True).replace(
        "-", "−"
    )


def _relied_on(shift: Shift) -> str:
    moved = shift.columns.query("moved").index
    if moved.empty:
        return ""
    (together, each), them = shift.reliance, "them" if len(moved) > 1 else "it"
    effect = f"random source values there change {together:.0%} of its predictions."
    model = shift.run.kind.model
    if together < RELIES:
        return f"The {model} hardly relies on {them}: {effect}"
    leads = len(moved) > 1 and each.max() >= max(RELIES, together / 2)
    most = f", most of all on {moved[each.argmax()]}" if leads else ""
    return f"The {model} relies on {them}{most}: {effect}"


def _missing(columns: pd.DataFrame) -> str:
    gaps = columns[columns[["source_missing", "target_missing"]].max(axis=1) >= MANY_MISSING]
    names = [
        f"{name} ({row.source_missing:.0%} in the sources, {row.target_missing:.0%} here)"
        for name, row in gaps[:SHOWN_COLUMNS].iterrows()
    ]
    return f"Many cells are missing in {_joined(names, len(gaps))}." if names else ""


def _joined(names: list[str], total: int) -> str:
    if total > len(names):
        names = [*names, count_of(total - len(names), "more column")]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def side_by_side(shifts: Sequence[Shift]) -> pd.DataFrame:
    """One row a target."""
    rows = [(s.target, NAMES[s.kind], s.size, s.outside, *s.estimate) for s in shifts]
    return pd.DataFrame(rows, columns=["target", "kind", "size", "outside", "low", "high"])
