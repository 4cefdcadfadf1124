"""A fit as an animation. All its frames go to the browser, which plays them by itself."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from dalab.core.arrays import Array
from dalab.plots.plane import bounds_of
from dalab.plots.scatter import (
    HEIGHT,
    MARGIN,
    blank_axis,
    color_groups,
    colors,
    key_traces,
    sample_note,
    side_marker,
)
from dalab.plots.style import ACCENT, MUTED, figure, plain
from dalab.plots.words import hover_sentences
from dalab.runs.points import Points
from dalab.runs.result import Result

MAX_POINTS = 900  # only SVG points glide, and more of them would stutter
GLIDE = 600  # milliseconds


def _motion(hold: int = GLIDE + 150, glide: int = GLIDE, **options: Any) -> dict[str, Any]:
    timing = {
        "frame": {"duration": hold, "redraw": False},
        "transition": {"duration": glide, "easing": "cubic-in-out"},
    }
    return {"mode": "immediate", **timing, **options}


def _step(order: range) -> list[Any]:
    """Plotly cannot step, but it can play on from the current frame and hold the next for ever.
    It does so only past a list's first entry, so an empty frame goes before each one."""
    skip, hold = _motion(0, 0), _motion(10**9)
    timing = {part: [skip[part], hold[part]] for part in ("frame", "transition")}
    return [[name for n in order for name in ("empty", str(n))], _motion(fromcurrent=True) | timing]


def replay(
    result: Result,
    baseline: Result,
    points: Points,
    layouts: Sequence[Array],
    by: str,
    axes: Sequence[str],
) -> go.Figure:
    """`layouts` holds the raw space, then each round. Target points show their pseudo-labels."""
    frames: list[dict[str, Any]] = []
    seen, (left, right, bottom, top) = set(), bounds_of(*layouts)
    sentences = hover_sentences(result.run.data, points)
    for number, xy in enumerate(layouts):
        shown = result if number else baseline
        groups, key = color_groups(
            result.run.data, points, points.predicted(shown, number), by, guessed=True
        )
        seen |= set(groups.tolist())
        names = np.array([plain(name) for name, _ in key], object)
        traces = [
            {"type": "scatter", "mode": "markers", "showlegend": False,
             "text": (names[groups[rows]] + sentences[rows]).tolist(),
             "hovertemplate": f"%{{text}}<extra>{'target' if is_target else 'source'}</extra>",
             "x": xy[rows, 0].tolist(), "y": xy[rows, 1].tolist(),
             "marker": colors(groups[rows], key) | side_marker(is_target, len(groups))}
            for is_target in (False, True)
            for rows in [points.in_target == is_target]
        ]  # fmt: skip
        score = result.truth.score(shown.model.history_[number - 1].labels)
        words = f"Round {number}" if number else "Scaled input"
        words += "" if score is None else f": {result.run.kind.score.stated(score)}"
        caption = {
            "type": "scatter", "mode": "text", "x": [left + 0.01 * (right - left)],
            "y": [top - 0.05 * (top - bottom)], "text": [words], "textposition": "middle right",
            "textfont": {"size": 15}, "showlegend": False, "hoverinfo": "skip",
        }  # fmt: skip
        frames.append({"name": str(number), "data": [*traces, caption]})

    moves = {
        "Back": _step(range(len(layouts) - 1, -1, -1)),
        "Play": [[frame["name"] for frame in frames], _motion(fromcurrent=True)],
        "Pause": [[None], _motion(0, 0)],
        "Step": _step(range(1, len(layouts))),
    }
    buttons = {
        "type": "buttons", "direction": "right", "showactive": False, "x": 0, "xanchor": "left",
        "y": 1, "yanchor": "bottom", "pad": {"b": 14}, "bordercolor": MUTED,
        "bgcolor": "#f4f5f7", "font": {"color": "#24292f"},
        "buttons": [{"label": name, "method": "animate", "args": moves[name]} for name in moves],
    }  # fmt: skip
    slider = {
        "x": 0.48, "len": 0.3, "y": 1, "yanchor": "bottom", "pad": {"b": 12, "t": 0}, "ticklen": 0,
        "currentvalue": {"visible": False}, "activebgcolor": ACCENT, "bordercolor": MUTED,
        "steps": [
            {"label": str(n or "raw"), "method": "animate", "args": [[str(n)], _motion(glide=300)]}
            for n in range(len(layouts))
        ],
    }  # fmt: skip
    x = blank_axis(axes[0], range=[left, right])
    y = blank_axis(axes[1], range=[bottom, top])
    return figure(
        [*frames[0]["data"], *key_traces(key, seen)],
        HEIGHT,
        frames=[*frames, {"name": "empty"}],
        xaxis=x,
        yaxis=y,
        updatemenus=[buttons],
        sliders=[slider],
        annotations=sample_note(points),
        margin=MARGIN | {"r": 14, "t": 58, "b": 50},
    )
