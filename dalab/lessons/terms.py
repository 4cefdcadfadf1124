"""What each of TD-DDC's terms does."""

import numpy as np

from dalab.core.arrays import Array
from dalab.core.neighbors import hardest_pairs
from dalab.data import load
from dalab.lessons.challenge import Challenge, accuracy
from dalab.lessons.lesson import HEIGHT, Lesson, Scene, View, links
from dalab.plots.embedding import layout
from dalab.plots.scatter import embeddings
from dalab.plots.style import BAD, MUTED
from dalab.runs.run import Run

# Each term's weight, what it shrinks, and its formula.
TERMS: dict[str, tuple[dict[str, float], str, str]] = {
    "Correlation": (
        {"correlation": 1},
        "the distance between source and target samples of the same class",
        r"\textstyle\sum_{\text{pairs }(s,t)}\lVert z_s-z_t\rVert^2",
    ),
    "Alignment": (
        {"beta": 1000},
        "the gap between a class's source mean and its target mean (the lines)",
        r"\beta\,\big(\lVert\bar z_s-\bar z_t\rVert^2"
        r"+\textstyle\sum_c\lVert\bar z_{s,c}-\bar z_{t,c}\rVert^2\big)",
    ),
    "Discrimination": (
        {"alpha": 0.1},
        "a difference: the squared distance from a sample to the farthest one of its own class "
        "(grey lines), minus that to the nearest one of another class (orange lines)",
        r"\alpha\textstyle\sum_i\big(\lVert z_i-z_{\text{same}}\rVert^2"
        r"-\lVert z_i-z_{\text{other}}\rVert^2\big)",
    ),
}
COMMENTS = {
    "Correlation": "Each class's source and target samples now share a cluster more often.",
    "Alignment": "The lines have shrunk, since each class's two clusters have merged.",
    "Discrimination": "Accuracy falls, because this term works within each domain and does "
    "nothing to bring the two together. It is meant to go with the other two.",
}
SYMBOLS = {
    "Correlation": "$z_s$ and $z_t$ are a source and a target sample after the projection. They "
    "are paired if the target sample's guessed class is the source sample's.",
    "Alignment": r"$\bar z_s$ and $\bar z_t$ are the source's and the target's means after the "
    r"projection, or with $c$ the means of that class. $\beta$ is the term's weight.",
    "Discrimination": r"$z_i$ is sample $i$ after the projection, $z_\text{same}$ the farthest of "
    r"its class and $z_\text{other}$ the nearest of another. $\alpha$ is the term's weight.",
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


def bare_run() -> Run:
    bare = {"alpha": 0, "beta": 0, "correlation": 0, "n_components": 12}
    return Run(load("digits"), ["clean"], ["slanted"], "td-ddc", bare)


def scene(term: str) -> Scene:
    (weight, meaning, formula), run = TERMS[term], bare_run()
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
                links("same class", own, far, MUTED, i),
                links("other class", own, near, BAD, i),
            ]
        else:
            lines.append(links("class gap", *view.side_means(panel.xy), MUTED, i, 2.5))
    facts = {"without": _measure(term, views[0]), "with": _measure(term, views[1])}
    text = (
        f"This term shrinks {meaning}. On average that goes from {facts['without']:.2f} to "
        f"**{facts['with']:.2f}**, and accuracy from {views[0].accuracy:.0%} to "
        f"**{views[1].accuracy:.0%}**."
    )
    facts["gain"] = views[1].accuracy - views[0].accuracy
    text += f" {COMMENTS[term]}"
    picture = embeddings(run.data, views[0].points, panels, "class", "t-SNE", HEIGHT, lines)
    return Scene(views[1].result.run, picture, text, facts, formula, SYMBOLS[term])


CHALLENGE = Challenge(
    "The terms have been switched off. Reach 90% with the sliders **α** and **β** alone.",
    bare_run,
    ("alpha", "beta"),
    {"The accuracy is at least 90%": lambda runs: accuracy(runs[0]) >= 90},
    "Alignment does the work here: only a term that links the domains can close their gap.",
)
LESSON = Lesson(
    "TD-DDC's three terms",
    "The method TD-DDC projects the data onto the directions in which the sum of three costs, its "
    "**terms**, is small. With no term it keeps the directions of greatest variance, as principal "
    "component analysis does (left). Try each term alone (right).",
    "Term",
    list(TERMS),
    "Alignment",
    scene,
    CHALLENGE,
)
