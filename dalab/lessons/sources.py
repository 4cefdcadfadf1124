"""What a second source adds, and what a bad one costs."""

from dalab.data.plane import Plane
from dalab.lessons.challenge import Challenge, accuracy
from dalab.lessons.lesson import HEIGHT, Lesson, Scene, scored
from dalab.lessons.playground.setup import Setup
from dalab.plots.plane import in_own_plane
from dalab.reports.decisions import source_trust
from dalab.runs.ladder import NOT_ADAPTED
from dalab.runs.result import solve_cached

SECOND = {"None": "none", "A good one": "good", "A misleading one": "misleading"}


def scene(choice: str) -> Scene:
    pooling, auto = Setup(Plane("moons", rotate=45, second=SECOND[choice]), "td-ddc", "auto").runs()
    runs = {NOT_ADAPTED: auto.unadapted(), "TD-DDC": pooling, "AutoDA": auto}
    results = {name: solve_cached(run) for name, run in runs.items()}
    facts = {name: result.accuracy or 0 for name, result in results.items()}
    trust = source_trust(results["AutoDA"]).get("second", 0)
    text = {
        "none": "The target is rotated so far that the tips of its moons lie where the source has "
        "no samples, or has the other class. None of the three gets more than "
        f"**{max(facts.values()):.0%}** correct.",
        "good": "The second source is rotated most of the way to the target, so together the "
        f"sources cover it. All three have at least **{min(facts.values()):.0%}**: a source near "
        "the target is worth more than any method.",
        "misleading": "The second source lies near the target, but its labels are random. TD-DDC "
        f"follows its nearest source samples, so its regions break up and it has "
        f"**{facts['TD-DDC']:.0%}**: this is **negative transfer**. AutoDA finds that those labels "
        f"cannot be learnt, gives them a trust of {trust:.2f} and keeps **{facts['AutoDA']:.0%}**.",
    }[SECOND[choice]]
    figure = in_own_plane([scored(name, result) for name, result in results.items()], height=HEIGHT)
    return Scene(auto, figure, text, facts | {"trust": trust})


CHALLENGE = Challenge(
    "Find a rotation that is hopeless with one source and easy with two. Use **Rotate** and "
    "**Second source**.",
    Setup(Plane("moons"), "td-ddc", "auto"),
    ("rotate", "second"),
    {
        "With the first source alone, both are below 50%": lambda runs: all(
            accuracy(run.on(["source"], ["target"])) < 50 for run in runs
        ),
        "As shown, both are above 90%": lambda runs: all(accuracy(run) > 90 for run in runs),
    },
    "No method can cross a gap this wide, but a source that lies in the gap can.",
)
LESSON = Lesson(
    "Several sources",
    "Labelled data often comes from several places, such as hospitals or cameras. In "
    "**multi-source** adaptation each is a domain of its own. A second source helps if it covers "
    "ground that the first does not, and does harm if its labels are wrong. The shading shows what "
    "each method would predict.",
    "Second source",
    list(SECOND),
    "A good one",
    scene,
    CHALLENGE,
)
