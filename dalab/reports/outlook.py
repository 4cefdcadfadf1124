"""The range for a score that no label can measure, in words."""

import numpy as np

from dalab.data.kinds import LabelKind
from dalab.errors import count_of
from dalab.runs.result import Result

NOTHING_LEFT = "All answered"


def likely(kind: LabelKind) -> str:
    """The range's name."""
    return f"Likely {kind.score.title}"


def likely_score(result: Result) -> str:
    return result.run.kind.score.span(result.estimate) if result.estimate else NOTHING_LEFT


def basis(result: Result) -> str:
    """What the range rests on."""
    given, left = len(result.run.answers), result.run.target_size - len(result.run.answers)
    if not left:
        return "Every row is answered, so there is nothing to estimate."
    if given:
        return (
            f"The 90% range is for the other {count_of(left, 'row')}, and is checked against your "
            f"{count_of(given, 'answer')}.{_why_wider(result)}"
        )
    if result.is_explained:
        return (
            "The 90% range rests on the sources' held-out rows, as the shift is explained; "
            "it assumes that the labels mean the same."
        )
    if any(shift.rival for shift in result.shifts):
        return "The 90% range allows for two explanations of the shift. A few answers decide."
    return "The 90% range allows for what such shifts usually cost. Answers narrow it."


def _why_wider(result: Result) -> str:
    """Nothing, unless the answers widened the range as it is shown."""
    before, given = result.with_run(result.run.without_answers()), len(result.run.answers)
    was, now = (
        np.ptp([*map(result.run.kind.score.coarse, each.estimate or (0, 0))])
        for each in (before, result)
    )
    if now <= was + 1e-9:
        return ""
    if not result.run.classes:
        return " It is wider than without them. Check that none is mistyped."
    if 2 * given > result.run.target_size - given:
        return " It is wider than without them, because chance counts for more among fewer rows."
    if wrong := sum(before.predictions[row] != label for row, label in result.run.answers.items()):
        return f" It is wider than without them, because the predictions had {wrong:,} wrong."
    return " It is wider than without them, because they all agree with unsure predictions."
