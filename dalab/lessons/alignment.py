"""Aligning the means, then the classes."""

from dalab.data import load
from dalab.lessons.lesson import HEIGHT, Lesson, Scene, View, links
from dalab.plots.embedding import layout
from dalab.plots.scatter import embeddings
from dalab.plots.style import MUTED
from dalab.reports.verdict import verdict
from dalab.runs.run import Run

STEPS = {"η = 0 (TCA)": 0, "η = 0.1": 0.1, "η = 0.25": 0.25, "η = 0.5 (JDA)": 0.5}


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
    text = (
        f"The gap between the two means is now **{facts['mean gap']:.0%}** of what it was, and the "
        f"gaps between the classes (the lines) are **{facts['class gap']:.0%}**. The target's true "
        "classes colour the picture, but the method only has its own guesses. Accuracy is "
        f"**{after.accuracy:.1%}**. {verdict(after.result).finding}"
    )
    formula = (
        r"(1-\eta)\,\lVert \bar z_s-\bar z_t\rVert^2"
        r"+\eta\,\tfrac1C\textstyle\sum_c\lVert \bar z_{s,c}-\bar z_{t,c}\rVert^2"
    )
    picture = embeddings(run.data, before.points, panels, "class", "t-SNE", HEIGHT, gaps)
    return Scene(run, picture, text, facts, formula)


LESSON = Lesson(
    "Means, then classes",
    "TCA looks for a view of the data in which both domains have the same mean. JDA also guesses "
    "the target's classes, brings each class's two means together, and guesses again. The weight "
    "η goes from the first aim alone to both alike.",
    "Weight on the classes",
    list(STEPS),
    "η = 0 (TCA)",
    scene,
)
