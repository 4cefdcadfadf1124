"""Work that is done in advance, on one thread, for as long as no visitor needs the processor."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import cache, partial

from dalab.runtime.cache import is_orphaned
from dalab.runtime.parallel import Interrupted, interruptible

Job = tuple[Hashable, Callable[[], object]]  # what it is for, and the work

PAUSE = 0.4  # seconds after a page is sent, in which a browser on this machine draws it
UNDECIDED, PATIENCE = object(), 0.2  # a script that has yet to say what it wants; seconds
MOST_JOBS = 16

_changed = threading.Condition()
_wanted: dict[object, Hashable] = {}  # by each script that is at work
_jobs: deque[Job] = deque()


@contextmanager
def visitor_at_work() -> Iterator[None]:
    """The job in hand pauses at its next step. It ends there, unless the visitor claims it."""
    with _changed:
        _wanted[threading.get_ident()] = UNDECIDED
    try:
        yield
    finally:
        with _changed:
            del _wanted[threading.get_ident()]
            _changed.notify_all()


def claim(key: Hashable) -> None:
    with _changed:
        _wanted[threading.get_ident()] = key
        _changed.notify_all()


def offer(jobs: Sequence[Job]) -> None:
    """They take the place of earlier jobs, and are done in their order."""
    if os.environ.get("DALAB_IDLE") == "0":
        return
    _start()
    with _changed:
        _jobs.clear()
        for key, work in jobs[:MOST_JOBS]:
            _jobs.append((key, partial(copy_context().run, _attempt, key, work)))
        _changed.notify_all()


@cache
def _start() -> None:
    threading.Thread(target=_work, name="dalab-idle", daemon=True).start()


def _work() -> None:
    while True:
        with _changed:
            _changed.wait_for(lambda: _jobs and not _wanted)
        time.sleep(PAUSE)
        while _do_next():
            pass


def _do_next() -> bool:
    with _changed:
        if _wanted or not _jobs:
            return False
        _, work = _jobs.popleft()
    work()
    return True


def _attempt(key: Hashable, work: Callable[[], object]) -> None:
    def give_way() -> None:
        with _changed:
            _changed.wait_for(lambda: UNDECIDED not in _wanted.values(), PATIENCE)
            if is_orphaned() or any(wanted != key for wanted in _wanted.values()):
                raise Interrupted

    # A visitor who asks for it will meet the same error, and be told.
    with suppress(Interrupted, Exception), interruptible(give_way):
        give_way()
        work()
