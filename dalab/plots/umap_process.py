"""umap-learn in a process of its own.

It takes up to a minute to import and compile, and two threads inside it can kill their process.
Out here it delays no page, and visitors take turns.
"""

import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait

import numpy as np
from joblib.externals.loky import ProcessPoolExecutor

from dalab.core.arrays import Array

# A quarter of umap-learn's epochs. Fewer but stronger repulsions keep neighbourhoods as true.
OPTIONS = {"n_epochs": 120, "repulsion_strength": 3, "negative_sample_rate": 3}

_lock = threading.Lock()
_worker: tuple[ProcessPoolExecutor, Future[None]] | None = None


def ready() -> bool:
    """Whether a layout can start at once. The first call starts the process."""
    return _started()[1].done()


def layout(
    near: Array, distances: Array, start: Array, progress: Callable[[float], object]
) -> Array:
    global _worker
    began, expected = time.monotonic(), 0.2 + len(near) / 4000
    try:
        job = _started()[0].submit(_fit, near, distances, start)
        try:
            while not wait([job], timeout=0.2).done:
                progress(1 - 0.3 ** ((time.monotonic() - began) / expected))
        finally:
            job.cancel()
        return job.result()
    except RuntimeError:  # the process died: the next call starts another
        _worker = None
        raise


def _started() -> tuple[ProcessPoolExecutor, Future[None]]:
    global _worker
    with _lock:
        if _worker is None:
            pool = ProcessPoolExecutor(1)
            _worker = pool, pool.submit(_compile)
        return _worker


def _compile() -> None:
    near = (np.arange(64)[:, None] + np.arange(16)) % 64
    _fit(near, np.tile(np.arange(16.0), (64, 1)), np.random.default_rng(0).normal(size=(64, 2)))


def _fit(near: Array, distances: Array, start: Array) -> Array:
    from umap import UMAP

    warnings.simplefilter("ignore")
    graph = near.astype(np.int32), distances.astype(np.float32)
    model = UMAP(near.shape[1], init=start, precomputed_knn=graph, random_state=0,
                 force_approximation_algorithm=True, **OPTIONS)  # fmt: skip
    return model.fit_transform(start)
