"""What the Playground's stage draws, as values for JSON. Arrays travel as base64 of 16-bit
integers, and places in thousandths."""

import base64
import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from dalab.core.arrays import Array
from dalab.data.plane import CURVE, DRAWN, SLIDERS, Plane
from dalab.lessons.playground.mechanisms import MECHANISMS, Stage
from dalab.methods.base.adapter import Adapter
from dalab.plots.plane import CURVE_POINTS, SHADE, region_picture
from dalab.plots.style import CLASSES
from dalab.runs.ladder import NOT_ADAPTED
from dalab.runs.regions import HALVINGS, Bounds, as_target, models_by_round, regions
from dalab.runs.result import solve_cached
from dalab.runs.run import Run, show
from dalab.runtime.cache import remember
from dalab.runtime.parallel import map_each

HALF, GROWTH = 1.85, 0.25  # half of the least side of the frame, and the steps by which it grows
WARNING = "#e0218a"  # unlike any class
PREVIEW_UNIT = 32  # a preview takes one byte for each place, in these parts of 1


def _packed(values: Array, unit: float = 1, dtype: str = "<i2") -> str:
    limits = np.iinfo(dtype)
    whole = np.rint(np.asarray(values) / unit).clip(limits.min, limits.max)
    return base64.b64encode(whole.astype(dtype).tobytes()).decode()


def _cloud(X: Array, y: Array) -> str:
    return _packed(np.c_[1000 * X, y])


def frame(plane: Plane) -> Bounds:
    """It grows when the target leaves it. Drawing at its edge does not move it."""

    def reach(of: Plane) -> float:
        X, _ = of.target()
        return float(np.quantile(np.abs(X), 0.998)) + 0.1 if len(X) else 0

    overhang = max(0, reach(Plane(DRAWN, marks=plane.marks)) - HALF) * (plane.shape == DRAWN)
    half = HALF + GROWTH * max(0, math.ceil(round((reach(plane) - overhang - HALF) / GROWTH, 6)))
    return -half, half, -half, half


def previews(plane: Plane) -> dict[str, list[str]]:
    """The target at each stop of each slider, so that the browser can follow a drag by itself."""

    def sample(name: str, stop: float) -> str:
        X, y = plane.shifted(name, stop).target()
        return _packed(np.c_[PREVIEW_UNIT * X, y], dtype="i1")

    def compute() -> dict[str, list[str]]:
        return {name: [sample(name, stop) for stop in s.stops] for name, s in SLIDERS.items()}

    return remember((plane.id, "previews"), compute)


def _panel(run: Run, title: str, models: Sequence[Adapter], fits: Sequence[str]) -> dict[str, Any]:
    """`fits` are what `_fit` gives for each round's model."""
    packed, truth, rounds = run.pack(), solve_cached(run).truth, []
    mechanism = run.algorithm.declared("mechanism")
    for model, fit in zip(models, fits, strict=True):
        labels = model.history_[-1].labels
        drawn = mechanism if run.classes or mechanism == "weights" else ""
        drawing = MECHANISMS[drawn](Stage(model, *packed))
        rounds.append({
            "accuracy": run.kind.score.text(truth.score(labels) or 0),
            "links": {style: _packed(ends, 0.001) for style, ends in drawing.links.items()},
            "weights": None if drawing.weights is None else _packed(drawing.weights, 0.01),
        })  # fmt: skip
        if run.classes:
            wrong = f"{np.sum(~truth.right(labels))} wrong"
            rounds[-1] |= {"regions": fit, "labels": _packed(labels), "errors": wrong}
        else:
            rounds[-1] |= {"curve": fit, "values": _packed(labels, 0.001), "errors": "RMSE"}
    return {"title": title, "words": drawing.words, "rounds": rounds}


def _fit(run: Run, model: Adapter, bounds: Bounds, halvings: int = HALVINGS) -> str:
    """The picture of its decision regions, or the points of its curve."""
    if run.classes:
        return region_picture(regions(partial(as_target, model), bounds, halvings))
    x = np.linspace(*bounds[:2], CURVE_POINTS)[:, None]
    return _packed(np.c_[x, as_target(model, x)], 0.001)


def _unadapted_panel(run: Run, bounds: Bounds) -> dict[str, Any]:
    """Its fit depends on the sources alone."""
    model, sources = solve_cached(run).model, run.task_key[0]
    fit = remember((sources, bounds, NOT_ADAPTED), lambda: _fit(run, model, bounds))
    return _panel(run, NOT_ADAPTED, [model], [fit])


def _title(run: Run, runs: Sequence[Run]) -> str:
    """Two runs of one method are told apart by a setting in which they differ."""
    twins = [other.settings for other in runs if other.method == run.method]
    for name, value in run.settings.items():
        if any(other[name] != value for other in twins):
            param = run.parameter(name)
            return f"{run.algorithm.title}, {param.symbol or param.label} {show(value)}"
    return run.algorithm.title


def _method_panel(run: Run, title: str, bounds: Bounds) -> dict[str, Any]:
    """The rounds before the last are drawn more coarsely."""

    def compute() -> dict[str, Any]:
        models = models_by_round(run)
        fits = map_each(lambda m: _fit(run, m, bounds, HALVINGS - (m is not models[-1])), models)
        return _panel(run, title, models, fits)

    return remember((run.fit_key, title, bounds, "panel"), compute)


def stage(plane: Plane, runs: Sequence[Run]) -> dict[str, Any]:
    """Without runs, the points alone."""
    bounds = frame(plane)
    unadapted = [_unadapted_panel(run.unadapted(), bounds) for run in runs[:1]]
    return {
        "version": str(hash((plane, *runs))),
        "bounds": bounds,
        "numbers": plane.shape == CURVE,
        "look": {"classes": CLASSES, "warning": WARNING, "shade": SHADE},
        "sources": [_cloud(*points) for points in plane.sources().values()],
        "target": _cloud(*plane.target()),
        "panels": [*unadapted, *(_method_panel(run, _title(run, runs), bounds) for run in runs)],
        "previews": previews(plane),
        "previewUnit": PREVIEW_UNIT,
    }
