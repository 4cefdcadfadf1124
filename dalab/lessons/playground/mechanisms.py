"""What is particular to a method in one round, as links or weights that can be drawn."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from dalab.core.arrays import Array, class_means, evenly_spaced
from dalab.core.neighbors import hardest_pairs, neighborhoods
from dalab.methods.base.adapter import Adapter

MOST_EDGES, MOVES, PAIRS = 1500, 100, 12


@dataclass(frozen=True)
class Drawing:
    words: str = ""
    # By style (faint, plain, strong or warning): the x and y of each link's two ends.
    links: dict[str, Array] = field(default_factory=dict)
    weights: Array | None = None  # of the source points, with a mean of 1


@dataclass(frozen=True)
class Stage:
    """A model after one round, and the rows of its fit."""

    model: Adapter
    X: Array
    y: Array
    domain: Array

    @property
    def labels(self) -> Array:
        """The sources' classes, then the target's pseudo-labels."""
        return np.r_[self.y[self.domain > 0], self.model.history_[-1].labels]

    def space(self, round: int | None = None) -> Array:
        return np.asarray(self.model.transform(self.X, self.domain, round=round))


def _class_means(stage: Stage) -> Drawing:
    labels = stage.labels
    (source, _), (target, counts) = (
        class_means(stage.X[side], labels[side], labels.max() + 1)
        for side in (stage.domain > 0, stage.domain < 0)
    )
    words = "Lines: the class means that it pulls together"
    return Drawing(words, {"strong": np.c_[source, target][counts > 0]})


def _pairs(stage: Stage) -> Drawing:
    """TD-DDC chooses them in the space of the round before, with that round's pseudo-labels."""
    model, rows = stage.model, np.flatnonzero(stage.domain < 0)
    labels = model.history_[max(0, model.n_iter_ - 2)].labels
    anchors = evenly_spaced(len(rows), PAIRS)
    far, near = hardest_pairs(stage.space(model.n_iter_ - 1)[rows], labels, anchors)
    X = stage.X[rows]
    words = "Some pairs: grey is pulled together, pink pushed apart"
    return Drawing(
        words, {"plain": np.c_[X[anchors], X[far]], "warning": np.c_[X[anchors], X[near]]}
    )


def _graph(stage: Stage) -> Drawing:
    near = neighborhoods(stage.space(), stage.model.get_params()["n_neighbors"])[stage.domain < 0]
    edges = np.c_[near[:, 0].repeat(near.shape[1] - 1), near[:, 1:].ravel()]
    edges = np.unique(np.sort(edges), axis=0)
    edges = edges[evenly_spaced(len(edges), MOST_EDGES)]
    ends, cut = stage.X[edges].reshape(-1, 4), np.not_equal(*stage.labels[edges].T)
    words = "The neighbour graph: pink links join different classes"
    return Drawing(words, {"faint": ends[~cut], "warning": ends[cut]})


def _transport(stage: Stage) -> Drawing:
    rows = np.flatnonzero(stage.domain > 0)
    rows, scaler = rows[evenly_spaced(len(rows), MOVES)], stage.model.scalers_[0]
    if scaler.recipe != "source":  # the points are moved in another space
        return Drawing()
    links = np.c_[stage.X[rows], scaler.undo(stage.space()[rows])]
    return Drawing("Lines: where source points are carried", {"plain": links})


def _weights(stage: Stage) -> Drawing:
    return Drawing("Rings: each source point's weight", weights=stage.model.report_)


MECHANISMS: dict[str, Callable[[Stage], Drawing]] = {
    "": lambda _: Drawing(),
    "class means": _class_means,
    "pairs": _pairs,
    "graph": _graph,
    "transport": _transport,
    "weights": _weights,
}
