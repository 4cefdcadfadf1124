"""The range for an accuracy that no label can measure, in words."""

from dalab.errors import count_of
from dalab.runs.result import Result

LIKELY = "Likely accuracy"
FIRST_ANSWERS = 20
WIDEST = 0.45  # a wider range tells nothing worth passing on


def can_tell(result: Result) -> bool:
    low, high = result.estimate
    return (result.is_explained or bool(result.run.answers)) and high - low <= WIDEST


def likely_accuracy(result: Result) -> str:
    return "{:.0%} to {:.0%}".format(*result.estimate) if can_tell(result) else "Cannot tell yet"


def basis(result: Result) -> str:
    """One sentence on what the range rests on, or on what it would take."""
    given, left = len(result.run.answers), result.run.target_size - len(result.run.answers)
    if not left:
        return "Every row is answered."
    if not can_tell(result):
        more = count_of(min(max(FIRST_ANSWERS - given, 5), left), "more row" if given else "row")
        why = "there are too few rows" if result.is_explained else "the shift is unexplained"
        return f"Answer about {more} to estimate the accuracy: {why}."
    if given:
        return (
            f"The 90% range is for the other {count_of(left, 'row')}, and comes from "
            f"cross-validation on your {count_of(given, 'answer')}."
        )
    return (
        "The 90% range rests on the sources' held-out rows, as the shift is explained; "
        "it assumes that the labels mean the same."
    )
