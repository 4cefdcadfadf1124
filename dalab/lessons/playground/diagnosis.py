"""The diagnosis in a line, held against what the visitor did and against the true labels."""

from dataclasses import dataclass

from dalab.data.plane import SLIDERS, Plane
from dalab.reports.outlook import percent_range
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
    outcome = "so it was **fooled**" if fooled else "**as it expected**"
    if accuracy > high + SLACK:
        outcome = "**more than it expected**"
    words = (
        f"You made {' + '.join(made) or 'no shift'}. The diagnosis, with no target labels, finds "
        f"**{NAMES[shift.kind].lower()}** and expects AutoDA to get "
        f"{percent_range(shift.estimate)}. "
        f"AutoDA gets {accuracy:.0%}, {outcome}."
    )
    return Line(words, shift.sentence, fooled)
