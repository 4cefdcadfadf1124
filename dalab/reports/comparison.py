"""A comparison's summary in words, and a study's ladder."""

import pandas as pd

from dalab.reports.verdict import shown_difference
from dalab.runs.ladder import NEAREST, NOT_ADAPTED, SCALED
from dalab.studies.rungs import mean_ladder


def percent(mean: float, deviation: float | None = None) -> str:
    return (
        f"{mean:.1%}"
        if deviation is None or pd.isna(deviation)
        else f"{mean:.1%} ± {100 * deviation:.1f}"
    )


def scope(summary: pd.DataFrame) -> str:
    """What a summary's figures are means of."""
    tasks, labelled = summary.tasks.max(), summary.labelled_tasks.max()
    words = []
    if labelled not in (0, tasks):
        words.append(f"Of the {tasks} tasks, accuracy covers the {labelled} with labels.")
    elif tasks > 1:
        words.append(f"Means over {tasks} tasks.")
    if (seeds := summary.seeds.max()) > 1:
        words.append(f"Mean ± deviation over {seeds} seeds.")
    return " ".join(words)


def ladder_words(table: pd.DataFrame) -> str:
    """The ladder of a study of one method. Without labels there is none."""
    rows = table.dropna(subset="not_adapted_accuracy")
    if rows.empty:
        return ""
    steps = [f"{rung.name} {rung.mean:.1%}" for rung in mean_ladder(rows)]
    return f"{' → '.join(steps)} → {rows.title.iloc[0]} {rows.accuracy.mean():.1%}"


def _paired(row: pd.Series, name: str) -> str:
    """A difference, with what its interval does and does not show."""
    points = 100 * shown_difference(row.accuracy, row.accuracy - row[name])
    low, high = 100 * row[f"{name}_low"], 100 * row[f"{name}_high"]
    reading = "better" if low > 0 else "worse" if high < 0 else "no clear difference"
    return f"{points:+.1f} ({low:+.1f} to {high:+.1f}): {reading}"


def readable(summary: pd.DataFrame) -> pd.DataFrame:
    """A summary as text. Differences from the first method are left out if that is a rung."""
    against = summary.title.iloc[0]

    def describe(row: pd.Series, first: bool) -> dict[str, str]:
        cells = {"Method": row["title"]}
        if pd.notna(row.accuracy):
            cells["Accuracy"] = percent(row.accuracy, row.get("accuracy_std"))
            cells["95% interval"] = f"{100 * row.accuracy_low:.1f} to {100 * row.accuracy_high:.1f}"
            cells["Balanced"] = f"{row.balanced_accuracy:.1%}"
            cells["Judged against"] = f"{row.best_rung} {row.rung_accuracy:.1%}"
            cells["Gain"] = _paired(row, "rung_gain")
        if pd.notna(row.get("difference")) and against not in (NOT_ADAPTED, SCALED, NEAREST):
            cells[f"Against {against}"] = "" if first else _paired(row, "difference")
        if pd.notna(row.get("best_single_source")):
            cells["Best source, by labels"] = f"{row.best_single_source:.1%}"
        if pd.notna(row.seconds):
            cells["Consistency"] = percent(row.consistency, row.get("consistency_std"))
            cells["Seconds"] = f"{row.seconds:.2f}"
        return cells

    return pd.DataFrame([describe(row, i == 0) for i, row in summary.iterrows()]).fillna("failed")
