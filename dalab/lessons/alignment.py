"""Aligning the means, then the classes."""

from dalab.data import load
from dalab.data.plane import Plane
from dalab.lessons.challenge import Challenge, accuracy
from dalab.lessons.lesson import HEIGHT, Lesson, Scene, View, links
from dalab.lessons.playground.setup import Setup
from dalab.plots.embedding import layout
from dalab.plots.scatter import embeddings
from dalab.plots.style import MUTED
from dalab.reports.verdict import verdict
from dalab.runs.run import Run

STEPS = {"η = 0 (TCA)": 0, "η = 0.1": 0.1, "η = 0.25": 0.25, "η = 0.5 (JDA)": 0.5}
SYMBOLS = (
    r"$\bar z_s$ and $\bar z_t$ are the source's and the target's means after the projection. "
    "With $c$, they are the means of that class, one of $C$."
)


def scene(step: str) -> Scene:
    settings = {"eta": STEPS[step], "compactness": 0, "n_components": 20, "lam": 0.5}
    run = Run(load("digits"), ["clean"], ["slanted"], "mvda", settings).set(preprocess="unit")
    before, after = View.of(run.source_only()), View.of(run)
    anchor = layout(before.Z, "pca")
    panels = before.panel("<b>Before</b>", anchor), after.panel(f"<b>After</b>, {step}", anchor)
    gaps = [
        links("class gap", *before.side_means(panel.xy), MUTED, i, 2.5)
        for i, panel in enumerate(panels)
    ]
    facts = {
        "mean gap": after.mean_gap / before.mean_gap,
        "class gap": after.class_gap / before.class_gap,
        "accuracy": after.accuracy,
    }
    finding = verdict(after.result).finding.replace(run.algorithm.title, "It")
    text = (
        f"The gap between the two domains' means is **{facts['mean gap']:.0%}** of what it was. "
        f"The gaps between each class's two means are **{facts['class gap']:.0%}** of "
        "what they were; the lines show them roughly. The colours are the true classes, but "
        "for the target the method has "
        f"only its guesses. Accuracy is **{after.accuracy:.1%}**. {finding} That baseline scales "
        "each domain separately, and takes the nearest source sample's class."
    )
    formula = (
        r"(1-\eta)\,\lVert \bar z_s-\bar z_t\rVert^2"
        r"+\eta\,\tfrac1C\textstyle\sum_c\lVert \bar z_{s,c}-\bar z_{t,c}\rVert^2"
    )
    picture = embeddings(run.data, before.points, panels, "class", "t-SNE", HEIGHT, gaps)
    return Scene(run, picture, text, facts, formula, SYMBOLS)


CHALLENGE = Challenge(
    "Find a **Move** at which matching the overall means is not enough, but matching the "
    "classes' is.",
    Setup(
        Plane("blobs"), "tca", "jda", {side: {"n_components": 6} for side in ("first", "second")}
    ),
    ("move",),
    {
        "TCA is below 75%": lambda runs: accuracy(runs[0]) < 75,
        "JDA is above 85%": lambda runs: accuracy(runs[1]) > 85,
    },
    "Press Play to see JDA's guesses improve, each round building on the last.",
)
LESSON = Lesson(
    "Means, then classes",
    "Transfer component analysis (**TCA**) projects the data so that both domains have the same "
    "mean. Joint distribution adaptation (**JDA**) also guesses the target's classes, brings each "
    "class's two means together, and guesses again. At η = 0 only the domains' means count. At "
    "η = 0.5 the classes' means count as much.",
    "Weight on the classes",
    list(STEPS),
    "η = 0 (TCA)",
    scene,
    CHALLENGE,
)
