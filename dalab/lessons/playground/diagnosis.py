"""The diagnosis in a line, held against what the visitor did and against the true labels."""

from dataclasses import dataclass

from dalab.data.plane import SLIDERS, Plane
from dalab.runs.result import solve_cached
from dalab.runs.run import Run
from dalab.runs.shift import diagnose
from dalab.shift.wording import NAMES


@dataclass(frozen=True)
class Line:
    words: str  # Markdown
    detail: str
    fooled: bool  # whether AutoDA does worse than the range that the diagnosis expects


def diagnosis_line(plane: Plane, run: Run) -> Line:
    shift, got, score = diagnose(run), solve_cached(run.judge()).score or 0, run.kind.score
    made = [SLIDERS[name].term for name in plane.changes if name in SLIDERS]
    least, most = sorted(score.sign * score.coarse(end) for end in shift.estimate)
    fooled = score.sign * score.coarse(got) < least
    outcome = "so the diagnosis was **fooled**" if fooled else "**as expected**"
    if score.sign * score.coarse(got) > most:
        outcome = "**better than expected**"
    kind = "an offset or a stretch" if shift.kind == "offset" else NAMES[shift.kind].lower()
    words = (
        f"Your shift: {' + '.join(made) or 'none'}. Without the target's labels, the diagnosis "
        f"finds **{kind}**. It expects the method that acts on it, AutoDA, to get "
        f"{'' if run.classes else 'an RMSE of '}"
        f"{score.span(shift.estimate)}. That gets {score.rough(got)}, {outcome}."
    )
    return Line(words, shift.sentence, fooled)
