"""A cache in memory that threads can share."""

import pickle
import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache

T = TypeVar("T")


def footprint(item: object) -> int:
    """The bytes that an item holds, without copying its arrays."""
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(item, protocol=5, buffer_callback=arrays.append)
    return len(rest) + sum(memoryview(array).nbytes for array in arrays)


class Memo:
    """Keeps the most recently used values, up to a total size and a count."""

    def __init__(self, megabytes: int, entries: int) -> None:
        self._limit = megabytes * 2**20
        self._least = self._limit // entries
        self._items: LRUCache[Hashable, tuple[Any, int]] = LRUCache(self._limit, lambda e: e[1])
        self._busy: WeakValueDictionary[Hashable, threading.RLock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        with self._lock:
            return key in self._items

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The value for `key`. Of several threads that ask at once, one computes it."""
        with self._lock:
            busy = self._busy.setdefault(key, threading.RLock())
        with busy:
            with self._lock:
                if key in self._items:
                    return self._items[key][0]
            item = compute()
            size = max(footprint(item), self._least)
            if size <= self._limit:
                with self._lock:
                    self._items[key] = item, size
            return item

    def clear(self) -> None:
        with self._lock:
            self._items.clear()
