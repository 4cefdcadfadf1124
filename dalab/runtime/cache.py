"""All that dalab keeps to save work: one cache in memory, and one on disk."""

import io
import os
import pickle
import sqlite3
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import cloudpickle
import diskcache
import numpy as np
import pyarrow as pa
import xxhash
from cachetools import Cache, LRUCache

from dalab.runtime.files import cache_folder, private_folder

MEMORY_BYTES, DISK_BYTES, PROJECT_BYTES = 1536 * 2**20, 2 * 2**30, 256 * 2**20
DISK_FAULTS = OSError, sqlite3.Error, diskcache.Timeout
LEAST_BYTES = 2 * 2**20  # that an entry in memory is charged, so that their number is bounded too

_memory: LRUCache[Hashable, tuple[Any, int, Path | None]] = LRUCache(MEMORY_BYTES, lambda e: e[1])
# The folder of the project that the work in hand is for. What is kept for a project goes with it:
# on disk it is in that folder, and nothing more is kept once the folder is gone.
project: ContextVar[Path | None] = ContextVar("project", default=None)
_sharing: ContextVar[bool] = ContextVar("sharing", default=False)
_busy: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()
_lock = threading.Lock()


def remember[T](key: Hashable, compute: Callable[[], T], read_only: bool = False) -> T:
    """The value for `key`, from memory. Of several threads that ask at once, one computes it.

    `read_only` locks its arrays, for a value that will be part of what callers get.
    """
    with _lock:
        busy = _busy.setdefault(key, threading.RLock())
    with busy:
        with _lock:
            if key in _memory:
                return _memory[key][0]
        value = compute()
        keep(key, value, read_only)
        return value


Memo = Callable[[Hashable, Callable[[], Any]], Any]


@contextmanager
def sharing() -> Iterator[None]:
    """Fits in this block share their set-up with other such fits, through the cache in memory."""
    token = _sharing.set(True)
    try:
        yield
    finally:
        _sharing.reset(token)


def fit_memo() -> Memo:
    """Where a fit keeps its set-up: to itself, unless its caller is `sharing`."""
    return partial(remember, read_only=True) if _sharing.get() else partial(_memoized, {})


def _memoized(known: dict[Hashable, Any], key: Hashable, compute: Callable[[], Any]) -> Any:
    if key not in known:
        known[key] = compute()
    return known[key]


def keep(key: Hashable, value: object, read_only: bool = False) -> None:
    size = max(_Weigher(read_only).weigh(value), LEAST_BYTES)
    if size <= MEMORY_BYTES:
        with _lock:
            if not is_orphaned():
                _memory[key] = value, size, project.get()


def is_orphaned() -> bool:
    """Whether the work in hand is for a project that has been deleted."""
    folder = project.get()
    return folder is not None and not folder.exists()


def forget(folder: Path) -> None:
    with _lock:
        for key in [key for key in _memory if Cache.__getitem__(_memory, key)[2] == folder]:
            del _memory[key]


def recall(key: Hashable) -> Any:
    """The value for `key`, or None."""
    with _lock:
        return _memory.get(key, (None, 0))[0]


def is_remembered(key: Hashable) -> bool:
    with _lock:
        return key in _memory


class _Weigher(cloudpickle.Pickler):
    """Visits all that a value holds, without copying its arrays."""

    def __init__(self, read_only: bool) -> None:
        self.rest, self.read_only = io.BytesIO(), read_only
        self.arrays: dict[int, Any] = {}
        super().__init__(self.rest)

    def persistent_id(self, item: object) -> int | None:
        if not isinstance(item, np.ndarray | pa.Array):
            return None
        if self.read_only and isinstance(item, np.ndarray):
            item.flags.writeable = False
        self.arrays[id(item)] = item
        return 0

    def weigh(self, value: object) -> int:
        with suppress(TypeError, pickle.PicklingError):  # a user's estimator may hold anything
            self.dump(value)
        return self.rest.tell() + sum(array.nbytes for array in self.arrays.values())


@cache
def code_version() -> str:
    """A fingerprint of all in dalab that computes a result."""
    package, libraries = Path(__file__).parents[1], ("numpy", "scipy", "scikit-learn", "pot")
    digest = xxhash.xxh3_128(repr([sys.version, *map(version, libraries)]).encode())
    estimators = "core", "methods", "shift", "autoda", "regression", "active"
    for part in "data", *estimators, "runs", "studies":
        for file in sorted((package / part).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()


class Shelf:
    """Bytes on disk, by name. Whatever is absent or damaged reads as None."""

    def __init__(self, entries: diskcache.Cache | None) -> None:
        self._entries = entries

    def read(self, name: str) -> bytes | None:
        with suppress(*DISK_FAULTS):
            stored = None if self._entries is None else self._entries.get(name)
            if isinstance(stored, bytes) and stored[:8] == xxhash.xxh3_64_digest(stored[8:]):
                return stored[8:]
        return None

    def write(self, name: str, content: bytes) -> None:
        """A full or read-only disk only means computing it again."""
        with suppress(*DISK_FAULTS):
            if self._entries is not None and not is_orphaned():
                self._entries.set(name, xxhash.xxh3_64_digest(content) + content)


@contextmanager
def shelf() -> Iterator[Shelf]:
    try:
        entries = _open()
    except DISK_FAULTS:
        yield Shelf(None)
    else:
        with entries:
            yield Shelf(entries)


class _PrivateDisk(diskcache.Disk):
    """Its files hold rows of a user's data."""

    def store(self, *value: Any, **options: Any) -> Any:
        size, mode, name, stored = super().store(*value, **options)
        if name:
            os.chmod(Path(self._directory, name), 0o600)
        return size, mode, name, stored


def _open() -> diskcache.Cache:
    if own := project.get():
        (folder := own / "cache").mkdir(0o700, exist_ok=True)
    else:
        folder = private_folder(cache_folder("results"))
    index, limit = folder / diskcache.core.DBNAME, PROJECT_BYTES if own else DISK_BYTES

    def connect() -> diskcache.Cache:
        if not index.exists():  # closing a file that is in use would drop SQLite's locks on it
            index.touch(0o600)
        options = {"size_limit": limit, "eviction_policy": "least-recently-used"}
        return diskcache.Cache(folder, disk=_PrivateDisk, **options)

    try:
        return connect()
    except sqlite3.DatabaseError:  # damaged: start again
        index.unlink(missing_ok=True)
        return connect()


def clear_cache(disk: bool = False) -> None:
    """Forget all that is kept in memory and, with `disk`, the scores, fits and features."""
    with _lock:
        _memory.clear()
    if disk:
        with _open() as entries:
            entries.clear()
