"""What each of TD-DDC's terms does."""

import numpy as np

from dalab.core.arrays import Array
from dalab.core.neighbors import hardest_pairs
from dalab.data import load
from dalab.lessons.lesson import HEIGHT, Lesson, Scene, View, links
from dalab.plots.embedding import layout
from dalab.plots.scatter import embeddings
from dalab.plots.style import BAD, MUTED
from dalab.runs.run import Run

# Each term's weight, what it shrinks, and its formula.
TERMS: dict[str, tuple[dict[str, float], str, str]] = {
    "Correlation": (
        {"correlation": 1},
        "the distance between a source and a target sample of one class",
        r"\textstyle\sum_{\text{pairs }(s,t)}\lVert z_s-z_t\rVert^2",
    ),
    "Alignment": (
        {"beta": 1000},
        "the gap between a class's source mean and its target mean",
        r"\beta\,\big(\lVert\bar z_s-\bar z_t\rVert^2"
        r"+\textstyle\sum_c\lVert\bar z_{s,c}-\bar z_{t,c}\rVert^2\big)",
    ),
    "Discrimination": (
        {"alpha": 0.1},
        "the distance to a sample's farthest classmate, less that to its nearest of another class",
        r"\alpha\textstyle\sum_i\big(\lVert z_i-z_{\text{classmate}}\rVert^2"
        r"-\lVert z_i-z_{\text{rival}}\rVert^2\big)",
    ),
}


def _hardest(view: View) -> tuple[Array, Array, Array]:
    """The source's points, with each one's farthest classmate and nearest of another class."""
    own = np.flatnonzero(~view.points.in_target)
    return own, *hardest_pairs(view.Z[own], view.points.label[own], own)


def _measure(term: str, view: View) -> float:
    Z, points = view.Z, view.points
    if term == "Alignment":
        return view.class_gap
    if term == "Discrimination":
        own, far, near = _hardest(view)
        return float(((Z[own] - Z[far]) ** 2 - (Z[own] - Z[near]) ** 2).sum(1).mean())
    source, target = np.nonzero(
        (points.label[:, None] == points.label) & (points.in_target[:, None] < points.in_target)
    )
    return float(np.linalg.norm(Z[source] - Z[target], axis=1).mean()) / view.radius


def scene(term: str) -> Scene:
    weight, meaning, formula = TERMS[term]
    bare = {"alpha": 0, "beta": 0, "correlation": 0, "n_components": 12}
    run = Run(load("digits"), ["clean"], ["slanted"], "td-ddc", bare)
    views = View.of(run), View.of(run.set(**weight))
    anchor = layout(views[0].Z, "pca")
    panels = (
        views[0].panel("<b>No term</b>", anchor),
        views[1].panel(f"<b>{term} alone</b>", anchor),
    )
    lines = []
    for i, (view, panel) in enumerate(zip(views, panels, strict=True)):
        if term == "Discrimination":
            own, far, near = (panel.xy[rows[::25]] for rows in _hardest(view))
            lines += [
                links("farthest classmate", own, far, MUTED, i),
                links("nearest of another class", own, near, BAD, i),
            ]
        else:
            lines.append(links("class gap", *view.side_means(panel.xy), MUTED, i, 2.5))
    facts = {"without": _measure(term, views[0]), "with": _measure(term, views[1])}
    text = (
        f"This term shrinks {meaning}. On average that goes from {facts['without']:.2f} to "
        f"**{facts['with']:.2f}**, and accuracy from {views[0].accuracy:.0%} to "
        f"**{views[1].accuracy:.0%}**."
    )
    picture = embeddings(run.data, views[0].points, panels, "class", "t-SNE", HEIGHT, lines)
    return Scene(views[1].result.run, picture, text, facts, formula)


LESSON = Lesson(
    "TD-DDC's three terms",
    "TD-DDC keeps the directions in which three costs are small. With none of them it is plain "
    "PCA, as on the left. Add one at a time.",
    "Term",
    list(TERMS),
    "Discrimination",
    scene,
)
