"""A file for a reader, and unpacking one that is compressed."""

import bz2
import gzip
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

from dalab.data import limits
from dalab.errors import InputError
from dalab.runtime.files import scratch_folder

COMPRESSED: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}


class NoTable(InputError):
    """A file that holds no data, such as a few lines of notes."""


@dataclass(frozen=True)
class File:
    path: Path  # where its bytes are
    name: str  # as the user knows it

    @property
    def _plain(self) -> PurePath:
        name = PurePath(self.name)
        return name.with_suffix("") if name.suffix.lower() in COMPRESSED else name

    @property
    def stem(self) -> str:
        return self._plain.stem

    @property
    def suffix(self) -> str:
        return self._plain.suffix.lower()

    @contextmanager
    def unpacked(self) -> Iterator[File]:
        opener = COMPRESSED.get(self.path.suffix.lower())
        if not opener:
            yield self
            return
        with scratch_folder() as folder:
            plain = Path(folder, f"unpacked{self.suffix}")
            with opener(self.path) as packed, plain.open("wb") as copy:
                while block := packed.read(2**24):
                    size = copy.tell() + len(block)
                    limits.check(size, limits.MAX_BYTES, "bytes or more, unpacked", self.name)
                    copy.write(block)
            yield replace(self, path=plain)


def numeric_order(name: PurePath) -> str:
    """A sort key under which batch2 comes before batch10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name))
