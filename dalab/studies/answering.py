"""What answers are worth: the target's own labels stand in for someone who gives them."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from dalab.errors import InputError
from dalab.runs.questions import next_rows
from dalab.runs.result import Result, solve_cached
from dalab.runs.run import Run

STEP = 5  # answers between two points of a curve
DRAWS = 5  # of random rows


def answer_curve(
    run: Run, answers: int = 40, progress: Callable[[float], object] = lambda _: None
) -> pd.DataFrame:
    """Accuracy on the remaining rows against the number of answers, for rows that are `chosen` as
    `ask` does and for `random` ones. `low` and `high` are the estimate's, for the chosen rows."""
    start = solve_cached(run.without_answers())
    labels, known = start.truth.labels, start.truth.known
    if known.sum() < 2:
        raise InputError("Answering for you needs the target's labels.")
    most, unknown = min(answers, known.sum() // 2), np.flatnonzero(~known).tolist()
    order = start.prior.order[known[start.prior.order]]
    draws = [np.random.default_rng(seed).permutation(order) for seed in range(DRAWS)]

    def taught(rows: list[int]) -> Result:
        return Result(start.run.with_answers({row: labels[row] for row in rows}), start.fit)

    result, table = start, []
    for count in [*range(0, most, STEP), most]:
        progress(count / most)
        if given := count - len(result.run.answers):
            result = taught([*result.run.answers, *next_rows(result, given, unknown)])
        random = np.mean([taught(rows[:count].tolist()).accuracy or 0 for rows in draws])
        table.append((count, result.accuracy, random, *result.estimate))
    return pd.DataFrame(table, columns=["answers", "chosen", "random", "low", "high"])
