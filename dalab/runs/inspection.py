"""Looking inside a result: single samples, classes, rounds, and what differs from another run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dalab.core.arrays import Array
from dalab.core.distance import separation
from dalab.core.neighbors import nearest
from dalab.data import Domain
from dalab.runs.points import Points
from dalab.runs.result import Result
from dalab.runs.run import Run, show
from dalab.runtime.cache import remember

Row = tuple[Domain, int]


@dataclass(frozen=True)
class Sample:
    row: Row
    predicted: object  # None for a source sample, as are the rest
    certainty: dict[str, float]  # a class's confidence, or the ends of a number's interval
    rounds: list[object]
    before: list[Row]  # the nearest source samples
    after: list[Row]


def samples(result: Result, positions: Array, neighbors: int = 3) -> list[Sample]:
    """The story of the task's rows at those positions."""
    run, model, points = result.run, result.model, Points.at(result.run, positions)
    before, after = (_nearest(result, points, round, neighbors) for round in (0, None))
    domains, found = list(run.data.domains.values()), []
    for i, target_row in enumerate(positions - run.first_row()):
        row = domains[points.domain[i]], int(points.row[i])
        if target_row < 0:
            found.append(Sample(row, None, {}, [], [], []))
            continue
        rounds = [entry.labels[target_row] for entry in model.history_]
        certainty = {name: float(column[target_row]) for name, column in result.certainty.items()}
        predicted = result.predictions[target_row]
        found.append(Sample(row, predicted, certainty, rounds, before[i], after[i]))
    return found


def nearest_sources(result: Result, position: int, count: int) -> list[Row]:
    """The source rows nearest to that target row, in the adapted space."""
    points = Points.at(result.run, np.array([result.run.first_row() + position]))
    return _nearest(result, points, None, count)[0]


def _nearest(result: Result, points: Points, round: int | None, count: int) -> list[list[Row]]:
    run = result.run
    sources = [run.data[name] for name in run.sources]
    rows = [np.flatnonzero(domain.labelled) for domain in sources]
    owner, row = np.repeat(np.arange(len(rows)), list(map(len, rows))), np.concatenate(rows)

    def embedded() -> Array:
        X = run.pack()[0][: len(row)]
        return np.asarray(result.model.transform(X, owner + 1, round=round))

    Z = remember((result.fit.id, "sources", round), embedded)
    found = nearest(Z, points.coordinates(result, round), count)
    return [[(sources[owner[j]], row[j]) for j in near] for near in found]


def least_sure(result: Result, count: int) -> Array:
    """The positions of the target rows that most deserve a look."""
    return result.run.first_row() + np.argsort(-result.doubt, kind="stable")[:count]


def _cells(result: Result, baseline: Result) -> tuple[Array, Array]:
    """Each target row's reference class and predicted class, as numbers. The reference is the
    true label or, if there are none, 1-NN's."""
    reference = baseline.predictions if result.accuracy is None else result.truth.labels
    data = result.run.data
    return data.class_numbers(reference), data.class_numbers(result.predictions)


def confusion(result: Result, baseline: Result, positions: Array | None = None) -> Array:
    """Target rows counted by reference class (down) and predicted class (across): all of them,
    or those at `positions`."""
    reference, predicted = _cells(result, baseline)
    counted = reference >= 0
    if positions is not None:
        counted &= np.isin(result.run.first_row() + np.arange(len(counted)), positions)
    counts = np.zeros((len(result.run.data.classes),) * 2, int)
    np.add.at(counts, (reference[counted], predicted[counted]), 1)
    return counts


def in_cell(result: Result, baseline: Result, row: int, column: int) -> Array:
    """The positions behind a cell of the confusion matrix, or with column -1 behind a whole row."""
    reference, predicted = _cells(result, baseline)
    across = True if column < 0 else predicted == column
    return result.run.first_row() + np.flatnonzero((reference == row) & across)


def per_round(result: Result, points: Points) -> pd.DataFrame:
    """The domain gap, eta and each term of the objective. Round 0 is the scaled input."""
    rows = {}
    for entry in None, *result.model.history_:
        Z = points.coordinates(result, entry.number if entry else 0)
        row: dict[str, float | None] = {
            "domain gap": separation(Z[~points.in_target], Z[points.in_target])
        }
        rows[entry.number if entry else 0] = row | (
            {"η": entry.eta, **entry.terms} if entry else {}
        )
    return pd.DataFrame.from_dict(rows, orient="index", dtype=float).dropna(axis=1, how="all")


def differing_settings(pinned: Run, current: Run) -> pd.DataFrame:
    def described(run: Run) -> dict[str, str]:
        settings = {name: show(value) for name, value in run.settings.items()}
        return {"sources": " + ".join(run.sources), "method": run.algorithm.title} | settings

    old, new = described(pinned), described(current)
    rows = [
        (name, old.get(name, ""), new.get(name, ""))
        for name in old | new
        if old.get(name) != new.get(name)
    ]
    return pd.DataFrame(rows, columns=["setting", "pinned", "now"])


CHANGES = "same", "mended", "broken", "relabelled"


def changes(pinned: Result, current: Result) -> Array:
    """For each target row, the position in CHANGES of what happened to it."""
    return current.truth.changes(pinned.predictions, current.predictions)
