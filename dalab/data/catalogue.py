"""The papers' benchmarks: what they are, where their files go, and how they are read."""

import csv
import hashlib
import os
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from dalab.data.dataset import Dataset
from dalab.data.domain import Domain
from dalab.errors import InputError
from dalab.runtime.files import cache_folder

OFFICE_CLASSES = dict(
    enumerate(
        ("backpack", "bike", "calculator", "headphones", "keyboard",
         "laptop", "monitor", "mouse", "mug", "projector"), 1,
    )
)  # fmt: skip


@dataclass(frozen=True)
class Benchmark:
    title: str
    about: str
    class_names: dict[int, str] = field(default_factory=dict)
    picture: tuple[int, int, str] | None = None


BENCHMARKS = {
    "office-caltech-surf": Benchmark(
        "Office-Caltech (SURF)",
        "Ten kinds of office object from four sources, as 800-bin SURF histograms.",
        OFFICE_CLASSES,
    ),
    "usps-mnist": Benchmark(
        "USPS and MNIST", "Two collections of handwritten digits, 16 x 16.", picture=(16, 16, "C")
    ),
    "coil20": Benchmark(
        "COIL20", "Twenty objects, seen from two sets of angles, 32 x 32.", picture=(32, 32, "F")
    ),
    "pie": Benchmark(
        "CMU PIE", "Faces of 68 people in five poses, 32 x 32.", picture=(32, 32, "F")
    ),
    "office-caltech-decaf6": Benchmark(
        "Office-Caltech (DeCAF6)",
        "Ten kinds of office object from four sources, as 4,096 deep features.",
        OFFICE_CLASSES,
    ),
    "office31-decaf7": Benchmark(
        "Office-31 (DeCAF7)",
        "31 kinds of office object from three sources, as 4,096 deep features.",
    ),
    "imagenet-voc": Benchmark(
        "ImageNet and VOC 2007", "Five classes from two photo collections, as 4,096 deep features."
    ),
}


@dataclass(frozen=True)
class Entry:
    """Where one domain is published."""

    dataset: str
    domain: str
    features: str
    labels: str  # empty where they are the features' last column
    checksum: str  # the file's git blob id
    url: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def places(self) -> list[Path]:
        """Where the file is looked for, in order. Downloads go to the last."""
        own = os.environ.get("DALAB_DATA")
        folders = [*([Path(own)] if own else []), cache_folder("data")]
        return [folder / self.dataset / self.name for folder in folders]

    @property
    def path(self) -> Path | None:
        return next((place for place in self.places if place.is_file()), None)


@cache
def entries(dataset: str) -> tuple[Entry, ...]:
    if dataset not in BENCHMARKS:
        raise InputError(f"No benchmark is named {dataset!r}. Choose from {', '.join(BENCHMARKS)}.")
    rows = csv.DictReader(Path(__file__).with_name("benchmarks.csv").read_text().splitlines())
    return tuple(Entry(**row) for row in rows if row["dataset"] == dataset)


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def load_benchmark(dataset: str) -> Dataset:
    """The domains whose files are present."""
    found = [(entry, path) for entry in entries(dataset) if (path := entry.path)]
    if not found:
        raise InputError(f"{dataset} is not downloaded. Run: dalab data fetch {dataset}")
    stamps = tuple((path.stat().st_mtime_ns, path.stat().st_size) for _, path in found)
    return _read(dataset, tuple(found), stamps)


@lru_cache(len(BENCHMARKS))
def _read(dataset: str, found: tuple[tuple[Entry, Path], ...], stamps: object) -> Dataset:
    from dalab.data.readers.matlab import oriented, read_variables

    files = {path: read_variables(path) for path in {path for _, path in found}}
    domains = {}
    for entry, path in found:
        for name in filter(None, (entry.features, entry.labels)):
            if name not in files[path]:
                raise InputError(f"{path.name} has no variable named {name}.")
        X = files[path][entry.features]
        X, y = (X, files[path][entry.labels].ravel()) if entry.labels else (X[:, :-1], X[:, -1])
        X = np.ascontiguousarray(oriented(X, len(y), path.name))
        domains[entry.domain] = Domain(entry.domain, X, y.astype(int))
    differing = sorted({e.name for e, path in found if blob_id(path.read_bytes()) != e.checksum})
    note = (
        f"Not the published files, so figures may differ from the papers': {', '.join(differing)}."
    )
    benchmark = BENCHMARKS[dataset]
    return Dataset(
        dataset,
        benchmark.title,
        domains,
        benchmark.about,
        notes=(note,) if differing else (),
        class_names=benchmark.class_names,
        picture=benchmark.picture,
        absent=tuple(entry.domain for entry in entries(dataset) if entry.domain not in domains),
    )
