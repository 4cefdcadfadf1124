"""Looking inside a result: single samples, classes, rounds, and what differs from another run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dalab.core.arrays import Array
from dalab.core.distance import separation
from dalab.core.neighbors import nearest
from dalab.data import Domain
from dalab.study.points import Points
from dalab.study.result import Result
from dalab.study.run import Run, show

Row = tuple[Domain, int]


@dataclass(frozen=True)
class Sample:
    row: Row
    predicted: object  # None for a source sample, as are the rest
    confidence: float | None
    rounds: list[object]
    before: list[Row]  # the nearest source samples
    after: list[Row]


def samples(result: Result, points: Points, picked: Array, neighbors: int = 3) -> list[Sample]:
    """The story of some points."""
    run, model = result.run, result.model
    X, _, sample_domain = run.data.pack(run.sources, run.targets)
    sources = [run.data[name] for name in run.sources]
    source_rows = np.concatenate([np.flatnonzero(domain.labelled) for domain in sources])
    own, is_source = (points.X[picked], points.sample_domain[picked]), sample_domain > 0
    before, after = (
        nearest(
            model.transform(X[is_source], sample_domain[is_source], round=r),
            model.transform(*own, round=r),
            neighbors,
        )
        for r in (0, None)
    )
    confidence, domains = model.predict_proba(*own).max(1), list(run.data.domains.values())
    first_target = np.count_nonzero(~points.in_target)
    found = []
    for i, point in enumerate(picked):
        row = domains[points.domain[point]], int(points.row[point])
        if not points.in_target[point]:
            found.append(Sample(row, None, None, [], [], []))
            continue
        rounds = [entry.labels[points.target_row[point - first_target]] for entry in model.history_]
        old, new = (
            [(sources[sample_domain[j] - 1], source_rows[j]) for j in near[i]]
            for near in (before, after)
        )
        found.append(Sample(row, rounds[-1], float(confidence[i]), rounds, old, new))
    return found


def least_sure(result: Result, points: Points, count: int) -> Array:
    """The target points of lowest confidence, lowest first."""
    target = np.flatnonzero(points.in_target)
    confidence = result.model.predict_proba(points.X[target], points.sample_domain[target]).max(1)
    return target[np.argsort(confidence, kind="stable")[:count]]


def reference_labels(result: Result, baseline: Result) -> Array:
    """What predictions are held against: the true labels or, if there are none, source-only's."""
    return baseline.predictions if result.accuracy is None else result.truth.labels


def confusion(result: Result, baseline: Result) -> Array:
    """Target rows counted by reference class (down) and predicted class (across)."""
    data = result.run.data
    reference, predicted = map(
        data.class_numbers, (reference_labels(result, baseline), result.predictions)
    )
    counts = np.zeros((len(data.classes),) * 2, int)
    np.add.at(counts, (reference[reference >= 0], predicted[reference >= 0]), 1)
    return counts


def points_in_cell(
    result: Result, baseline: Result, points: Points, row: int, column: int
) -> Array:
    """The points behind a cell of the confusion matrix, or with column -1 behind a whole row."""
    reference = points.predicted(baseline) if result.accuracy is None else points.label
    across = True if column < 0 else points.predicted(result) == column
    return np.flatnonzero(points.in_target & (reference == row) & across)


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
        return {"sources": " + ".join(run.sources), "method": run.kind.title} | settings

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
    old, new, truth = (
        pinned.predictions.astype(object),
        current.predictions.astype(object),
        current.truth,
    )
    return np.select([old == new, new == truth.labels, old == truth.labels], [0, 1, 2], 3)


def same_targets(first: Run, second: Run) -> bool:
    return [first.data[n].digest for n in first.targets] == [
        second.data[n].digest for n in second.targets
    ]
