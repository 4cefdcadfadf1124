"""Folders of pictures, `<domain>/<class>/*`, as the features of a pretrained network."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np
import xxhash

from dalab.data import limits
from dalab.data.matrices import Array
from dalab.data.picture import Levels, Picture, has_high_bit_depth
from dalab.data.readers.backbone import network
from dalab.data.readers.failures import failures_reported
from dalab.data.tables.numbers import column_of
from dalab.data.tables.table import Table
from dalab.errors import InputError, listed, report
from dalab.runtime.cache import shelf

MAX_PICTURES = 100_000
BATCH = 16

Progress = Callable[[int, int], object]  # the number of pictures done, and their total
Files = Mapping[PurePath, Path]  # by the name that the user knows


def read_images(files: Files, backbone: str, progress: Progress) -> list[Table]:
    """The class is the folder that holds a picture. Those in the domain's folder have none."""
    whole, names = read_loose(files, backbone, progress), list(files)
    X, tables = np.stack([c.numbers for c in whole.columns.values() if c.text is None], 1), []
    for domain in dict.fromkeys(name.parts[0] for name in names):
        rows = [i for i, name in enumerate(names) if name.parts[0] == domain]
        labels = np.array([names[i].parts[-2] if names[i].parts[2:] else "" for i in rows])
        pictures = [whole.pictures[i] for i in rows]
        tables.append(_table(domain, pictures, [names[i] for i in rows], X[rows], labels))
    return [tables[0].noting(*whole.notes), *tables[1:]]


def read_loose(
    files: Files, backbone: str, progress: Progress = lambda *_: None, levels: Levels | None = None
) -> Table:
    """Pictures of one domain, with no classes. Later pictures get the fitted ones' `levels`."""
    limits.check(len(files), MAX_PICTURES, "pictures", "The data")
    ranges, animated = _inspect(files)
    if ranges and not levels:
        low, high = min(0, np.min(ranges)), np.max(ranges)
        # A power of two, so that one more picture seldom changes all the others.
        levels = float(low), float(2 ** np.ceil(np.log2(high))) if high > 0 else 0.0
    pictures = [
        Picture(path, levels=levels, digest=xxhash.xxh3_128_hexdigest(path.read_bytes()))
        for path in files.values()
    ]
    X = _features(pictures, list(files), backbone, progress)
    table = _table("pictures", pictures, list(files), X, None)
    return (
        table.noting(f"Only the first frame was used of {listed(animated)}.") if animated else table
    )


def _inspect(files: Files) -> tuple[list[Levels], list[str]]:
    """The value range of each picture of over 8 bits, and the names of the animated ones."""
    ranges, animated, faults = [], [], []
    for name, path in files.items():
        try:
            with failures_reported(name.as_posix(), path), Picture(path).stored() as picture:
                if has_high_bit_depth(picture):
                    values = np.nan_to_num(np.asarray(picture, float), posinf=0, neginf=0)
                    ranges.append((values.min(), values.max()))
                if picture.format != "MPO" and getattr(picture, "is_animated", False):
                    animated.append(name.as_posix())
        except InputError as error:
            faults.append(str(error))
    report(faults)
    return ranges, animated


def _table(
    domain: str, pictures: list[Picture], names: list[PurePath], X: Array, y: Array | None
) -> Table:
    table = Table.of_matrix(domain, domain, X, y, pictures=pictures)
    ids = column_of("file", np.array([name.as_posix() for name in names]))
    return replace(table, columns=table.columns | {"file": ids})


def _features(
    pictures: list[Picture], names: list[PurePath], backbone: str, progress: Progress
) -> Array:
    """One row a picture. Each is cached under its content, its levels and the network's name."""
    keys = [f"picture {each.digest} {each.levels} {backbone}" for each in pictures]
    with shelf() as stored:
        found = {i: content for i, key in enumerate(keys) if (content := stored.read(key))}
        waiting = [i for i in range(len(keys)) if i not in found]
        for start in range(0, len(waiting), BATCH):
            progress(len(found), len(keys))
            batch, opened = waiting[start : start + BATCH], []
            for i in batch:
                with failures_reported(names[i].as_posix(), pictures[i].path):
                    opened.append(pictures[i].rgb())
            for i, row in zip(batch, network(backbone)(opened), strict=True):
                found[i] = row.astype(np.float32).tobytes()
                stored.write(keys[i], found[i])
    return np.stack([np.frombuffer(found[i], np.float32) for i in range(len(keys))])
