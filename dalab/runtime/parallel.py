"""Threads over blocks of rows, with BLAS held to one thread.

NumPy and SciPy each bring a BLAS whose idle threads spin against the other's, and neither speeds
up the work between products. Splitting rows ourselves uses every core for all of it. The blocks
do not depend on the number of threads, so neither do the results.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

import joblib
import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's BLAS before the controller looks for it)
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]


class _Threads:
    """Borrows BLAS's threads while any thread of this process is computing, as scikit-learn's
    k-means does. Without that, fits take 2 to 5 times as long, and their labels follow the cores.

    threadpoolctl lets only the first thread that set OpenBLAS's limit change it, for as long as
    it lives. So the limit is set from a thread that ends at once. If the caller's own thread
    has that right already, it sets the limit, and lifts it when it leaves.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = 0
        self.borrowed: list[int] = []  # each library's threads, until they are given back

    @contextmanager
    def borrow(self) -> Iterator[int]:
        with self.lock:
            sets_itself = False
            if not self.borrowed:
                self.borrowed = _blas_threads()
                sets_itself = _set_blas_threads([1] * len(self.borrowed))
            budget = min(self.borrowed or [joblib.cpu_count()])
            self.users += 1
        try:
            yield budget
        finally:
            with self.lock:
                self.users -= 1
                if self.borrowed and (sets_itself or not self.users):
                    _set_blas_threads(self.borrowed)
                    self.borrowed = [] if _blas_threads() == self.borrowed else self.borrowed


def _set_blas_threads(counts: list[int]) -> bool:
    """Returns whether the calling thread had to do it."""

    def set_counts() -> None:
        for library, count in zip(_blas().lib_controllers, counts, strict=False):
            library.set_num_threads(count)

    if _blas_threads() != counts:
        helper = threading.Thread(target=set_counts)
        helper.start()
        helper.join()
    if refused := _blas_threads() != counts:
        set_counts()
    return refused


own_threads = _Threads().borrow
_alone: ContextVar[bool] = ContextVar("alone", default=False)


_check: ContextVar[Callable[[], object] | None] = ContextVar("check", default=None)


class Interrupted(BaseException):
    """Ends work that nobody waits for. It is no Exception, so that no handler takes it for one."""


@contextmanager
def interruptible(check: Callable[[], object] | None) -> Iterator[None]:
    """This thread's work calls `check` between its steps. It ends the work by raising."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def checkpoint() -> None:
    if check := _check.get():
        check()


@contextmanager
def one_core(enabled: bool = True) -> Iterator[None]:
    """Keep this thread's work to itself, for when other fits occupy the other cores."""
    token = _alone.set(enabled)
    try:
        yield
    finally:
        _alone.reset(token)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _blas_threads() -> list[int]:
    """None for Apple's Accelerate, which threadpoolctl cannot see and whose threads do not spin."""
    return [library.num_threads for library in _blas().lib_controllers]


@cache
def _openmp() -> ThreadpoolController:
    import sklearn.ensemble  # noqa: F401  (loads OpenMP before the controller looks for it)

    return ThreadpoolController().select(user_api="openmp")


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One pool a process, because a forked child does not inherit its parent's threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix="dalab")


def map_blocks[T](work: Callable[[slice], T], n: int, size: int = 1024) -> Iterator[T]:
    """Call `work` on equal slices of `range(n)`, each of at most `size`. It must not nest."""
    count = 1 if n <= min(size, 128) else 2 * -(-n // (2 * size))
    blocks = [slice(n * i // count, n * (i + 1) // count) for i in range(count)]
    with own_threads() as threads:
        run = map if min(threads, count) == 1 or _alone.get() else _pool(threads, os.getpid()).map
        for result in run(work, blocks):
            checkpoint()
            yield result


def map_each[S, T](work: Callable[[S], T], items: Sequence[S]) -> list[T]:
    """Call `work` on each item, one to a core. It may use `map_blocks`, and OpenMP."""

    context = copy_context()

    def alone(item: S) -> T:
        with one_core(), _openmp().limit(limits=1):
            checkpoint()
            return work(item)

    with own_threads() as threads:
        run = map if threads == 1 or _alone.get() else _pool(threads, os.getpid()).map
        return list(run(lambda item: context.copy().run(alone, item), items))


def stack_blocks(work: Callable[[slice], Array], n: int, size: int = 1024) -> Array:
    """The rows that `work` gives for each slice, as one array."""
    out, start = np.empty(0), 0
    for block in map_blocks(work, n, size):
        if not start:
            out = np.empty((n, *block.shape[1:]), block.dtype)
        out[start : start + len(block)] = block
        start += len(block)
    return out


def sum_blocks(work: Callable[[slice], Array], n: int, size: int = 4096) -> Array:
    """The sum of what `work` gives for each slice."""
    blocks = map_blocks(work, n, size)
    total = next(blocks)
    for block in blocks:
        total += block
    return total


def product(A: Array, B: Array) -> Array:
    """A @ B, in A's precision."""
    B = B.astype(A.dtype, copy=False)
    return stack_blocks(lambda rows: A[rows] @ B, len(A), 4096)


def gram(X: Array) -> Array:
    """X'X."""
    return sum_blocks(lambda rows: X[rows].T @ X[rows], len(X))
