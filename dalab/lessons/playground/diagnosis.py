"""The diagnosis in a line, held against what the visitor did and against the true labels."""

from dataclasses import dataclass

from dalab.data.plane import SLIDERS, Plane
from dalab.runs.result import solve_cached
from dalab.runs.run import Run
from dalab.runs.shift import diagnose
from dalab.shift.wording import NAMES

SLACK = 0.01  # the range is shown in whole points


@dataclass(frozen=True)
class Line:
    words: str  # Markdown
    detail: str
    fooled: bool  # whether AutoDA's accuracy is below the range that the diagnosis expects


def diagnosis_line(plane: Plane, run: Run) -> Line:
    shift, accuracy = diagnose(run), solve_cached(run.judge()).accuracy or 0
    made = [SLIDERS[name].term for name in plane.changes if name in SLIDERS]
    low, high = shift.estimate
    fooled = accuracy < low - SLACK
    outcome = "so the diagnosis was **fooled**" if fooled else "**as expected**"
    if accuracy > high + SLACK:
        outcome = "**more than expected**"
    kind = "an offset or a stretch" if shift.kind == "offset" else NAMES[shift.kind].lower()
    words = (
        f"Your shift: {' + '.join(made) or 'none'}. Without the target's labels, the diagnosis "
        f"finds **{kind}**. It expects the method that acts on it, AutoDA, to get "
        f"{shift.run.kind.score.span(shift.estimate)}. That gets {accuracy:.0%}, {outcome}."
    )
    return Line(words, shift.sentence, fooled)
