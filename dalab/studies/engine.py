"""Running many trials: across cores or a cluster, with a cache, progress and cancelling."""

import logging
import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypedDict

import joblib
import pandas as pd

from dalab.errors import InputError
from dalab.runtime.cache import project, shelf
from dalab.runtime.parallel import Interrupted, checkpoint, interruptible, one_core, own_threads
from dalab.studies import store
from dalab.studies.trial import Outcome, Trial, number_columns

TICK = 0.1  # seconds between reports of progress


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    seconds_left: float | None
    table: Callable[[], pd.DataFrame]  # the rows of the figures whose runs have all finished

    def __str__(self) -> str:
        left = "" if self.seconds_left is None else f", about {self.seconds_left:.0f} s left"
        return f"{self.done} of {self.total} runs{left}"


class Options(TypedDict, total=False):
    """The keywords that every study passes on to `evaluate`."""

    jobs: int | None
    scheduler: str | None
    progress: Callable[[Progress], object] | None


def evaluate(
    trials: Sequence[Trial],
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Progress], object] | None = None,
    meanwhile: Callable[[], object] | None = None,
) -> pd.DataFrame:
    """One row a trial. A trial that fails has its message in the `error` column, and unless
    bad input is the cause, its traceback in the log.

    `jobs` fits run at once, by default one a core; `scheduler` is a Dask scheduler's address.
    `progress` is called before the first fit and then several times a second,
    and cancels the study by raising.
    `meanwhile` is called once, as soon as the first fits have started, and has priority over them.
    """
    if len({trial.run.kind for trial in trials}) > 1:
        raise InputError(
            "Some of these tasks have classes, and others numbers. Choose (label_kind=)."
        )
    names = store.names_of(trials)
    distinct = dict(zip(names, trials, strict=True))
    figures = [trial.figure for trial in trials]
    outcomes: dict[str, Outcome] = {}

    def table() -> pd.DataFrame:
        open_ = {
            figure for figure, name in zip(figures, names, strict=True) if name not in outcomes
        }
        done = [i for i, figure in enumerate(figures) if figure not in open_]
        rows = pd.DataFrame([trials[i].row(outcomes[names[i]]) for i in done], index=done)
        measured = {*number_columns(trials[0].run.kind)} - {*trials[0].tags} if done else ()
        return rows.astype(dict.fromkeys(measured, float))

    with shelf() as stored:
        outcomes |= {name: found for name in distinct if (found := store.recall(stored, name))}
        waiting = {name: trial for name, trial in distinct.items() if name not in outcomes}
        start, cached = time.monotonic(), len(outcomes)
        if progress and waiting and not meanwhile:
            progress(Progress(cached, len(distinct), None, table))
        with closing(_measure_all(waiting, jobs, scheduler, bool(meanwhile))) as news:
            next(news, None)
            if meanwhile:
                meanwhile()
            for finished in news:
                for name, outcome in finished.items():
                    if "traceback" in outcome:
                        logging.getLogger("dalab").error(outcome.pop("traceback"))
                    if "error" not in outcome:
                        store.keep(stored, name, outcome)
                outcomes |= finished
                fresh, rest = len(outcomes) - cached, len(distinct) - len(outcomes)
                left = (time.monotonic() - start) * rest / fresh if fresh else None
                if progress:
                    progress(Progress(len(outcomes), len(distinct), left, table))
    return table()


def is_stored(trials: Sequence[Trial]) -> bool:
    """Whether `evaluate` would answer from its cache alone."""
    with shelf() as stored:
        return all(stored.read(name) for name in store.names_of(trials))


def _measure_all(
    trials: Mapping[str, Trial], jobs: int | None, scheduler: str | None, yielding: bool
) -> Generator[dict[str, Outcome]]:
    """Yields the outcomes as they arrive, and none at the start and at each tick. Closing it
    cancels the rest, and ends this process's fits at their next step."""
    if not trials:
        return
    cancelled = None if scheduler else threading.Event()
    place = _cluster(scheduler) if scheduler else _threads(jobs, len(trials), yielding)
    with place as (pool, workers):
        queued = iter(trials.items())
        running: dict[Future[Outcome], str] = {}
        done: set[Future[Outcome]] = set()
        try:
            while True:
                finished = {running.pop(future): future.result() for future in done}
                # Each trial carries its data, so only a few are handed out at a time.
                for name, trial in islice(queued, 2 * workers - len(running)):
                    running[pool.submit(_measure, trial, workers > 1, cancelled)] = name
                yield finished
                if not running:
                    return
                checkpoint()
                done = wait(running, TICK, FIRST_COMPLETED).done
        finally:
            for future in running:
                future.cancel()
            if cancelled:
                cancelled.set()


@contextmanager
def _threads(jobs: int | None, count: int, yielding: bool) -> Iterator[tuple[Executor, int]]:
    """Threads share a task's principal axes, and the fits spend their time outside the GIL."""
    workers = min(joblib.effective_n_jobs(jobs or -1), count)
    pool = ThreadPoolExecutor(workers, "dalab-study", _set_up, (project.get(), yielding))
    with own_threads():
        try:
            yield pool, workers
            pool.shutdown()
        finally:
            pool.shutdown(wait=False)


def _set_up(folder: Path | None, yielding: bool) -> None:
    project.set(folder)
    if yielding and sys.platform == "linux":  # elsewhere, that would slow the whole process
        os.nice(10)


@contextmanager
def _cluster(scheduler: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs the cluster extra: pip install ".[cluster]"') from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from error
    with client:
        yield client.get_executor(pure=False), max(2, sum(client.nthreads().values()))


def _measure(trial: Trial, crowded: bool, cancelled: threading.Event | None) -> Outcome:
    def check(_: object = None) -> None:
        if cancelled and cancelled.is_set():
            raise Interrupted

    try:
        check()
        with one_core(crowded), interruptible(check):
            return trial.measure(check)
    except Interrupted:
        return {"error": "Cancelled."}
    except InputError as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": "There is not enough memory for this run."}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}", "traceback": traceback.format_exc()}
