"""The Playground's cases. tests/lessons/test_playground.py holds each to its sentence."""

from dataclasses import dataclass

from dalab.data.plane import Plane
from dalab.lessons.playground.setup import Setup

CHOSEN = "We picked this case with the true labels, to show the effect."


@dataclass(frozen=True)
class Case:
    setup: Setup
    sentence: str


GALLERY = {
    "ICDAV beats JDA": Case(
        Setup(Plane("moons", rotate=40), "jda", "icdav", {"second": {"n_neighbors": 10}}),
        "The labelled source is rotated to make the unlabelled target. ICDAV passes labels along "
        "each moon and wins the tips "
        "back, round by round. JDA only matches means, and gains nothing.",
    ),
    "TD-DDC beats TCA": Case(
        Setup(
            Plane("blobs", move=1.2),
            "tca",
            "td-ddc",
            {"first": {"n_components": 6}, "second": {"n_components": 6}},
        ),
        "TCA matches only the overall means. TD-DDC also pulls each class onto its namesake, and "
        "wins back most of the moved points.",
    ),
    "AutoDA beats ICDAV": Case(
        Setup(Plane("rings", move=1), "icdav", "auto"),
        "AutoDA recognises an offset and undoes it. ICDAV starts from wrong guesses, and spreads "
        "them along the rings.",
    ),
    "Transport": Case(
        Setup(Plane("spirals", stretch=1.8), "jda", "entropic-ot"),
        "Optimal transport carries each source point to the stretched target. The means have "
        "hardly moved, so JDA finds little to correct.",
    ),
    "Reweighting": Case(
        Setup(
            Plane("wave", region=80),
            "reweight",
            "reweight",
            {"first": {"power": 0, "lam": 0.01}, "second": {"power": 1, "lam": 0.01}},
        ),
        "A straight line cannot follow the whole wave (power 0). With the weight on the points "
        "near the target (power 1), it fits the part that matters. A flexible classifier (left) "
        "needs no weights.",
    ),
    "Harm": Case(
        Setup(Plane("blobs", shares=80), "icdav", "entropic-ot"),
        "Only the class shares differ, so the unadapted classifier is right. Both methods force "
        "the domains to match, and do harm.",
    ),
    "A bad source": Case(
        Setup(Plane("blobs", rotate=35, second="misleading"), "td-ddc", "auto"),
        "The second source (squares) lies near the target, but its labels are random. TD-DDC "
        "believes it. AutoDA tests each source, and leaves it out.",
    ),
    "A curve": Case(
        Setup(Plane("curve", move=1.2), "reweight", "auto"),
        "Now the label is a number: each point's height. The target's instrument reads too high. "
        "AutoDA moves its curve along, while weights cannot correct an offset.",
    ),
    "No cure": Case(
        Setup(Plane("moons", rule=40), "icdav", "auto"),
        "The points lie where they did, but the upper ones have changed class. Without target "
        "labels no method can see that, and the diagnosis is fooled.",
    ),
}
OPENING = next(iter(GALLERY.values())).setup
