"""What ICDAV's Laplacian and Hessian do."""

import numpy as np

from dalab.core.graphs import HESSIAN_NEIGHBORS, hessian_energy
from dalab.core.neighbors import neighborhoods
from dalab.data import load
from dalab.data.plane import Plane
from dalab.lessons.challenge import Challenge, accuracy
from dalab.lessons.lesson import HEIGHT, Lesson, Scene, View, links
from dalab.lessons.playground.setup import Setup
from dalab.plots.scatter import Panel, embeddings
from dalab.plots.style import BAD
from dalab.runs.run import Run

WEIGHTS = {"Neither": (0, 0), "Laplacian": (20, 0), "Hessian": (0, 10), "Both": (20, 10)}
LINKS = 5
COMMENTS = {
    "Neither": "The boundary cuts through the crescents, since nothing tells it where the gap is.",
    "Laplacian": "Cutting a link now has a price, so the boundary moves into the gap.",
    "Hessian": "The scores are straighter, but a boundary may still cut a crescent.",
    "Both": "The Laplacian places the boundary, and the Hessian smooths the scores beside it.",
}
SYMBOLS = (
    r"$f_i$ is the score of sample $z_i$. $i\sim j$ are linked samples, and $w_{ij}$ is their "
    r"link's strength. $\nabla^2f$ is the curvature. $\rho$ and $\omega$ weight the two terms."
)


def _measure(choice: str) -> tuple[View, np.ndarray, np.ndarray, dict[str, float]]:
    rho, omega = WEIGHTS[choice]
    settings = {
        "rho": rho,
        "omega": omega,
        "n_neighbors": LINKS,
        "gamma": 0,
        "lam": 100,
        "zeta": 0.001,
    }
    view = View.of(Run(load("moons"), ["plain"], ["turned"], "icdav", settings))
    near = neighborhoods(view.Z, HESSIAN_NEIGHBORS)
    edges = np.c_[near[:, 0].repeat(LINKS), near[:, 1 : LINKS + 1].ravel()]
    cut = np.not_equal(*view.points.predicted(view.result)[edges].T)
    scores = view.result.model.classifier_.scores(view.Z)
    bending = float(np.vdot(scores, hessian_energy(view.Z, near) @ scores))
    return view, edges, cut, {"cut": int(cut.sum()), "bending": bending, "accuracy": view.accuracy}


def scene(choice: str) -> Scene:
    (view, edges, cut, facts), plain = _measure(choice), _measure("Neither")[3]
    xy, facts = view.points.X, facts | {"bending": facts["bending"] / plain["bending"]}
    lines = [
        links("link", xy[edges[~cut, 0]], xy[edges[~cut, 1]], "rgba(138,144,153,0.3)", width=1),
        links(
            "link between predicted classes", xy[edges[cut, 0]], xy[edges[cut, 1]], BAD, width=2.5
        ),
    ]
    panel = Panel(
        "<b>Predicted classes, and the neighbour graph</b>", xy, view.points.predicted(view.result)
    )
    picture = embeddings(
        view.result.run.data, view.points, [panel], "prediction", "feature", HEIGHT, lines
    )
    text = (
        f"**{facts['cut']}** links (orange) join samples of different predicted classes, and "
        f"accuracy is **{facts['accuracy']:.0%}**."
    )
    if choice != "Neither":
        text += (
            f" With neither term, those figures are {plain['cut']} and {plain['accuracy']:.0%}. "
            f"The scores' curvature is **{facts['bending']:.2f}** times what it is with neither."
        )
    text += f" {COMMENTS[choice]}"
    formula = (
        r"\rho\textstyle\sum_{i\sim j}w_{ij}(f_i-f_j)^2+\omega\sum_i\lVert\nabla^2f(z_i)\rVert^2"
    )
    return Scene(view.result.run, picture, text, facts, formula, SYMBOLS)


CHALLENGE = Challenge(
    "Find a rotation at which JDA fails and ICDAV does not. Use **Rotate** and ICDAV's **p**.",
    Setup(Plane("moons"), "jda", "icdav"),
    ("rotate", "second.n_neighbors"),
    {
        "JDA is below 85%": lambda runs: accuracy(runs[0]) < 85,
        "ICDAV is above 95%": lambda runs: accuracy(runs[1]) > 95,
    },
    "With enough links, each moon is one piece of the graph, and its tip follows the rest.",
)
LESSON = Lesson(
    "ICDAV's two graph terms",
    "The method ICDAV gives each sample a **score** for each class, and predicts the highest. It "
    "also links each sample to its nearest neighbours. The **Laplacian** term is a penalty on "
    "linked samples with different scores, so labels spread along each crescent and not across "
    "the gap. The **Hessian** term is a penalty on **curvature**: scores may rise steadily along "
    "the links, but their slope should not change.",
    "Graph terms",
    list(WEIGHTS),
    "Laplacian",
    scene,
    CHALLENGE,
)
