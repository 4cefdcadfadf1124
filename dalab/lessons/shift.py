"""What a domain shift does to a classifier."""

from typing import Any

import numpy as np

from dalab.data import load
from dalab.data.builtin import SHIFTS
from dalab.lessons.lesson import HEIGHT, Lesson, Scene
from dalab.plots.scatter import MARGIN, blank_axis, colors, key_traces, side_marker
from dalab.plots.style import CLASSES, figure, heading
from dalab.runs.result import solve
from dalab.runs.run import Run

AMOUNTS = "none", "a little", "some", "much", "a lot"
TITLES = {"turned": "Rotated", "moved": "Moved", "noisy": "Noisy"}
PLAIN = {"preprocess": "none", "classifier": "logistic"}


def scene(amount: str) -> Scene:
    data, level = load("blobs"), AMOUNTS.index(amount)
    key = [(f"class {label}", CLASSES[label]) for label in data.classes]
    edge = np.linspace(-3, 3, 120)
    grid = np.stack(np.meshgrid(edge, edge), -1).reshape(-1, 2)
    traces, facts, runs = [], {}, []
    layout: dict[str, Any] = {"annotations": []}
    for i, kind in enumerate(SHIFTS):
        name = f"{kind} {level}" if level else "unchanged"
        runs.append(Run(data, ["plain"], [name], "source-only", PLAIN))
        result, n = solve(runs[-1]), str(i + 1) if i else ""
        facts[kind] = result.accuracy or 0.0
        place = {"xaxis": f"x{n}", "yaxis": f"y{n}", "hoverinfo": "skip"}
        regions = result.model.predict(grid).reshape(120, 120)
        shading = {
            "type": "heatmap", "x": edge, "y": edge, "z": regions,
            "colorscale": colors(np.arange(3), key)["colorscale"], "opacity": 0.16,
            "showscale": False, "zsmooth": "best",
        }  # fmt: skip
        traces.append(shading | place)
        for is_target, domain in enumerate((data["plain"], data[name])):
            marker = colors(np.asarray(domain.y), key) | side_marker(bool(is_target), 2000)
            dots = {"type": "scatter", "mode": "markers", "x": domain.X[:, 0], "y": domain.X[:, 1]}
            traces.append(dots | place | {"marker": marker, "showlegend": False})
        left = 0.34 * i
        layout[f"xaxis{n}"] = blank_axis(
            "feature 1", domain=[left, left + 0.32], anchor=f"y{n}", range=[-3, 3]
        )
        layout[f"yaxis{n}"] = blank_axis("" if i else "feature 2", anchor=f"x{n}", range=[-3, 3])
        layout["annotations"].append(
            heading(f"<b>{TITLES[kind]}</b>: {facts[kind]:.0%} correct", left)
        )
    picture = figure([*traces, *key_traces(key, {0, 1, 2})], HEIGHT, margin=MARGIN, **layout)
    text = (
        f"The classifier labels **{facts['turned']:.0%}** of the rotated samples correctly, "
        f"**{facts['moved']:.0%}** of the moved ones and **{facts['noisy']:.0%}** of the noisy "
        "ones. Its shaded regions were drawn for the source and never change, so a sample that "
        "leaves its class's region gets the wrong label. **Domain adaptation** tries to win those "
        "samples back without any label from the target."
    )
    if not level:
        text = (
            "With no shift, the target is a fresh sample like the source, and the classifier "
            f"labels **{facts['moved']:.0%}** of it correctly."
        )
    return Scene(runs[1], picture, text, facts)


LESSON = Lesson(
    "What a shift does",
    "A classifier learns from labelled samples, the **source** (faint dots), and shades the plane "
    "by class. It is then used on samples from somewhere else, the **target** (outlined dots). "
    "Each is a **domain**, and the difference between them is the **shift**.",
    "How much the target differs",
    AMOUNTS,
    "much",
    scene,
)
