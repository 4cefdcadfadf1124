"""The ladder in a study's table. Over several tasks or seeds, the best rung has the best mean."""

from typing import NamedTuple

import pandas as pd

from dalab.data.kinds import SCORES, LabelKind, kind_of
from dalab.runs.ladder import NOT_ADAPTED


class Rung(NamedTuple):
    name: str
    prefix: str  # of its columns
    mean: float


def common_name(names: pd.Series, kind: LabelKind) -> str:
    """The name that is true of all these rungs. Where scalings differ, it is the model's."""
    return names.dropna().iloc[0] if names.nunique() == 1 else kind.nearest


def mean_ladder(rows: pd.DataFrame, score: str = "") -> list[Rung]:
    """The rungs that have this score in these rows, from the lowest."""
    rungs, kind = [], kind_of(rows)
    score = score or kind.score.name
    for prefix in "not_adapted", "scaled":
        if (column := f"{prefix}_{score}") in rows and len(own := rows.dropna(subset=column)):
            name = common_name(own.scaled_rung, kind) if prefix == "scaled" else NOT_ADAPTED
            rungs.append(Rung(name, prefix, float(own[column].mean())))
    return rungs


def best_rung(rows: pd.DataFrame, score: str = "") -> Rung | None:
    sign = SCORES[score or kind_of(rows).score.name].sign
    return max(mean_ladder(rows, score), key=lambda rung: sign * rung.mean, default=None)
