"""Covariate shift, and when importance weights help."""

from dataclasses import replace

import numpy as np

from dalab.data.plane import Plane
from dalab.lessons.challenge import Challenge, accuracy
from dalab.lessons.lesson import HEIGHT, Lesson, Scene, scored
from dalab.lessons.playground.setup import Setup
from dalab.plots.plane import in_own_plane
from dalab.plots.style import MUTED
from dalab.runs.result import solve_cached

POWERS = {"0 (equal)": 0, "0.25": 0.25, "0.5": 0.5, "0.75": 0.75, "1 (full)": 1}
EQUAL = {"power": 0, "lam": 0.01}
SETUP = Setup(Plane("wave", region=80), "reweight", "reweight", {"first": EQUAL, "second": EQUAL})
SYMBOLS = (
    "$p_t/p_s$ says how much likelier the source sample $x_i$ is in the target than in the source. "
    r"$\ell$ is the loss of the classifier $f$ on that sample, whose class is $y_i$."
)


def scene(power: str) -> Scene:
    plain = SETUP.runs()[0]
    run = plain.set(power=POWERS[power])
    equal, result, flexible = map(solve_cached, (plain, run, run.unadapted()))
    weights, X = result.model.report_, run.data["source"].X
    facts = {
        "equal": equal.accuracy or 0,
        "accuracy": result.accuracy or 0,
        "flexible": flexible.accuracy or 0,
        "effective": weights.sum() ** 2 / np.sum(weights**2),
    }
    panels = [scored("Equal weights", equal), scored(f"Power {POWERS[power]}", result)]
    rings = {"size": 7 * np.sqrt(weights), "color": "rgba(0,0,0,0)"}
    figure = in_own_plane(panels, height=HEIGHT).add_scattergl(
        x=X[:, 0], y=X[:, 1], mode="markers", name="weight", xaxis="x2", yaxis="y2",
        marker=rings | {"line": {"color": MUTED, "width": 1}}, hoverinfo="skip",
    )  # fmt: skip
    if POWERS[power]:
        comment = (
            "The rings show the weights. The line turns to fit the wave where the target lies, and "
            f"accuracy goes from {facts['equal']:.0%} to **{facts['accuracy']:.0%}**. The price is "
            f"data: the {len(X)} source samples now count as **{facts['effective']:.0f}**."
        )
    else:
        comment = (
            "With equal weights the line is a compromise over the whole wave, most of which the "
            f"target never visits. Accuracy is **{facts['accuracy']:.0%}**."
        )
    text = (
        f"{comment} A flexible classifier has {facts['flexible']:.0%} with no weights: they help "
        "only a model that cannot be right everywhere."
    )
    formula = r"\textstyle\sum_i\big(p_t(x_i)/p_s(x_i)\big)^\text{power}\,\ell(y_i,f(x_i))"
    return Scene(run, figure, text, facts, formula, SYMBOLS)


CHALLENGE = Challenge(
    "Make weights pay. With **One region** and the right-hand **power**, put the weighted line "
    "5 points ahead of the unweighted one.",
    replace(SETUP, plane=Plane("wave")),
    ("region", "second.power"),
    {"The right-hand line is 5 points ahead": lambda r: accuracy(r[1]) >= accuracy(r[0]) + 5},
    "The narrower the target's region, the better one straight line can fit it.",
)
LESSON = Lesson(
    "Covariate shift and reweighting",
    "Under **covariate shift** the target has other samples, but the rule from place to class is "
    "the same. Here the classes lie above and below a wave, and the target covers only its right "
    "end. **Importance weighting** trains the classifier, here a straight line, with more weight "
    "on the source samples that resemble the target.",
    "Power of the weights",
    list(POWERS),
    "1 (full)",
    scene,
    CHALLENGE,
)
