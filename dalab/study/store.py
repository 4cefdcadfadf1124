"""Finished runs on disk: one small JSON file each, and safe to delete."""

import json
import os
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xxhash

from dalab.files import cache_folder, prune, write

LIMIT_BYTES = 100 * 2**20


@cache
def code_version() -> str:
    """A fingerprint of all that computes a result."""
    package = Path(__file__).parents[1]
    digest = xxhash.xxh3_128(
        repr([version(n) for n in ("numpy", "scipy", "scikit-learn")]).encode()
    )
    for part in "core", "methods", "data", "study":
        for file in sorted((package / part).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _path(key: object) -> Path:
    name = xxhash.xxh3_128_hexdigest(repr((key, code_version())).encode())
    return cache_folder("runs") / f"{name}.json"


def _checksum(key: object, outcome: object) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps([repr(key), outcome]).encode())


def recall(key: object) -> dict[str, Any] | None:
    """The stored outcome, or None if it is absent or damaged."""
    with suppress(OSError, ValueError, TypeError):
        checksum, outcome = json.loads(_path(key).read_bytes())
        if checksum == _checksum(key, outcome):
            os.utime(_path(key))
            return outcome
    return None


def keep(key: object, outcome: dict[str, Any]) -> None:
    """Store an outcome. A full or read-only disk only means computing it again."""
    with suppress(OSError):
        write(_path(key), json.dumps([_checksum(key, outcome), outcome]).encode())


def tidy() -> None:
    prune(cache_folder("runs"), LIMIT_BYTES)
