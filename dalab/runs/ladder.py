"""The ladder: what a task scores without the method. A method is judged against its best rung.

The lowest rung is the sources' ensemble, one fit for each task. The next is 1-NN or, for numbers,
a ridge regression. That is named by what its scaling did.
"""

import numpy as np

from dalab.methods.base.adapter import Adapter
from dalab.runs.result import Result, solve_cached
from dalab.runs.run import Run

NOT_ADAPTED, SCALED = "Not adapted", "Each domain scaled"


def scales_apart(model: Adapter) -> bool:
    """Whether some domain was scaled otherwise than the first source."""
    first = model.scalers_[1].shift
    return any(not np.array_equal(first, each.shift) for each in model.scalers_.values())  # type: ignore[arg-type]


def rung_name(rung: Result) -> str:
    if rung.run.fit_key == rung.run.unadapted().fit_key:
        return NOT_ADAPTED
    return SCALED if scales_apart(rung.model) else rung.run.kind.nearest


def is_rung(run: Run) -> bool:
    return run in (run.unadapted(), run.source_only())


def scaled_rung(run: Run) -> Result | None:
    """1-NN under the method's scaling. If that is common to the domains, the default scaling
    stands in where it scores higher. A run that is itself a rung has none below it."""
    if is_rung(run):
        return None
    usual = run.source_only(default_scaling=True)
    if run.algorithm.diagnoses:  # it has no one scaling
        return solve_cached(usual)
    own = solve_cached(run.source_only())
    if own.score is None or scales_apart(own.model):
        return own
    return best([own, solve_cached(usual)])


def ladder(run: Run) -> list[Result]:
    """The rungs below the run, from the lowest."""
    return [*filter(None, [solve_cached(run.unadapted()), scaled_rung(run)])]


def best(rungs: list[Result]) -> Result:
    """Of equals, the first."""
    return max(rungs, key=lambda rung: rung.run.kind.score.sign * (rung.score or 0))


def rung_scores(rungs: list[Result]) -> dict[str, float | None]:
    return {rung_name(rung): rung.score for rung in rungs}
