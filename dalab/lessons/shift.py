"""What a domain shift does to a classifier."""

from dalab.data import load
from dalab.data.builtin import SHIFTS
from dalab.data.plane import Plane
from dalab.lessons.challenge import Challenge, accuracy
from dalab.lessons.lesson import HEIGHT, Lesson, Scene, scored
from dalab.lessons.playground.setup import Setup
from dalab.plots.plane import in_own_plane
from dalab.runs.result import solve
from dalab.runs.run import Run

AMOUNTS = "none", "a little", "some", "much", "a lot"
TITLES = {"turned": "Rotated", "moved": "Moved", "noisy": "Noisy"}
PLAIN = {"preprocess": "none", "classifier": "logistic"}


def scene(amount: str) -> Scene:
    data, level = load("blobs"), AMOUNTS.index(amount)
    targets = {kind: f"{kind} {level}" if level else "unchanged" for kind in SHIFTS}
    results = {
        kind: solve(Run(data, ["plain"], [name], "source-only", PLAIN))
        for kind, name in targets.items()
    }
    facts = {kind: result.accuracy or 0.0 for kind, result in results.items()}
    panels = [scored(TITLES[kind], result) for kind, result in results.items()]
    picture = in_own_plane(panels, height=HEIGHT, bounds=(-3, 3, -3, 3))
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
    return Scene(results["moved"].run, picture, text, facts)


CHALLENGE = Challenge(
    "**Move** the target until the unadapted classifier fails. Then choose a method that does not.",
    Setup(Plane("blobs"), "tca", "jda"),
    ("move", "first.", "second."),
    {
        "Not adapted is below 50%": lambda runs: accuracy(runs[0].unadapted()) < 50,
        "A method is above 95%": lambda runs: max(map(accuracy, runs)) > 95,
    },
    "That is domain adaptation: the points were won back without one target label.",
)
LESSON = Lesson(
    "What a shift does",
    "A classifier learns from labelled samples, the **source** (faint dots), and shades the plane "
    "by class. It is then used on samples from somewhere else, the **target** (outlined dots). "
    "Each is a **domain**, and the difference between them is the **shift**.",
    "How much the target differs",
    AMOUNTS,
    "much",
    scene,
    CHALLENGE,
)
