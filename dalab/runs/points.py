"""The rows that pictures show: all of a task's, or a stratified sample."""

import math
from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array, class_rows
from dalab.data.matrices import stacked
from dalab.runs.result import Result
from dalab.runs.run import Run
from dalab.runtime.cache import remember

MAX_POINTS = 4000


@dataclass(frozen=True)
class Points:
    X: Array
    sample_domain: Array
    position: Array  # among all of the task's rows, as `Dataset.pack` gives them
    domain: Array  # the position of each point's domain in the data set
    row: Array  # its row in that domain
    label: Array  # the position of its class in the data set's `group_names`; -1 where unknown
    target_row: Array  # for target points, the row in the targets' predictions
    total: int

    @classmethod
    def of(cls, run: Run, limit: int = MAX_POINTS) -> Points:
        """About `limit` points. Each class of each domain keeps its share, and at least one row."""
        sample_domain, _, _, label = _index(run)
        random, drawn = np.random.default_rng(0), []
        for id_ in dict.fromkeys(sample_domain.tolist()):
            own = np.flatnonzero(sample_domain == id_)
            for stratum in class_rows(label[own] + 1, len(run.data.group_names) + 1):
                count = math.ceil(len(stratum) * limit / len(label))
                drawn.append(own[random.permutation(stratum)[:count]])
        return cls.at(run, np.sort(np.concatenate(drawn)))

    @classmethod
    def at(cls, run: Run, positions: Array) -> Points:
        sample_domain, domain, row, label = (column[positions] for column in _index(run))
        domains, first = list(run.data.domains.values()), run.first_row()
        parts = [domains[d].X[row[domain == d]] for d in np.unique(domain)]
        X = stacked(parts)[np.argsort(np.argsort(domain, kind="stable"))]
        target_row = positions[sample_domain < 0] - first
        total = first + sum(len(run.data[name]) for name in run.targets)
        return cls(X, sample_domain, positions, domain, row, label, target_row, total)

    def __len__(self) -> int:
        return len(self.position)

    @property
    def in_target(self) -> Array:
        return self.sample_domain < 0

    def coordinates(self, result: Result, round: int | None = None) -> Array:
        """The points in the space of a round: 0 is the scaled input, and None the last."""
        return np.asarray(result.model.transform(self.X, self.sample_domain, round=round))

    def predicted(self, result: Result, round: int = 0) -> Array:
        """Like `label`, with the predictions on the target, or with a round's pseudo-labels."""
        classes = self.label.copy()
        labels = result.model.history_[round - 1].labels if round else result.predictions
        guesses = labels[self.target_row]
        classes[self.in_target] = result.run.data.class_numbers(guesses)
        return classes


def points_of(run: Run, limit: int = MAX_POINTS) -> Points:
    """The same as `Points.of`, from memory."""
    domains = tuple(domain.digest for domain in run.data.domains.values())
    return remember((domains, run.task_key, limit), lambda: Points.of(run, limit))


def _index(run: Run) -> tuple[Array, ...]:
    """`sample_domain`, `domain`, `row` and `label` for each of the task's rows."""
    data, parts = run.data, []
    for name, id_ in run.ids.items():
        domain = data[name]
        rows = np.flatnonzero(domain.labelled) if id_ > 0 else np.arange(len(domain))
        labels = np.full(len(rows), -1) if domain.y is None else data.class_numbers(domain.y[rows])
        number = list(data).index(name)
        parts.append((np.full(len(rows), id_), np.full(len(rows), number), rows, labels))
    return tuple(map(np.concatenate, zip(*parts, strict=True)))
