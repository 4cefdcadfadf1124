"""How the target's labels leak into a result."""

from itertools import product

import numpy as np

from dalab.data import load
from dalab.lessons.lesson import ACCURACY_AXIS, HEIGHT, Lesson, Scene, accuracy_bars
from dalab.plots.style import ACCENT, BAD, axis, figure, heading
from dalab.runs.result import solve
from dalab.runs.run import Run

TEST_ROWS = 30


def _tuning_bias(run: Run) -> tuple[float, float]:
    """The best setting's mean accuracy on the rows that chose it, and on the others."""
    grid = product((0.01, 0.1, 1, 10), (8, 15, 30))
    results = [solve(run.set(lam=lam, n_components=k, max_iter=3)) for lam, k in grid]
    right = np.array([result.truth.right(result.predictions) for result in results])
    random, scores = np.random.default_rng(0), []
    for _ in range(500):
        test, rest = np.split(random.permutation(right, axis=1), [TEST_ROWS], axis=1)
        best = test.mean(1).argmax()
        scores.append((test[best].mean(), rest[best].mean()))
    reported, fresh = np.mean(scores, 0)
    return float(reported), float(fresh)


def scene(order: str) -> Scene:
    target = "shuffled" if order == "Shuffle" else "slanted"
    settings = {"lam": 0.1, "beta": 10, "n_components": 30}
    by_class = Run(load("digit-traps"), ["clean"], [target], "td-ddc", settings)
    by_row = by_class.set(pairing="row")
    row, fair = (solve(run).accuracy or 0.0 for run in (by_row, by_class))
    reported, fresh = _tuning_bias(by_class.on(["clean"], ["slanted"]).using("jda"))
    traces = [
        accuracy_bars({"Paired by row": row, "Paired by class": fair}, [BAD, ACCENT]),
        accuracy_bars(
            {"On the rows that chose it": reported, "On other rows": fresh},
            [BAD, ACCENT],
            xaxis="x2",
        ),
    ]
    picture = figure(
        traces,
        HEIGHT,
        xaxis=axis("", domain=[0, 0.46]),
        xaxis2=axis("", domain=[0.54, 1]),
        yaxis=ACCURACY_AXIS,
        annotations=[
            heading("<b>Through the order of rows</b>"),
            heading("<b>Through tuning</b>", 0.54),
        ],
        margin={"l": 8, "r": 8, "t": 30, "b": 8},
    )
    text = (
        f"With the rows in this order, pairing by row scores **{row:.0%}** and pairing by class "
        f"**{fair:.0%}**. A fair method cannot care about the order. Tuning leaks too: the best of "
        f"12 settings on {TEST_ROWS} test rows scores **{reported:.0%}** there, and "
        f"**{fresh:.0%}** on the remaining rows."
    )
    return Scene(
        by_row, picture, text, {"row": row, "class": fair, "reported": reported, "fresh": fresh}
    )


LESSON = Lesson(
    "How labels leak",
    "Benchmark files are often sorted by class. A method that pairs source row *i* with target row "
    "*i*, as TD-DDC's printed formula does, is then handed the true labels. Press Shuffle.",
    "The target's rows",
    ("Sorted by class", "Shuffle"),
    "Sorted by class",
    scene,
)
