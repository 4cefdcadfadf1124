"""What answers are worth: the target's own labels stand in for someone who gives them."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.stats import binomtest, ttest_rel

from dalab.core.arrays import Array
from dalab.data.kinds import CLASSES, NUMBERS, Score
from dalab.errors import InputError
from dalab.runs.questions import next_rows
from dalab.runs.result import Result, solve_cached
from dalab.runs.run import Run
from dalab.runs.truth import NumberTruth

STEP = 5  # answers between two points of a curve
DRAWS = 5  # of random rows


def answer_curve(
    run: Run, answers: int = 40, progress: Callable[[float], object] = lambda _: None
) -> pd.DataFrame:
    """Accuracy against the number of answers, for rows that are `chosen` as `ask` does and for
    `random` ones. `low` and `high` are the estimate's, for the chosen rows.

    Every figure is for the same `scored` rows: the labelled ones that are never chosen. A random
    draw counts only for the rows that it does not answer. `p_before` and `p_random` are McNemar's
    exact test of `chosen` against no answers, and against `random`. For numbers the scores are
    RMSEs, as the column `score` says, and the test is the paired t-test of the squared errors.
    """
    start = solve_cached(run.without_answers())
    numbers, labels, known = run.kind is NUMBERS, start.truth.labels, start.truth.known
    if known.sum() < 2:
        raise InputError("Answering for you needs the target's labels.")
    most, unknown = min(answers, known.sum() // 2), np.flatnonzero(~known).tolist()
    order = np.random.default_rng(0).permutation(start.order[known[start.order]])
    # The first two draws share no row, so every row is left unanswered by one of them.
    draws = [np.roll(order, -most * draw)[:most].tolist() for draw in range(DRAWS)]

    def taught(rows: list[int]) -> Result:
        return start.with_run(start.run.with_answers({row: labels[row] for row in rows}))

    def right(result: Result) -> Array:
        """Which rows are right or, for numbers, each row's squared error."""
        if numbers:
            return NumberTruth(labels, known).errors(result.predictions) ** 2
        return result.predictions.astype(object) == labels

    free = np.array([~np.isin(np.arange(len(labels)), rows) for rows in draws])
    result, points = start, []
    for count in [*range(0, most, STEP), most]:
        progress(count / max(most, 1))
        if given := count - len(result.run.answers):
            result = taught([*result.run.answers, *next_rows(result, given, unknown)])
        random = np.average([right(taught(rows[:count])) for rows in draws], 0, free)
        points.append((count, right(result), random, result.estimate or (1.0, 1.0)))

    scored, table = result.truth.known, []
    for count, chosen, random, estimate in points:
        ours, theirs = chosen[scored], random[scored]
        test, power = (_paired_t, 0.5) if numbers else (_mcnemar, 1)
        tests = test(ours, right(start)[scored]), test(ours, theirs)
        scores = ours.mean() ** power, theirs.mean() ** power
        table.append((count, *scores, *estimate, len(ours), *tests))
    columns = ["answers", "chosen", "random", "low", "high", "scored", "p_before", "p_random"]
    return pd.DataFrame(table, columns=columns).assign(**({"score": "rmse"} if numbers else {}))


def _mcnemar(ours: Array, theirs: Array) -> float:
    """The p-value, from which rows each got right. `theirs` may be a mean over draws."""
    won, lost = round(np.sum(1.0 - theirs[ours])), round(np.sum(1.0 * theirs[~ours]))
    return float(binomtest(won, won + lost).pvalue) if won + lost else 1.0


def _paired_t(ours: Array, theirs: Array) -> float:
    return 1.0 if np.allclose(ours, theirs, atol=0) else float(ttest_rel(ours, theirs).pvalue)


def score_of(curve: pd.DataFrame) -> Score:
    return (NUMBERS if "score" in curve else CLASSES).score
