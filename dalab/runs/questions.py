"""Active learning: which rows to label next."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from dalab.active.classes import MAX_ANSWERS
from dalab.errors import InputError
from dalab.runs.result import Result
from dalab.runs.sheet import sheet_of
from dalab.runtime.parallel import own_threads

POOL = 400  # rows to choose from; more take longer, and choose no better


def next_rows(result: Result, count: int, skip: Collection[int] = ()) -> list[int]:
    """Positions among the target rows, the most informative first."""
    if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_ANSWERS:
        raise InputError(f"Ask for 1 to {MAX_ANSWERS:,} rows, not {count!r}.")
    order, answered = result.order, np.array(sorted(result.run.answers), int)
    # Rows with the same features are one question.
    twins = result.twins
    rest = order[~np.isin(twins[order], twins[np.isin(np.arange(len(twins)), [*answered, *skip])])]
    pool = rest[np.sort(np.unique(twins[rest], return_index=True)[1])][: max(POOL, count)]
    if not len(pool):
        return []
    with own_threads():
        return result.choose(pool, answered, count)


def ask(result: Result, n: int = 20, skip: Collection[int] = ()) -> pd.DataFrame:
    """The `n` target rows most worth labelling, as a sheet with a blank `answer` column.

    It is indexed by position among the target's rows, as `with_answers` and `skip` take them.
    """
    return sheet_of(result.run, next_rows(result, n, skip))
