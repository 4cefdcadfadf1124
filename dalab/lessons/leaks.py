"""How the target's labels leak into a result."""

from itertools import product

import numpy as np

from dalab.data import load
from dalab.lessons.challenge import Challenge, accuracy
from dalab.lessons.lesson import ACCURACY_AXIS, HEIGHT, Lesson, Scene, accuracy_bars
from dalab.plots.style import ACCENT, BAD, axis, figure, heading
from dalab.runs.result import solve
from dalab.runs.run import Run

TEST_ROWS = 30


def _tuning_bias(run: Run) -> tuple[float, float]:
    """The best setting's mean accuracy on the rows used to choose it, and on the others."""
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


def _by_class(target: str) -> Run:
    settings = {"lam": 0.1, "beta": 10, "n_components": 30}
    return Run(load("digit-traps"), ["clean"], [target], "td-ddc", settings)


def scene(order: str) -> Scene:
    by_class = _by_class("shuffled" if order == "Shuffled" else "slanted")
    by_row = by_class.set(pairing="row")
    row, fair = (solve(run).accuracy or 0.0 for run in (by_row, by_class))
    reported, fresh = _tuning_bias(by_class.on(["clean"], ["slanted"]).using("jda"))
    traces = [
        accuracy_bars({"Paired by row": row, "Paired by class": fair}, [BAD, ACCENT]),
        accuracy_bars(
            {"Rows used for tuning": reported, "Other rows": fresh},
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
        f"**Left:** with the rows in this order, pairing by row has **{row:.0%}** accuracy. "
        f"Pairing by the method's own guess of the class has **{fair:.0%}**, in any order.  \n"
        f"**Right:** choosing settings with the target's labels is a leak too. Of 12 settings of "
        f"JDA, the one that does best on {TEST_ROWS} target rows has **{reported:.0%}** accuracy "
        f"on those rows, but **{fresh:.0%}** on the others, averaged over many draws of the rows."
    )
    return Scene(
        by_row, picture, text, {"row": row, "class": fair, "reported": reported, "fresh": fresh}
    )


CHALLENGE = Challenge(
    "On the shuffled target, pairing by row fails. Repair it with one choice under **More "
    "settings**.",
    lambda: _by_class("shuffled").set(pairing="row"),
    ("pairing",),
    {"The accuracy is above 85%": lambda runs: accuracy(runs[0]) > 85},
    "Pairing by the guessed class ignores the rows' order, so this accuracy is honest.",
)
LESSON = Lesson(
    "How labels leak",
    "A **leak** lets the target's labels reach a method, so that its accuracy looks better than it "
    "is. TD-DDC's published formula pulls source row *i* and target row *i* together. If both "
    "files are sorted by class, as benchmarks often are, those two rows share a class, and the "
    "order gives the labels away. Choose **Shuffled** to take that help away.",
    "The target's rows",
    ("Sorted by class", "Shuffled"),
    "Sorted by class",
    scene,
    CHALLENGE,
)
