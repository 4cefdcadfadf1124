"""Solving a run."""

from dalab.data.kinds import CLASSES, NUMBERS
from dalab.runs.classes import ClassResult
from dalab.runs.fit import Callback, Fit, new_fit, share, shared_fit
from dalab.runs.numbers import NumberResult
from dalab.runs.run import Run
from dalab.runs.scored import Result

__all__ = ["Result", "result_of", "solve", "solve_cached"]

RESULTS: dict[object, type[Result]] = {CLASSES: ClassResult, NUMBERS: NumberResult}


def result_of(run: Run, fit: Fit) -> Result:
    return RESULTS[run.kind](run, fit)


def solve(run: Run, callback: Callback | None = None) -> Result:
    """Fit the run's method on its task. With answers, an earlier fit is used if there is one."""
    if run.answers and not callback:
        return solve_cached(run)
    fit = new_fit(run, callback)
    share(run, fit)
    return result_of(run, fit)


def solve_cached(run: Run, callback: Callback | None = None) -> Result:
    """The same, with an earlier fit whenever there is one."""
    return result_of(run, shared_fit(run, callback))
