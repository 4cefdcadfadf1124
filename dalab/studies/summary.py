"""A comparison's intervals and gains, and its summary."""

from typing import Any

import numpy as np
import pandas as pd

from dalab.data.kinds import LabelKind, kind_of
from dalab.studies.intervals import Marks, paired_interval, score_interval
from dalab.studies.rungs import best_rung
from dalab.studies.seeds import deviation_of_mean, seed_count
from dalab.studies.trial import marks_of

ALL_SOURCES = "all sources"


def _marks(rows: pd.DataFrame, whose: str = "run") -> list[Marks]:
    return [
        {(data, target): marks_of(text) for target, text in right[whose].items()}
        for data, right in zip(rows.data, rows.right, strict=True)
    ]


def _difference(
    name: str, ours: list[Marks], theirs: list[Marks], kind: LabelKind
) -> dict[str, float]:
    paired = [{key: a[key] - b[key] for key in a} for a, b in zip(ours, theirs, strict=True)]
    mean = np.mean([np.nanmean(np.concatenate([*run.values()])) for run in paired])
    low, high = paired_interval(paired, kind)
    return {name: float(mean), f"{name}_low": low, f"{name}_high": high}


def _statistics(rows: pd.DataFrame, reference: pd.DataFrame) -> dict[str, Any]:
    """Intervals for the rows' mean accuracy, for its difference from their reference rows, and for
    its gain over the best rung."""
    kind = kind_of(rows)
    score = kind.score.name
    found: dict[str, Any] = dict.fromkeys([
        f"{score}_low", f"{score}_high", "difference", "difference_low", "difference_high",
        "best_rung", f"rung_{score}", "rung_gain", "rung_gain_low", "rung_gain_high",
    ], np.nan)  # fmt: skip
    if rows[score].isna().any():
        return found
    ours = _marks(rows)
    found[f"{score}_low"], found[f"{score}_high"] = score_interval(ours, kind)
    if reference[score].notna().all():
        found |= _difference("difference", ours, _marks(reference), kind)
    if rung := best_rung(rows):
        found |= {"best_rung": rung.name, f"rung_{score}": rung.mean}
        found |= _difference("rung_gain", ours, _marks(rows, rung.prefix), kind)
    return found


def _references(table: pd.DataFrame) -> pd.DataFrame:
    """For each row, the first row of its task in the same repeat."""
    repeat = table.groupby("trial").cumcount() if "trial" in table else table.data
    first = table.index.to_series().groupby([table.data, table.task, repeat]).transform("first")
    return table.loc[first].set_axis(table.index)


def with_intervals(table: pd.DataFrame) -> pd.DataFrame:
    reference = _references(table)
    found = [_statistics(table.loc[[i]], reference.loc[[i]]) for i in table.index]
    return table.join(pd.DataFrame(found, index=table.index))


def summarize(table: pd.DataFrame) -> pd.DataFrame:
    """A comparison's means over its tasks and seeds, one row a method.

    `best_single_source` picks each task's source by accuracy on the target's labels.
    """
    reference, summary, kind = _references(table), {}, kind_of(table)
    score, second = kind.score.name, kind.second.name
    for method, own in table.groupby("method", sort=False):
        whole, alone = own[own.variant == ALL_SOURCES], own[own.variant != ALL_SOURCES]
        row = whole[[score, second, "consistency", "seconds"]].mean(skipna=False).to_dict()
        scored = whole.dropna(subset=score)
        row[score], row[second] = (
            (np.nan, np.nan) if whole.error.any() else scored[[score, second]].mean()
        )
        if len(scored) and not whole.error.any():
            row |= _statistics(scored, reference.loc[scored.index])
            row[f"not_adapted_{score}"] = scored[f"not_adapted_{score}"].mean()
            if len(alone):
                means = alone.groupby(["task", "variant"])[score].mean()
                best = kind.score.sign * (kind.score.sign * means).groupby("task").max()
                row["best_single_source"] = scored.task.map(best).fillna(scored[score]).mean()
        if seed_count(table) > 1:
            for name in score, "consistency":
                row[f"{name}_std"] = deviation_of_mean(whole, "method", name)[method]
        row |= {"tasks": whole.task.nunique(), "labelled_tasks": scored.task.nunique()}
        row |= {"seeds": seed_count(table)}
        summary[method] = (
            {"title": own.title.iloc[0]}
            | row
            | {"notes": "\n".join(dict.fromkeys(filter(None, whole.notes)))}
        )
    return pd.DataFrame.from_dict(summary, orient="index").rename_axis("method").reset_index()
