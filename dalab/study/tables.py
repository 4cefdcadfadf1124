"""Tables as files."""

import pandas as pd

from dalab.methods import METHODS

LATEX_ESCAPES = str.maketrans(
    {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
     "<": "$<$", ">": "$>$", "→": r"$\to$", "[": "{[}"} | {c: "\\" + c for c in "&%$#_{}"}
)  # fmt: skip


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    if isinstance(cell, str) and cell.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return cell if cell[1:].replace(".", "", 1).isdigit() else "'" + cell
    return cell


def notes_of(table: pd.DataFrame) -> list[str]:
    """The distinct notes of a study's rows."""
    return list(
        dict.fromkeys(line for notes in table.notes.unique() for line in notes.splitlines())
    )


def to_csv(table: pd.DataFrame) -> bytes:
    table = table.drop(columns="right", errors="ignore")
    if "notes" in table:
        table = table.assign(notes=table.notes.str.replace("\n", " "))
    text = {name: table[name].map(_inert) for name in table.select_dtypes(exclude="number")}
    safe = table.assign(**text).rename(columns=_inert)
    return safe.to_csv(index=False, lineterminator="\n").encode()


def to_latex(table: pd.DataFrame) -> str:
    """A comparison as a booktabs table of percentages, with each task's best in bold."""
    whole = table.drop_duplicates(["task", "method"])
    score = "accuracy" if whole.accuracy.notna().any() else "consistency"
    grid = 100 * whole.pivot_table(score, "task", "method", sort=False, dropna=False)
    if len(grid) > 1:
        grid.loc["Mean"] = grid.mean(skipna=False)

    def cell(value: float, best: float) -> str:
        text = "--" if pd.isna(value) else f"{value:.1f}"
        return rf"\textbf{{{text}}}" if value == best else text

    header = ["Task", *(METHODS[method].title for method in grid)]
    body = [
        [task.translate(LATEX_ESCAPES), *(cell(v, row.max()) for v in row)]
        for task, row in grid.iterrows()
    ]
    head, *rows = (" & ".join(cells) + r" \\" for cells in [header, *body])
    notes = [f"% {note}" for note in [f"Target {score}, in percent.", *notes_of(whole)]]
    start = rf"\begin{{tabular}}{{l{'r' * grid.shape[1]}}}"
    return "\n".join(
        [*notes, start, r"\toprule", head, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""]
    )
