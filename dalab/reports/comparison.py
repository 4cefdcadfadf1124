"""A comparison's summary in words, and a study's ladder."""

import pandas as pd

from dalab.data.kinds import CONSISTENCY, Score, kind_of
from dalab.runs.ladder import NOT_ADAPTED, SCALED
from dalab.studies.rungs import mean_ladder


def with_deviation(score: Score, mean: float, deviation: float | None = None) -> str:
    return score.text(mean) + ("" if pd.isna(deviation) else f" ± {score.figure(deviation or 0)}")


def scope(summary: pd.DataFrame) -> str:
    """What a summary's figures are means of."""
    tasks, labelled = summary.tasks.max(), summary.labelled_tasks.max()
    words = []
    if labelled not in (0, tasks):
        words.append(
            f"Of the {tasks} tasks, {kind_of(summary).score.title} covers the {labelled} with "
            f"labels."
        )
    elif tasks > 1:
        words.append(f"Means over {tasks} tasks.")
    if (seeds := summary.seeds.max()) > 1:
        words.append(f"Mean ± deviation over {seeds} seeds.")
    return " ".join(words)


def ladder_words(table: pd.DataFrame) -> str:
    """The ladder of a study of one method. Without labels there is none."""
    score = kind_of(table).score
    rows = table.dropna(subset=f"not_adapted_{score.name}")
    if rows.empty:
        return ""
    steps = [f"{rung.name} {score.text(rung.mean)}" for rung in mean_ladder(rows)]
    return f"{' → '.join(steps)} → {rows.title.iloc[0]} {score.text(rows[score.name].mean())}"


def _paired(row: pd.Series, name: str, score: Score) -> str:
    """A difference, with what its interval does and does not show."""
    gap = score.difference(row[score.name], row[score.name] - row[name])
    ends = row[f"{name}_low"], row[f"{name}_high"]
    least, most = sorted(score.sign * end for end in ends)
    reading = "better" if least > 0 else "worse" if most < 0 else "no clear difference"
    return "{} ({} to {}): {}".format(*(score.figure(each, "+") for each in (gap, *ends)), reading)


def readable(summary: pd.DataFrame) -> pd.DataFrame:
    """A summary as text. Differences from the first method are left out if that is a rung."""
    against, kind = summary.title.iloc[0], kind_of(summary)
    score, name = kind.score, kind.score.name
    second, gain = ("Balanced", "Gain") if score.sign > 0 else (kind.second.title, "Change")

    def describe(row: pd.Series, first: bool) -> dict[str, str]:
        cells = {"Method": row["title"]}
        if pd.notna(row[name]):
            cells[score.heading] = with_deviation(score, row[name], row.get(f"{name}_std"))
            ends = row[f"{name}_low"], row[f"{name}_high"]
            cells["95% interval"] = " to ".join(map(score.figure, ends))
            cells[second] = kind.second.text(row[kind.second.name])
            cells["Judged against"] = f"{row.best_rung} {score.text(row[f'rung_{name}'])}"
            cells[gain] = _paired(row, "rung_gain", score)
        if pd.notna(row.get("difference")) and against not in (NOT_ADAPTED, SCALED, kind.nearest):
            cells[f"Against {against}"] = "" if first else _paired(row, "difference", score)
        if pd.notna(row.get("best_single_source")):
            cells["Best source, by labels"] = score.text(row.best_single_source)
        if pd.notna(row.seconds):
            cells["Consistency"] = with_deviation(
                CONSISTENCY, row.consistency, row.get("consistency_std")
            )
            cells["Seconds"] = f"{row.seconds:.2f}"
        return cells

    return pd.DataFrame([describe(row, i == 0) for i, row in summary.iterrows()]).fillna("failed")
