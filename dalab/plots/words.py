"""Text in figures: the words that tell the domains apart, and a point's sentence."""

import textwrap

import numpy as np
import plotly.graph_objects as go

from dalab.core.arrays import Array
from dalab.data import Dataset
from dalab.plots.style import MUTED, PERCENT, SERIES, Trace, axis, figure, name_axis, plain
from dalab.runs.points import Points
from dalab.runs.shift import Shift

SHOWN_WORDS = 7  # of each side
LINE, LINES = 60, 4  # characters in a line of a hover label, and its lines


def telling_words(shift: Shift) -> go.Figure:
    words = shift.words
    shown = words[words.z < 0].head(SHOWN_WORDS), words[words.z > 0].head(SHOWN_WORDS)[::-1]
    several = words.column.nunique() > 1
    names = [
        plain(f"{word[:28]} ({title})" if several else word[:28])
        for part in shown
        for word, title in part.column.items()
    ]
    traces: list[Trace] = [
        {"type": "bar", "orientation": "h", "name": side, "y": names, "marker": {"color": color},
         "x": [share for part in shown for share in part[side]],
         "hovertemplate": "%{y}: %{x:.1%} of the rows"}
        for side, color in (("sources", MUTED), ("target", SERIES[1]))
    ]  # fmt: skip
    return figure(
        traces, 110 + 20 * len(names), "The words that tell the domains apart: rows that have them",
        xaxis=axis("", **PERCENT), yaxis=name_axis(), margin={"l": 8, "r": 8, "t": 34, "b": 56},
    )  # fmt: skip


def hover_sentences(data: Dataset, points: Points) -> Array:
    """For each point, the lines that its hover label gets: the start of its first text, if any."""
    lines = np.full(len(points), "", object)
    used = data.encoder.texts if data.encoder else ()
    if not (key := next(iter(used or data.text_columns), None)):
        return lines
    for number, domain in enumerate(data.domains.values()):
        own = np.flatnonzero(points.domain == number)
        if domain.table and key in domain.table.columns:
            cells = domain.table.columns[key].cells(domain.table_rows[points.row[own]])
            lines[own] = list(map(_wrapped, cells))
    return lines


def _wrapped(cell: str) -> str:
    start = (cell or "")[: LINE * (LINES + 1)]
    lines = textwrap.wrap(start, LINE, max_lines=LINES, placeholder="…")
    return "".join(f"<br>{plain(line)}" for line in lines)
