"""A data set is a few named domains that share their features and classes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from dalab.data.domain import Domain
from dalab.data.kinds import CLASSES, NUMBERS, LabelKind, significant
from dalab.data.matrices import Array, Matrix, stacked
from dalab.data.reading import Reading
from dalab.data.selection import EncodedTables, Selection
from dalab.data.tables.encoder import Encoder
from dalab.data.tables.spelling import key_of
from dalab.errors import InputError

LEVELS = 7  # the ranges of a number, each with as many rows


def domain_ids(sources: int, targets: int) -> list[int]:
    """The values of `sample_domain`: sources count up from 1, and targets down from -1."""
    return [*range(1, sources + 1), *range(-1, -targets - 1, -1)]


def usual_task(labelled: Mapping[str, float]) -> tuple[list[str], list[str]]:
    """The default sources and targets, from each domain's fraction of labelled rows. The targets
    are the unlabelled domains or, if there are none, the last of the least labelled."""
    targets = [name for name, share in labelled.items() if not share]
    targets = targets or [min(reversed(list(labelled)), key=labelled.__getitem__)]
    return [name for name in labelled if name not in targets], targets


def class_order(label: Any) -> tuple[bool, Any]:
    return isinstance(label, str), label


@dataclass(frozen=True, eq=False)
class Dataset:
    id: str
    title: str
    domains: Mapping[str, Domain]
    about: str = ""
    notes: tuple[str, ...] = ()  # what a reader of any result on this data should know
    defaults: Mapping[str, str] = field(default_factory=dict)  # settings that its features need
    method_defaults: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by method id
    class_names: Mapping[Any, str] = field(default_factory=dict)
    picture: tuple[int, int, str] | None = None  # height, width and order, where rows are pixels
    usual: tuple[tuple[str, ...], tuple[str, ...]] | None = None  # the default sources and targets
    absent: tuple[str, ...] = ()  # a benchmark's domains that are not downloaded
    label_kind: LabelKind = field(default=CLASSES, kw_only=True)
    # Only for a user's files:
    origin: tuple[str, ...] = ()  # what `load` takes to read them again, with `reading`
    reading: Reading = field(default_factory=Reading)
    files: tuple[Path, ...] = ()
    encoded: EncodedTables | None = None  # every column that some task can use
    selection: Selection | None = None  # the part of it that `domains` holds
    named: tuple[Any, ...] = ()  # new classes, which occur only in a run's answers

    def __getitem__(self, name: str) -> Domain:
        for known, domain in self.domains.items():
            if known == name or (name not in self.domains and key_of(known) == key_of(str(name))):
                return domain
        if name in self.absent:
            raise InputError(f"{name} is not downloaded. Run: dalab data fetch {self.id}")
        raise InputError(f"No domain is named {name!r}. Choose from {', '.join(self.domains)}.")

    def __iter__(self) -> Iterator[str]:
        return iter(self.domains)

    def __len__(self) -> int:
        return len(self.domains)

    def __repr__(self) -> str:
        return f"Dataset({self.id!r}, domains={list(self.domains)})"

    def copy(self) -> Dataset:
        """A copy whose mappings can be changed without changing the original's."""
        return replace(
            self,
            domains=dict(self.domains),
            defaults=dict(self.defaults),
            class_names=dict(self.class_names),
        )

    def for_task(self, sources: Sequence[str], targets: Sequence[str]) -> Dataset:
        """The data with the columns and the class spellings of this task: see `selection.py`."""
        if self.encoded is None:
            return self
        sources, targets = ([self[n].name for n in _names(side)] for side in (sources, targets))
        found = self.encoded.select(sources, targets)
        if found is self.selection:
            return self
        kind = self.encoded.labels.kind(sources)
        return replace(
            self,
            domains=found.domains,
            notes=found.notes,
            selection=found,
            named=(),
            label_kind=kind,
        )

    def renamed(self, origin: Sequence[str]) -> Dataset:
        return replace(self, id=" ".join(origin), origin=tuple(origin))

    @property
    def encoder(self) -> Encoder | None:
        """How a user's columns became the features."""
        return self.selection.encoder if self.selection else None

    @property
    def text_columns(self) -> Sequence[str]:
        """The keys of the columns of sentences. `encoder.texts` has those that the task uses."""
        return self.encoder.roles.texts if self.encoder else ()

    @property
    def is_own(self) -> bool:
        """Whether it was read from a user's files or DataFrames."""
        return self.encoder is not None

    @property
    def label_column(self) -> str:
        """The label column's key in the tables. Empty for data that has no tables."""
        return self.encoder.roles.label if self.encoder else ""

    @cached_property
    def classes(self) -> list[Any]:
        return [*self.labelled_classes, *self.named]

    @cached_property
    def labelled_classes(self) -> list[Any]:
        return sorted(self.classes_in(self), key=class_order)

    def classes_in(self, names: Iterable[str]) -> set[Any]:
        """The classes that those domains have. Numbers are none."""
        names = () if self.label_kind is NUMBERS else names
        return set().union(*(self[name].classes for name in names))

    @property
    def feature_names(self) -> list[str]:
        if self.encoder:
            return self.encoder.feature_names
        width = next(iter(self.domains.values())).X.shape[1]
        return [f"feature {number}" for number in range(1, width + 1)]

    @cached_property
    def _levels(self) -> Array:
        labels = [d.y[d.labelled].astype(float) for d in self.domains.values() if d.y is not None]
        return np.unique(np.quantile(np.concatenate(labels), np.linspace(0, 1, LEVELS + 1)))

    @property
    def label_range(self) -> tuple[float, float]:
        return float(self._levels[0]), float(self._levels[-1])

    @cached_property
    def _digits(self) -> int:
        """That tell the levels apart."""
        levels = self._levels
        apart = (n for n in range(2, 13) if len({f"{v:.{n}g}" for v in levels}) == len(levels))
        return next(apart, 13)

    @property
    def group_names(self) -> list[str]:
        """What pictures colour by: the classes, or ranges of a number."""
        if self.label_kind is not NUMBERS:
            return [self.class_name(label) for label in self.classes]
        ends = [significant(level, self._digits) for level in self._levels]
        return [f"{low} to {high}" for low, high in pairwise(ends)]

    def class_numbers(self, labels: Array) -> Array:
        """Each label's position in `group_names`, and -1 for None."""
        if self.label_kind is NUMBERS:
            values = np.array(labels.tolist(), float)
            return np.where(np.isnan(values), -1, np.searchsorted(self._levels[1:-1], values))
        numbers = {None: -1} | {label: number for number, label in enumerate(self.classes)}
        return np.array([numbers[label] for label in labels.tolist()], int)

    def complete_task(
        self, sources: Sequence[str] | None = None, targets: Sequence[str] | None = None
    ) -> tuple[list[str], list[str]]:
        """Fill in a side that is None with the remaining domains, or both with the usual task."""
        if sources is None and targets is None:
            sources, targets = self.usual or usual_task({n: self[n].labelled.mean() for n in self})
        named = {*(sources or ()), *(targets or ())}
        loosely = {key_of(str(name)) for name in named if name not in self.domains}
        rest = [name for name in self if name not in named and key_of(name) not in loosely]
        usable = [name for name in rest if self[name].labelled.any()]
        return list(usable if sources is None else sources), list(
            rest if targets is None else targets
        )

    def task(
        self, sources: Sequence[str], targets: Sequence[str]
    ) -> tuple[list[Domain], list[Domain]]:
        """The named domains, checked to make a task."""
        source, target = (
            list(dict.fromkeys(self[name] for name in _names(names)))
            for names in (sources, targets)
        )
        if not source or not target:
            raise InputError("Choose at least one source and one target.")
        for domain in source:
            if domain in target:
                raise InputError(f"{domain.name} cannot be both a source and a target.")
            if not domain.labelled.any():
                raise InputError(f"{domain.name} has no labels, so it cannot be a source.")
        if len(classes := set().union(*(domain.classes for domain in source))) < 2:
            names = " + ".join(domain.name for domain in source)
            raise InputError(
                f"{names} holds a single {self.label_kind.noun}, {classes.pop()!r}. Sources need "
                f"two or more."
            )
        return source, target

    def pack(self, sources: Sequence[str], targets: Sequence[str]) -> tuple[Matrix, Array, Array]:
        """`X`, `y` and `sample_domain` for `fit`: the sources' labelled rows, then the targets'
        rows with their labels masked as -1 or, if those are numbers, as NaN."""
        data = self.for_task(sources, targets)
        source, target = data.task(sources, targets)
        rows = [d.X if d.labelled.all() else d.X[d.labelled] for d in source] + [
            d.X for d in target
        ]
        known = np.concatenate([d.y[d.labelled] for d in source if d.y is not None])
        sizes = [X.shape[0] for X in rows]
        if known.dtype == object:
            known = np.array(known.tolist())
        y: Array = np.full(
            sum(sizes), -1, {"f": float, "i": int, "u": int}.get(known.dtype.kind, object)
        )
        if data.label_kind is NUMBERS:
            y = np.full(len(y), np.nan)
        y[: len(known)] = known
        ids = domain_ids(len(source), len(target))
        return stacked(rows), y, np.repeat(ids, sizes)

    def short_name(self, label: Any) -> str:
        """The same as `class_name`, but a number is rounded for reading."""
        if self.label_kind is NUMBERS and label is not None:
            text = significant(label, self._digits + 2)
            return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text
        return self.class_name(label)

    def class_name(self, label: Any) -> str:
        if self.label_kind is NUMBERS and label is not None:
            return f"{label:.12g}"
        return "unlabelled" if label is None else self.class_names.get(label, str(label))


def _names(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
