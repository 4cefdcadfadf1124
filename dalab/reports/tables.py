"""Tables as files."""

import pandas as pd

from dalab.data.kinds import CONSISTENCY, Score, main_score
from dalab.reports.task_names import legend, short_names
from dalab.studies.seeds import deviation_of_mean, over_seeds, seed_count
from dalab.studies.summary import ALL_SOURCES, summarize
from dalab.studies.trial import notes_of

LATEX_ESCAPES = str.maketrans(
    {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
     "<": "$<$", ">": "$>$", "→": r"$\to$", "[": "{[}"} | {c: "\\" + c for c in "&%$#_{}"}
)  # fmt: skip


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    if isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return cell if cell[1:].replace(".", "", 1).isdigit() else "'" + cell
    return cell


def task_means(table: pd.DataFrame, by: list[str], score: str) -> tuple[pd.Series, int]:
    """The mean score for each value of `by`, and the number of tasks behind every mean.

    Tasks without that score are left out. So is a value that lacks it on one of the others.
    """
    table = over_seeds(table)
    scores = table.dropna(subset=score).groupby(by, sort=False)[score]
    tasks = table.task[table[score].notna()].nunique()
    return scores.mean()[scores.size() == tasks], tasks


def to_csv(table: pd.DataFrame) -> bytes:
    table = table.drop(columns="right", errors="ignore")
    if {"task", "method"} <= {*table}:
        table = table.assign(short_task=table.task.map(short_names(table.task)))
    if "notes" in table:
        table = table.assign(notes=table.notes.str.replace("\n", " "))
    text = {name: table[name].map(_inert) for name in table.select_dtypes(exclude="number")}
    safe = table.assign(**text).rename(columns=_inert)
    return safe.to_csv(index=False, lineterminator="\n").encode()


def to_latex(table: pd.DataFrame) -> str:
    """A comparison as a booktabs table of scores, with each task's best in bold."""
    whole = table[table.variant == ALL_SOURCES]
    measure = main_score(whole)
    score = measure.name
    cells = whole.groupby(["task", "title"], sort=False)[score]
    order = {"index": whole.task.unique(), "columns": whole.title.unique()}
    means, deviations = (each.unstack().reindex(**order) for each in (cells.mean(), cells.std()))
    names = short_names(whole.task)
    remarks = [f"Target {measure.title}{measure.scale}.", legend(whole.task), *notes_of(whole)]
    if seed_count(whole) > 1:
        remarks.append(f"Mean and deviation over {seed_count(whole)} seeds.")
    if len(means) > 1:
        scored = means.dropna(how="all")
        if len(scored) < len(means):
            remarks.append(f"Means are over the {len(scored)} of {len(means)} tasks with a score.")
        means.loc["Mean"] = scored.mean(skipna=False)
        deviations.loc["Mean"] = deviation_of_mean(whole, "title", score)

    def cell(task: str, title: str) -> str:
        mean, deviation = means.at[task, title], deviations.at[task, title]
        text = "--" if pd.isna(mean) else measure.figure(mean)
        text = (
            rf"\textbf{{{text}}}"
            if measure.sign * mean == (measure.sign * means.loc[task]).max()
            else text
        )
        return text if pd.isna(deviation) else rf"{text} $\pm$ {measure.figure(deviation)}"

    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    body = []
    for task in means.index:
        row = line([_latex(names.get(task, task)), *(cell(task, title) for title in means)])
        body.append(f"{row} % {_latex(task)}" if task in names else row)
    if measure is not CONSISTENCY:
        body += map(line, _interval_rows(summarize(table), measure))
    return "\n".join([
        *(f"% {remark}" for remark in remarks),
        rf"\begin{{tabular}}{{l{'r' * means.shape[1]}}}",
        r"\toprule", line(["Task", *map(_latex, means)]),
        r"\midrule", *body,
        r"\bottomrule", r"\end{tabular}", "",
    ])  # fmt: skip


def _latex(text: str) -> str:
    return text.translate(LATEX_ESCAPES)


def _interval_rows(summary: pd.DataFrame, score: Score) -> list[list[str]]:
    """The intervals of the mean score, of its difference from the first method, and of its gain
    over the best rung."""

    def cells(name: str, sign: str = "") -> list[str]:
        ends = summary.reindex(columns=[f"{name}_low", f"{name}_high"]).to_numpy()
        return [
            "--" if pd.isna(a) else f"${score.figure(a, sign)}$ to ${score.figure(b, sign)}$"
            for a, b in ends
        ]

    return [
        [r"95\% interval", *cells(score.name)],
        [r"Difference, 95\%", "", *cells("difference", "+")[1:]],
        ["Judged against", *summary.reindex(columns=["best_rung"]).best_rung.fillna("--")],
        [rf"{'Gain' if score.sign > 0 else 'Change'}, 95\%", *cells("rung_gain", "+")],
    ]
