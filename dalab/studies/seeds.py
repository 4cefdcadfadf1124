"""Repeating a study's runs under several seeds, and taking the repeats together again."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np
import pandas as pd

from dalab.data.kinds import SCORES, kind_of
from dalab.errors import InputError
from dalab.studies.trial import Trial, curve_columns, number_columns

Seeds = int | Sequence[int]  # how many, from the run's own upwards; or which

MAX_RUNS = 20_000
CHANGES = "change", "consistency_change", "difference", "rung_gain"


def check_size(runs: int) -> None:
    if runs > MAX_RUNS:
        raise InputError(f"A study may have at most {MAX_RUNS:,} runs.")


def repeated(trials: Sequence[Trial], seeds: Seeds) -> list[Trial]:
    """Each trial under each seed. Repeats share a `trial` number, and differ in `seed`."""
    if seeds == 1:
        return list(trials)
    counted = isinstance(seeds, Integral)
    numbers = range(seeds) if isinstance(seeds, Integral) else seeds
    if not isinstance(numbers, Sequence) or not numbers:
        raise InputError(f"seeds is a count from 1, or a list of seeds, and not {seeds!r}.")
    check_size(len(trials) * len(numbers))
    repeats = []
    for position, trial in enumerate(trials):
        first = int(trial.run.settings.get("random_state", 0)) if counted else 0
        for number in numbers:
            tags = {**trial.tags, "trial": position, "seed": first + number}
            repeats.append(replace(trial, run=trial.run.set(random_state=tags["seed"]), tags=tags))
    return repeats


def with_deviations(table: pd.DataFrame) -> pd.DataFrame:
    """Adds to each repeat the mean and the deviation of its trial's scores."""
    if "trial" not in table:
        return table
    columns = {}
    for name in table.columns.intersection([*SCORES, *CHANGES]):
        if table[name].notna().any():
            repeats = table.groupby("trial")[name]
            columns[f"{name}_mean"] = repeats.transform("mean")
            columns[f"{name}_std"] = repeats.transform("std")
    return table.assign(**columns)


def seed_count(table: pd.DataFrame) -> int:
    return int(table.groupby("trial").size().max()) if "trial" in table else 1


def over_seeds(table: pd.DataFrame) -> pd.DataFrame:
    """One row a trial, which keeps its first repeat's index, with means in place of its scores."""
    if "trial" not in table:
        return table
    repeats, means = table.groupby("trial", sort=False), table.drop_duplicates("trial").copy()
    for name in table.select_dtypes(float).columns.intersection(
        [*number_columns(kind_of(table)), *CHANGES]
    ):
        means[name] = repeats[name].mean().to_numpy()
    for name in table.columns.intersection(curve_columns(kind_of(table))):
        means[name] = [_mean_curve(curves.dropna().tolist()) for _, curves in repeats[name]]
    means["error"] = repeats.error.max().to_numpy()
    return means.drop(columns=["trial", "seed", "right"], errors="ignore")


def _mean_curve(curves: list[list[float | None]]) -> list[float] | None:
    """A fit that stopped early keeps its last value."""
    if not curves:
        return None
    return np.asarray(pd.DataFrame(curves, dtype=float).ffill(axis=1).mean()).tolist()


def deviation_of_mean(table: pd.DataFrame, by: str, score: str) -> pd.Series:
    """For each value of `by`, how much the mean score over the tasks varies between seeds."""
    if "trial" not in table:
        return pd.Series(np.nan, table[by].unique())
    repeat = table.groupby("trial").cumcount()
    return (
        table.groupby([table[by], repeat], sort=False)[score]
        .mean()
        .groupby(level=0, sort=False)
        .std()
    )
