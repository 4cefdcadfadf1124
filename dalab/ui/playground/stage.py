"""The Playground's stage in the browser, and solving the sliders' next notches in advance."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from dalab.data.plane import DRAWN, DRAWN_CLASSES, MOST_MARKS, SLIDERS, Plane
from dalab.lessons.playground.diagnosis import diagnosis_line
from dalab.lessons.playground.stage import stage
from dalab.runs.result import solve_cached
from dalab.runs.run import Run
from dalab.runtime import idle
from dalab.ui import ahead, state
from dalab.ui.playground.controls import edit
from dalab.ui.text import reported

HERE, KEY = Path(__file__).parent, "stage-view"
COMPONENT: dict[str, Any] = {
    kind: "".join((HERE / name).read_text(encoding="utf-8") for name in names)
    for kind, names in {"html": ["stage.html"], "js": ["canvas.js", "stage.js"]}.items()
} | {"isolate_styles": False}


def show_stage(plane: Plane, runs: Sequence[Run]) -> None:
    def drew() -> None:
        stroke = st.session_state[KEY]["stroke"]
        label, places = int(stroke["label"]), np.array(stroke["places"], float)
        if 0 <= label < DRAWN_CLASSES and np.isfinite(places).all():
            edit(lambda now: now.marked(places.tolist(), label))

    def undid() -> None:
        count = max(1, int(st.session_state[KEY]["undo"]))
        edit(lambda now: replace(now, marks=now.marks[: -3 * count]))

    sliders = {
        name: {"value": getattr(plane, name), "low": slider.low, "step": slider.step}
        for name, slider in SLIDERS.items()
    }
    # One more class is offered at a time, so that the classes' colours are the same on every page.
    offered = min(DRAWN_CLASSES, 1 + max(map(int, [1, *plane.marks[::3]])) + plane.is_task)
    pen = {"classes": offered, "room": MOST_MARKS - len(plane.marks) // 3}
    data = stage(plane, runs) | {"sliders": sliders, "pen": pen if plane.shape == DRAWN else None}
    data["explains"] = state.one("explains") != "off"
    st.components.v2.component("stage", **COMPONENT)(
        key=KEY,
        data=data,
        on_stroke_change=reported(drew),
        on_explains_change=lambda: state.update("explains", str(st.session_state[KEY]["explains"])),
        on_undo_change=reported(undid),
        on_clear_change=reported(lambda: edit(lambda now: replace(now, marks=""))),
    )


def claim(runs: Sequence[Run]) -> None:
    idle.claim(_key(runs))


def _key(runs: Sequence[Run]) -> tuple[object, ...]:
    return tuple(run.fit_key for run in runs)


def prepare(plane: Plane, runs: Sequence[Run]) -> None:
    """The notches beside the slider that moved last come first."""
    now = plane, [run.settings for run in runs]
    earlier, settings = ahead.previous("last-setup", now)
    options: list[tuple[bool, Plane, list[Run]]] = []
    for name, slider in SLIDERS.items():
        value, before = getattr(plane, name), getattr(earlier, name)
        for stop in ahead.beside(slider.stops, value, before):
            other = plane.shifted(name, stop)
            data = other.dataset()
            options.append((value == before, other, [replace(run, data=data) for run in runs]))
    for side, (run, before) in enumerate(zip(runs, settings, strict=True)):
        options += [
            (before == run.settings or rank > 1, plane, [*runs[:side], each, *runs[side + 1 :]])
            for rank, each in enumerate(ahead.neighbours(run, before))
        ]
    if sum(solve_cached(run).seconds for run in runs) < ahead.SLOWEST:
        options.sort(key=lambda option: option[0])
        idle.offer([(_key(those), partial(_solve, other, those)) for _, other, those in options])


def _solve(plane: Plane, runs: Sequence[Run]) -> None:
    stage(plane, runs)
    diagnosis_line(plane, runs[0])
