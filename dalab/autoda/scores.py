"""Class scores as votes: rows of non-negative numbers that sum to 1."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax

from dalab.core.arrays import Array, class_rows
from dalab.core.neighbors import nearest, squared_gaps


def as_votes(scores: Array) -> Array:
    return softmax(2 * scores.astype(float) / (scores.std() or 1), axis=1)


def smoothed(votes: Array, laplacian: sparse.csr_array, reach: float) -> Array:
    """Votes spread along a graph. At each step a row takes `reach` of its value from neighbours."""
    diffused = votes
    for _ in range(12):
        diffused = reach * (diffused - laplacian @ diffused) + (1 - reach) * votes
    return diffused


def surest(votes: Array, share: float) -> Array:
    """The row numbers of that share of each predicted class which leads by the most."""
    top = np.partition(votes, -2, axis=1)
    lead, classes = top[:, -1] - top[:, -2], class_rows(votes.argmax(1), votes.shape[1])
    return np.concatenate(
        [rows[np.argsort(-lead[rows])[: int(np.ceil(share * len(rows)))]] for rows in classes]
    )


@dataclass(frozen=True)
class NearbyVotes:
    """Labels a row by the votes of the nearest fitted rows. A fitted row gets its own back."""

    Z: Array
    votes: Array

    def predict(self, Z: Array) -> Array:
        return self.predict_proba(Z).argmax(1)

    def predict_proba(self, Z: Array) -> Array:
        near = nearest(self.Z, Z, 7)
        gaps = squared_gaps(self.Z, Z, near).astype(float) + 1e-12
        weights = (gaps.min(1, keepdims=True) / gaps) ** 2
        votes = sum(weights[:, j, None] * self.votes[near[:, j]] for j in range(near.shape[1]))
        return votes / np.sum(votes, axis=1, keepdims=True)
