"""Results class by class. A mark's `customdata` is its cell of the confusion matrix."""

import numpy as np
import plotly.graph_objects as go

from dalab.core.arrays import Array
from dalab.data import Dataset
from dalab.plots.style import CLASSES, INK, PERCENT, axis, cycle, figure, plain


def _class_axis(data: Dataset, title: str, flipped: bool = False) -> dict[str, object]:
    count = len(data.classes)
    ticks = range(0, count, -(-count // 24))
    names = [plain(data.class_name(data.classes[i])[:18]) for i in ticks]
    ends = [-0.5, count - 0.5][:: -1 if flipped else 1]
    bare = {"showgrid": False, "zeroline": False} | (
        {} if flipped else {"autotickangles": [0, -35]}
    )
    return axis(title, tickvals=list(ticks), ticktext=names, range=ends, **bare)


def _height(counts: Array) -> int:
    return min(560, max(235, 125 + 17 * len(counts)))


def _lit(picked: Array) -> dict[str, object]:
    """Marks that hold picked rows stand out. With none picked, all look alike."""
    return {"selectedpoints": np.flatnonzero(picked).tolist()} if picked.any() else {}


def confusion_matrix(data: Dataset, counts: Array, labelled: bool, picked: Array) -> go.Figure:
    """Only the cells that hold rows are drawn, darker for a larger share of their class.
    `picked` counts the selected rows, as `counts` does all."""
    rows, columns = np.nonzero(counts)
    held, names = counts[rows, columns], [plain(data.class_name(label)) for label in data.classes]
    strength = 0.08 + 0.7 * np.sqrt(held / counts.sum(1)[rows])
    shades = [
        f"rgba({'47,126,216' if r == c else '213,94,0'},{s:.2f})"
        for r, c, s in zip(rows, columns, strength, strict=True)
    ]
    cells = zip(held, rows, columns, strict=True)
    # Bars stand in for a heat map, whose cells Plotly cannot select.
    trace = {
        "type": "bar", "x": columns.tolist(), "base": (rows - 0.47).tolist(),
        "y": [0.94] * len(rows), "width": 0.96, "marker": {"color": shades, "line": {"width": 0}},
        "text": held.tolist() if len(counts) <= 15 else None, "textposition": "inside",
        "insidetextanchor": "middle", "constraintext": "none", "textangle": 0,
        "textfont": {"size": 11, "color": INK},
        "hovertext": [f"{n} × {names[r]} → {names[c]}" for n, r, c in cells],
        "hoverinfo": "text", "customdata": np.c_[rows, columns].tolist(),
        **_lit(picked[rows, columns]),
    }  # fmt: skip
    x, y = (
        _class_axis(data, "Predicted class"),
        _class_axis(data, "True class" if labelled else "1-NN's class", True),
    )
    return figure([trace], _height(counts), "Confusion", xaxis=x, yaxis=y, barmode="overlay")


def class_accuracy(data: Dataset, counts: Array, labelled: bool, picked: Array) -> go.Figure:
    present = np.flatnonzero(counts.sum(1)).tolist()
    trace = {
        "type": "bar", "x": present, "y": [counts[i, i] / counts[i].sum() for i in present],
        "marker": {"color": [cycle(CLASSES, i) for i in present]},
        "customdata": [[i, -1] for i in present],
        "hovertext": [plain(data.class_name(data.classes[i])) for i in present],
        "hovertemplate": "%{hovertext}: %{y:.1%}<extra></extra>",
        **_lit(picked.sum(1)[present]),
    }  # fmt: skip
    measure = "Accuracy" if labelled else "Agreement with 1-NN"
    y = axis("Accuracy" if labelled else "Agreement", range=[0, 1], **PERCENT)
    return figure(
        [trace], _height(counts), f"{measure} per class", xaxis=_class_axis(data, "Class"), yaxis=y
    )
