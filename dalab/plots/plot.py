"""The app's figures for Python and for files."""

from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go

from dalab.data.kinds import main_score
from dalab.errors import InputError
from dalab.plots import bars, comparison, sweeps
from dalab.plots.answers import answer_curves
from dalab.plots.embedding import LAYOUTS
from dalab.plots.plane import views
from dalab.plots.report import before_and_after
from dalab.plots.shift import targets_side_by_side, what_changed
from dalab.runs.result import Result, solve
from dalab.runs.shift import Shift
from dalab.runtime.files import write
from dalab.studies.designs import varied
from dalab.studies.summary import summarize

PICTURES = ".svg", ".pdf", ".png"
WIDTH = 900


def plot(found: Result | Shift | list[Shift] | pd.DataFrame, view: str | None = None) -> go.Figure:
    """The app's figure for a result, a diagnosis or a study's table.

    A result gives its embedding before and after, by the `view` "pca", "tsne" or "umap". With two
    features, the view "plane" shows the decision regions, and is the default. A list of diagnoses
    gives their targets side by side.
    """
    offered = views(found.run.data) if isinstance(found, Result) else LAYOUTS
    if view not in (None, *offered):
        raise InputError(f"view is one of {', '.join(offered)}, not {view!r}.")
    if isinstance(found, Result):
        figure = before_and_after(found, solve(found.run.source_only()), view)
    elif isinstance(found, Shift):
        figure = what_changed(found)
    elif isinstance(found, list) and found and all(isinstance(each, Shift) for each in found):
        figure = targets_side_by_side(found)
    elif isinstance(found, pd.DataFrame) and {"answers", "chosen"} <= {*found}:
        figure = answer_curves(found, 400)
    elif isinstance(found, pd.DataFrame) and {"task", "consistency"} <= {*found} and len(found):
        figure = _of_study(found)
    else:
        raise InputError("plot takes a result, a diagnosis, or the table of a study.")
    return go.Figure(figure.to_dict()).update_layout(template="plotly_white")


def _of_study(table: pd.DataFrame) -> go.Figure:
    if "published" in table:
        return comparison.against_published(table)
    if "change" in table:
        return bars.ablation_bars(table)
    if "difference" in table:
        return comparison.scores(summarize(table))
    grid, score = varied(table), main_score(table).name
    if len(grid) not in (1, 2):
        raise InputError("A sweep can be drawn for one parameter or for two.")
    draw = sweeps.curves if len(grid) == 1 else sweeps.heat_map
    return draw(table, score, grid)


def check_figure_path(path: Path) -> None:
    """Refuse, before any work is done, a file that could not be written."""
    if path.suffix.lower() not in (".html", *PICTURES):
        raise InputError(f"{path.name} must end in .html, {', '.join(PICTURES)}.")
    if path.suffix.lower() in PICTURES and not find_spec("kaleido"):
        raise InputError(f'{path.name} needs the figures extra: pip install ".[figures]"')


def save_figure(figure: go.Figure, path: Path) -> None:
    """As HTML that needs no network, or as a picture."""
    if path.suffix.lower() == ".html":
        write(path, figure.to_html(config={"displaylogo": False}).encode())
        return
    content = figure.to_dict()
    for trace in content["data"]:  # WebGL would put a bitmap into the drawing
        trace["type"] = trace["type"].removesuffix("gl")
    try:
        write(
            path, go.Figure(content).to_image(path.suffix[1:].lower(), WIDTH, figure.layout.height)
        )
    except RuntimeError as error:
        raise InputError(f"Drawing {path.name} needs Chrome or Chromium. {error}") from error
