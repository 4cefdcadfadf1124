"""The rows that pictures show: all of a task's, or a stratified sample."""

from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array, class_rows
from dalab.study.result import Result
from dalab.study.run import Run

MAX_POINTS = 4000


@dataclass(frozen=True)
class Points:
    X: Array
    sample_domain: Array
    domain: Array  # the position of each point's domain in the data set
    row: Array  # its row in that domain
    label: Array  # the position of its class in the data set's classes; -1 where unknown
    target_row: Array  # for target points, the row in the targets' predictions
    total: int

    @classmethod
    def of(cls, run: Run, limit: int = MAX_POINTS) -> "Points":
        data = run.data
        names = [*run.sources, *run.targets]
        ids = [*range(1, len(run.sources) + 1), *range(-1, -len(run.targets) - 1, -1)]
        total = sum(len(data[name]) for name in names)
        random = np.random.default_rng(0)
        parts, offset = [], 0
        for name, id_ in zip(names, ids, strict=True):
            domain = data[name]
            labels = data.class_numbers(
                np.full(len(domain), None) if domain.y is None else domain.y
            )
            # Each class of each domain keeps its share, and at least one row.
            strata = class_rows(labels + 1, len(data.classes) + 1)[id_ > 0 :]
            drawn = [random.permutation(s)[: -(-len(s) * limit // total)] for s in strata]
            rows = np.sort(np.concatenate(drawn))
            constant = (np.full(len(rows), value) for value in (id_, list(data).index(name)))
            parts.append((domain.X[rows], *constant, rows, labels[rows], rows + offset))
            offset += len(domain) * (id_ < 0)
        X, sample_domain, position, row, label, target_row = map(
            np.concatenate, zip(*parts, strict=True)
        )
        return cls(X, sample_domain, position, row, label, target_row[sample_domain < 0], total)

    @property
    def in_target(self) -> Array:
        return self.sample_domain < 0

    def coordinates(self, result: Result, round: int | None = None) -> Array:
        """The points in the space of a round: 0 is the scaled input, and None the last."""
        return result.model.transform(self.X, self.sample_domain, round=round)

    def predicted(self, result: Result, round: int = 0) -> Array:
        """Like `label`, with a round's pseudo-labels (by default the last) on the target."""
        classes = self.label.copy()
        guesses = result.model.history_[round - 1].labels[self.target_row]
        classes[self.in_target] = result.run.data.class_numbers(guesses)
        return classes
