"""Data sets: built in, downloaded, or read from a user's files."""

from dalab.data.builtin import BUILT_IN
from dalab.data.catalogue import BENCHMARKS, load_benchmark
from dalab.data.dataset import Dataset, Domain
from dalab.errors import InputError

__all__ = ["TITLES", "Dataset", "Domain", "load"]

TITLES = {id_: title for id_, (title, _) in BUILT_IN.items()} | {
    id_: benchmark.title for id_, benchmark in BENCHMARKS.items()
}


def load(name: str) -> Dataset:
    """A data set of the catalogue."""
    if name in BUILT_IN:
        return BUILT_IN[name][1]()
    if name in BENCHMARKS:
        return load_benchmark(name)
    raise InputError(f"No data set is named {name!r}. Choose from {', '.join(TITLES)}.")
