"""Two-dimensional layouts of rows: PCA, t-SNE and UMAP."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import orthogonal_procrustes

from dalab.core.arrays import Array
from dalab.core.axes import principal_axes
from dalab.core.neighbors import neighborhoods, squared_gaps
from dalab.plots import umap_process
from dalab.runtime.parallel import own_threads

LAYOUTS = {"pca": "PCA", "tsne": "t-SNE", "umap": "UMAP"}
NEIGHBORS = 15
STEPS, EXAGGERATIONS = 25, (4, 1, 1)  # t-SNE's stages, at twice the usual learning rate

Progress = Callable[[float], object]  # gets the share done; may raise to abandon the work


def layout(
    Z: Array, kind: str, anchor: Array | None = None, progress: Progress = lambda _: None
) -> Array:
    """Z in two dimensions, centred and of unit size.

    Layouts that share an `anchor` start from it and are turned to face it, so that they differ
    only where their data does.
    """
    Z = np.asarray(Z, np.float32)
    if kind == "pca" or len(Z) <= NEIGHBORS + 1:
        points = _pca(Z)
    else:
        start = _pca(Z) if anchor is None else anchor
        start = start + np.random.default_rng(0).normal(0, 1e-3, start.shape)
        near = neighborhoods(Z, NEIGHBORS)
        distances = np.sqrt(squared_gaps(Z, Z, near))
        if kind == "umap":
            points = umap_process.layout(near, distances, start, progress)
        else:
            points = _tsne(near[:, 1:], distances[:, 1:], start, progress)
    points = _standard(points)
    if anchor is not None:
        points = points @ orthogonal_procrustes(points, anchor)[0]
    return points.astype(np.float32)


def _standard(points: Array) -> Array:
    points = points - points.mean(0)
    return points / (points.std() or 1)


def _pca(Z: Array) -> Array:
    with own_threads():
        points = principal_axes(Z - Z.mean(0), 24).X[:, :2]
    return _standard(np.pad(points, ((0, 0), (0, 2 - points.shape[1]))))


def _tsne(near: Array, distances: Array, start: Array, progress: Progress) -> Array:
    from openTSNE import TSNEEmbedding
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import PrecomputedNeighbors

    index = PrecomputedNeighbors(near, distances.astype(float))
    affinities = PerplexityBasedNN(knn_index=index, perplexity=NEIGHBORS * 2 / 3)
    points = TSNEEmbedding(
        start, affinities, negative_gradient_method="bh", theta=1.0, momentum=0.8
    )
    for stage, exaggeration in enumerate(EXAGGERATIONS):
        progress(stage / len(EXAGGERATIONS))
        rate = 2 * len(start) / exaggeration
        points.optimize(STEPS, exaggeration=exaggeration, learning_rate=rate, inplace=True)
    return np.array(points)
