"""A limit on the memory that all runs' fits take at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import psutil

from dalab.errors import InputError
from dalab.runtime.files import number_in_environment
from dalab.runtime.parallel import checkpoint

GB = 2**30
SHARE = 0.6  # of the machine's memory

_turn, _taken = threading.Condition(), [0]
_inside: ContextVar[bool] = ContextVar("inside", default=False)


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
    inside = _inside.get()  # a fit inside a fit must not wait for the outer one to end
    while True:
        with _turn:
            if _turn.wait_for(lambda: inside or _taken[0] + size <= most, 0.1):
                _taken[0] += size
                break
        checkpoint()
    token = _inside.set(True)
    try:
        yield
    finally:
        _inside.reset(token)
        with _turn:
            _taken[0] -= size
            _turn.notify_all()
