"""What changed between the sources and a target. No target label is read."""

from collections.abc import Callable
from typing import Any

from dalab.data.kinds import CLASSES, NUMBERS
from dalab.errors import InputError
from dalab.regression import diagnosis as number_diagnosis
from dalab.runs.run import Run
from dalab.runs.scores import problem_of
from dalab.runs.shift.classes import ClassShift
from dalab.runs.shift.common import SHOWN_COLUMNS, Shift
from dalab.runs.shift.numbers import NumberShift
from dalab.runtime.cache import remember
from dalab.runtime.parallel import own_threads
from dalab.shift import diagnosis, wording

__all__ = ["SHOWN_COLUMNS", "ClassShift", "NumberShift", "Shift", "diagnose", "shifts"]

BY_KIND: dict[object, tuple[Callable[..., Any], type[Shift]]] = {
    CLASSES: (diagnosis.diagnose, ClassShift),
    NUMBERS: (number_diagnosis.diagnose, NumberShift),
}


def shifts(run: Run) -> list[Shift]:
    """One for each of the run's targets."""
    find, shift = BY_KIND[run.kind]
    with own_threads():
        problem = problem_of(run, "source")
        found = remember((run.task_key, "diagnosis"), lambda: find(problem))
    return [shift(run, name, problem, found) for name in run.targets]


def diagnose(run: Run, target: str | None = None) -> Shift:
    """How a target differs from the sources: that one, or else the one of the deepest kind."""
    if target is None:
        return max(shifts(run), key=lambda shift: wording.KINDS.index(shift.kind))
    name = run.data[target].name
    if name not in run.targets:
        raise InputError(
            f"{name} is not a target of this run. Choose from {', '.join(run.targets)}."
        )
    return shifts(run)[run.targets.index(name)]
