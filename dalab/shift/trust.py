"""How far each source's labels can be trusted."""

import numpy as np

from dalab.core.arrays import Array, evenly_spaced
from dalab.core.neighbors import nearest, neighborhoods


def cohens_kappa(agreement: float, first: Array, second: Array) -> float:
    """Cohen's kappa, for labels drawn from those two sets."""
    size = max(first.max(), second.max()) + 1
    counts = np.bincount(first, minlength=size) @ np.bincount(second, minlength=size)
    chance = counts / (len(first) * len(second))
    return float((agreement - chance) / (1 - chance)) if chance < 1 else 0.0


def source_trust(sources: list[tuple[Array, Array]]) -> Array:
    """For each source, from 0 to 1: how well its labels follow its features, against the best.

    Neighbours within a source should share labels. So should neighbours in some other source,
    which exposes swapped classes once two others agree.
    """
    sampled = [(X[rows], y[rows]) for X, y in sources for rows in [evenly_spaced(len(X), 1500)]]
    agreement = np.zeros((len(sources), len(sources)))
    for i, (X, y) in enumerate(sampled):
        for j, (other, labels) in enumerate(sampled):
            near = neighborhoods(X, 3)[:, 1:] if i == j else nearest(other, X, 3)
            if near.size:
                agreement[i, j] = cohens_kappa(np.mean(labels[near] == y[:, None]), y, labels)
    within = agreement.diagonal().copy()
    np.fill_diagonal(agreement, 0)
    across = (agreement + agreement.T).max(1) / 2
    # Where even the best is near chance, nothing is known against any source.
    relative = [
        scores / scores.max() if scores.max() > 0.1 else np.ones(len(scores))
        for scores in (within, across)
    ]
    trust = np.minimum(*relative).clip(0)
    return trust / trust.max() if trust.any() else np.ones(len(sources))
