"""Which columns differ between the sources and a target, in the files' own units."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import special

from dalab.core.arrays import Array, evenly_spaced
from dalab.core.two_sample import LEVEL, kolmogorov_smirnov

LEAST_CHANGE = 0.1  # between two cumulative distributions, for a column to count as moved
PROBED_ROWS = 300


def compare_columns(source: Array, target: Array) -> pd.DataFrame:
    """One row a column, in their order. A missing cell is NaN, and is left out."""
    sides = [pd.DataFrame(X, dtype=float) for X in (source, target)]
    n, m = (side.count().to_numpy() for side in sides)
    change = kolmogorov_smirnov(source, target)
    for j in np.flatnonzero((n < len(source)) | (m < len(target))):
        given = [side[[j]].dropna().to_numpy() for side in sides]
        change[j] = kolmogorov_smirnov(*given)[0] if n[j] and m[j] else 0
    critical = special.kolmogi(10 * LEVEL / len(change)) * np.sqrt(1 / n.clip(1) + 1 / m.clip(1))
    table = pd.DataFrame({"change": change, "moved": change > critical.clip(LEAST_CHANGE)})
    table["binary"] = np.all([(side.isin([0, 1]) | side.isna()).all() for side in sides], 0)
    for statistic, values in (
        ("mean", [side.mean() for side in sides]),
        ("deviation", [side.std() for side in sides]),
        ("missing", [side.isna().mean() for side in sides]),
    ):
        table[f"source_{statistic}"], table[f"target_{statistic}"] = values
    return table


def probed(
    predict: Callable[[Array], Array], source: Array, target: Array, groups: list[Array]
) -> Array:
    """Some target rows' predictions as they are. Then the same for each group of columns, once
    those hold the values of random source rows."""
    X = target[evenly_spaced(len(target), PROBED_ROWS)]
    donors = np.resize(source[evenly_spaced(len(source), len(X))], X.shape)
    copies = np.tile(X, (len(groups) + 1, 1, 1))
    for copy, columns in zip(copies[1:], groups, strict=True):
        copy[:, columns] = donors[:, columns]
    return predict(np.concatenate(copies)).reshape(len(copies), -1)
