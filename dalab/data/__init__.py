"""Data sets: built in, downloaded, or read from a user's files."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from dalab.data.builtin import BUILT_IN
from dalab.data.catalogue import BENCHMARKS, load_benchmark
from dalab.data.dataset import Dataset
from dalab.data.domain import Domain
from dalab.data.plane import PREFIX, Plane
from dalab.data.reading import Reading
from dalab.errors import InputError

__all__ = ["TITLES", "Dataset", "Domain", "load"]

TITLES = {id_: title for id_, (title, _) in BUILT_IN.items()} | {
    id_: benchmark.title for id_, benchmark in BENCHMARKS.items()
}
Place = str | PathLike[str]


def in_catalogue(name: str) -> bool:
    """Whether it is the id of a built-in data set, of a benchmark or of the Playground's data."""
    return name in TITLES or name.startswith(PREFIX)


def title_of(name: str) -> str:
    return TITLES.get(name) or Plane.parse(name).title


def load(
    data: Place | Sequence[Place] | pd.DataFrame | Mapping[str, pd.DataFrame],
    progress: Callable[[int, int], object] = lambda *_: None,
    **reading: Any,
) -> Dataset:
    """A data set of the catalogue, by its id, or your own: a file, a folder, a zip, a list of
    files, a DataFrame with a domain column, or a DataFrame for each domain, by name.

    The keywords are those of `Reading`, such as `label_column` and `domain_column`. `progress`
    is called with the number of pictures or sentences done and their total, while they are turned
    into features.
    """
    if isinstance(data, pd.DataFrame | Mapping):
        frames = data if isinstance(data, Mapping) else {"the DataFrame": data}
        return _from_frames(frames, reading, progress)
    given = [data] if isinstance(data, str | PathLike) else list(data)
    if len(given) == 1 and isinstance(name := given[0], str) and in_catalogue(name):
        if name not in TITLES:
            return Plane.parse(name).dataset()
        shared = BUILT_IN[name][1]() if name in BUILT_IN else load_benchmark(name)
        return shared.copy()
    from dalab.data.build import build
    from dalab.data.readers import read_tables

    paths = [Path(each).expanduser() for each in given]
    for path in paths or [Path("nothing")]:
        if not path.exists():
            raise InputError(f"{path} is not a file, a folder, or one of {', '.join(TITLES)}.")
    options, origin = Reading.of(reading), [as_path(str(path)) for path in paths]
    found = build(read_tables(paths, options, progress), options, origin, progress)
    pa.default_memory_pool().release_unused()
    return found


def _from_frames(
    frames: Mapping[str, pd.DataFrame],
    reading: Mapping[str, Any],
    progress: Callable[[int, int], object],
) -> Dataset:
    from dalab.data.build import build
    from dalab.data.readers.frame import read_frame

    if not frames:
        raise InputError("Give a DataFrame for each domain.")
    options = Reading.of(reading)
    return build(
        [read_frame(str(name), each, options) for name, each in frames.items()],
        options,
        (),
        progress,
    )


def as_path(name: str) -> str:
    """A file's name in a form that cannot be taken for a catalogue id or for an option."""
    return f"./{name}" if in_catalogue(name) or name.startswith("-") else name
