"""The four kinds of shift, and what adapting does under each."""

from dalab.data import load
from dalab.data.plane import Plane
from dalab.lessons.challenge import Challenge, accuracy
from dalab.lessons.lesson import ACCURACY_AXIS, HEIGHT, Lesson, Scene, accuracy_bars
from dalab.lessons.playground.setup import Setup
from dalab.plots.scatter import Panel, embeddings
from dalab.plots.style import ACCENT, BAD, MUTED, axis, heading
from dalab.reports.verdict import verdict
from dalab.runs.ladder import ladder, rung_scores
from dalab.runs.points import Points
from dalab.runs.result import solve
from dalab.runs.run import Run
from dalab.runs.shift import diagnose

# Each case's target, and what was done to it.
CASES = {
    "Nothing": ("same", "The target is a fresh sample like the source."),
    "Label shift": ("lopsided", "Most of the target is of one class."),
    "Covariate shift": (
        "central",
        "The target has only samples near the centre. The rule from place to class is the same.",
    ),
    "An offset": ("moved", "Every target sample has moved to the right."),
    "Something deeper": ("turned", "The target is rotated about its centre."),
}


def scene(case: str) -> Scene:
    target, story = CASES[case]
    run = Run(load("four-shifts"), ["plain"], [target], "icdav")
    results, rungs = {"ICDAV": solve(run), "AutoDA": solve(run.using("auto"))}, ladder(run)
    scores = rung_scores(rungs) | {name: result.accuracy for name, result in results.items()}
    facts = {name: accuracy or 0.0 for name, accuracy in scores.items()}
    verdicts = [verdict(result) for result in results.values()]

    points = Points.of(run)
    panel = Panel("<b>The samples</b>", points.X, points.label)
    picture = embeddings(run.data, points, [panel], "class", "feature", HEIGHT)
    shades = [MUTED] * len(rungs) + [BAD if each.warning else ACCENT for each in verdicts]
    picture.add_trace(accuracy_bars(facts, shades, xaxis="x2", yaxis="y2"))
    picture.update_layout(
        xaxis={"domain": [0, 0.47]},
        xaxis2=axis("", domain=[0.57, 1], anchor="y2"),
        yaxis2=ACCURACY_AXIS | {"anchor": "x2"},
    ).add_annotation(heading("<b>Accuracy of each method</b>", 0.57))
    lines = [f"{story} With no target labels, the Shift page finds: *{diagnose(run).sentence}*"]
    for name, found in zip(results, verdicts, strict=True):
        lines.append(f"**{name}:** {found.words.removeprefix(f'{name} ')}")
    return Scene(run, picture, "  \n".join(lines), facts)


CHALLENGE = Challenge(
    "With **Rotate** alone, make the diagnosis find **no shift** while almost every label is "
    "wrong.",
    Setup(Plane("blobs"), "icdav", "auto"),
    ("rotate",),
    {
        "The diagnosis finds no shift": lambda runs: diagnose(runs[1]).kind == "none",
        "AutoDA is below 10%": lambda runs: accuracy(runs[1]) < 10,
    },
    "Each blob lies where another did. Without labels, this target looks just like the source.",
)
LESSON = Lesson(
    "Four kinds of shift",
    "Adapting helps only if it corrects what really changed, and otherwise it can do harm. "
    "**Not adapted** is the best classifier trained on the source alone, and **1-NN** "
    "takes the nearest source sample's class. A method is judged against the better of the two. "
    "ICDAV always aligns the domains. AutoDA first tests which kind of shift fits, simplest "
    "first, and corrects only that.",
    "What changed",
    list(CASES),
    "Label shift",
    scene,
    CHALLENGE,
)
