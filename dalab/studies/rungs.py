"""The ladder in a study's table. Over several tasks or seeds, the best rung has the best mean."""

from typing import NamedTuple

import pandas as pd

from dalab.runs.ladder import NEAREST, NOT_ADAPTED


class Rung(NamedTuple):
    name: str
    prefix: str  # of its columns
    mean: float


def common_name(names: pd.Series) -> str:
    """The name that is true of all these rungs. Those whose scalings differ are all 1-NN."""
    return names.dropna().iloc[0] if names.nunique() == 1 else NEAREST


def mean_ladder(rows: pd.DataFrame, score: str = "accuracy") -> list[Rung]:
    """The rungs that have this score in these rows, from the lowest."""
    rungs = []
    for prefix in "not_adapted", "scaled":
        if (column := f"{prefix}_{score}") in rows and len(own := rows.dropna(subset=column)):
            name = common_name(own.scaled_rung) if prefix == "scaled" else NOT_ADAPTED
            rungs.append(Rung(name, prefix, float(own[column].mean())))
    return rungs


def best_rung(rows: pd.DataFrame, score: str = "accuracy") -> Rung | None:
    return max(mean_ladder(rows, score), key=lambda rung: rung.mean, default=None)
