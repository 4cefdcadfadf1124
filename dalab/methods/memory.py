"""How much memory a fit takes, roughly, and a limit on what all fits take at once."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import psutil

from dalab.core import reduction
from dalab.core.parallel import checkpoint
from dalab.errors import InputError
from dalab.files import number_in_environment

GB = 2**30
SHARE = 0.6  # of the machine's memory

_turn, _taken = threading.Condition(), [0]


def bytes_needed(X: reduction.Rows, classes: int, axes: int, settings: Mapping[str, Any]) -> int:
    """The copies of the rows, their coordinates, their scores, and the square matrices."""
    rows, features = X.shape
    if reduction.is_wide(X):
        features = reduction.AXES + reduction.TELLING_COLUMNS
    side = min(rows, features)
    axes, landmarks = min(axes, side), settings.get("n_landmarks")
    landmarks = min(rows, landmarks) if isinstance(landmarks, int) else 0
    by_row = 12 * features + 12 * axes + 6 * landmarks + 16 * classes
    squares = 8 * side**2 + 48 * (axes**2 + landmarks**2) + 100 * classes**2
    return rows * by_row + 8 * features * axes + squares


def limit() -> float:
    return GB * number_in_environment("DALAB_MEMORY_GB", SHARE * psutil.virtual_memory().total / GB)


@contextmanager
def reserved(size: int) -> Iterator[None]:
    """Refuses what could never fit, and otherwise waits until other fits have left room."""
    if size > (most := limit()):
        raise InputError(
            f"This run would take about {size / GB:,.1f} GB of memory, and the limit here is "
            f"{most / GB:,.1f} GB. Use fewer landmarks, axes, dimensions or rows."
        )
    while True:
        with _turn:
            if _turn.wait_for(lambda: _taken[0] + size <= most, 0.1):
                _taken[0] += size
                break
        checkpoint()
    try:
        yield
    finally:
        with _turn:
            _taken[0] -= size
            _turn.notify_all()
