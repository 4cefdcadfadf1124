"""A task: some domains of a data set as the sources, and others as the targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from dalab.core.arrays import Array
from dalab.data import Dataset, Domain
from dalab.data.dataset import domain_ids
from dalab.data.kinds import LabelKind
from dalab.data.matrices import Matrix, stacked


def _quoted(domain: str) -> str:
    """A name such as A + B must not read as two."""
    return f"“{domain}”" if {"+", "→"} & {*domain.split()} else domain


@dataclass(frozen=True, eq=False)
class Task:
    data: Dataset
    sources: Sequence[str]
    targets: Sequence[str]

    def __post_init__(self) -> None:
        object.__setattr__(self, "data", self.data.for_task(self.sources, self.targets))
        sources, targets = self.data.task(self.sources, self.targets)
        object.__setattr__(self, "sources", tuple(domain.name for domain in sources))
        object.__setattr__(self, "targets", tuple(domain.name for domain in targets))

    @property
    def kind(self) -> LabelKind:
        return self.data.label_kind

    @property
    def task(self) -> str:
        """Its name."""
        return " → ".join(" + ".join(map(_quoted, side)) for side in (self.sources, self.targets))

    @property
    def task_key(self) -> tuple[tuple[str, ...], ...]:
        """The content of both sides, and the kind of label."""
        sides = self.sources, self.targets
        return *(tuple(self.data[name].digest for name in side) for side in sides), (
            self.kind.name,
        )

    @property
    def ids(self) -> dict[str, int]:
        """Each domain's `sample_domain`."""
        ids = domain_ids(len(self.sources), len(self.targets))
        return dict(zip([*self.sources, *self.targets], ids, strict=True))

    def name_of(self, id_: int) -> str:
        return next(name for name, own in self.ids.items() if own == id_)

    @property
    def classes(self) -> list[Any]:
        """Those of the sources, in order."""
        return sorted(self.data.classes_in(self.sources))

    def pack(self) -> tuple[Array, Array, Array]:
        """`X`, `y` and `sample_domain`: the sources' labelled rows, then all of the targets'."""
        return self.data.pack(self.sources, self.targets)

    def missing(self) -> Matrix | None:
        """A sparse mask of the imputed cells among the packed ones, if there are any."""
        domains = [self.data[name] for name in (*self.sources, *self.targets)]
        if all(domain.missing is None for domain in domains):
            return None
        masks = [
            sparse.csr_array(d.X.shape, dtype=bool) if d.missing is None else d.missing
            for d in domains
        ]
        for i in range(len(self.sources)):
            masks[i] = masks[i][np.flatnonzero(domains[i].labelled)]
        return stacked(masks)

    @property
    def target_size(self) -> int:
        return sum(len(self.data[name]) for name in self.targets)

    def target_rows(self) -> tuple[Array, Array]:
        """`X` and `sample_domain` of the targets alone."""
        X = [self.data[name].X for name in self.targets]
        ids = np.repeat([self.ids[name] for name in self.targets], [each.shape[0] for each in X])
        return stacked(X) if X[1:] else X[0], ids

    def target_span(self, target: str) -> range:
        """That target's positions among the target rows."""
        start = sum(len(self.data[name]) for name in self.targets[: self.targets.index(target)])
        return range(start, start + len(self.data[target]))

    def target_row(self, position: int) -> tuple[Domain, int]:
        """The domain, and the row in it, at that position among the target rows."""
        for name in self.targets:
            if position < len(self.data[name]):
                break
            position -= len(self.data[name])
        return self.data[name], position

    def position_of(self, domain: str, row: int) -> int | None:
        """The inverse of `target_row`, and None if the domain is no target."""
        return self.target_span(domain)[row] if domain in self.targets else None

    def first_row(self, target: str | None = None) -> int:
        """Where that target's rows start among the packed ones; by default, the first's."""
        before = self.targets[: self.targets.index(target)] if target else ()
        labelled = sum(int(self.data[name].labelled.sum()) for name in self.sources)
        return labelled + sum(len(self.data[name]) for name in before)
