"""What a user takes home from a result: predictions, adapted features and labels for later rows."""

from collections.abc import Sequence
from os import PathLike, fspath

import numpy as np
import pandas as pd

from dalab.active.temperature import tempered
from dalab.core.arrays import Array
from dalab.data import Domain
from dalab.data.later import Later, Rows, read_later
from dalab.errors import InputError, listed
from dalab.runs.classes import ClassResult
from dalab.runs.new_target import other_units, with_new_targets
from dalab.runs.numbers import NumberResult
from dalab.runs.result import Result, solve_cached
from dalab.runs.run import Run


def _table(domains: Sequence[Domain], columns: dict[str, Array], named: bool) -> pd.DataFrame:
    """`columns` after each row's id and, if `named`, its domain; in the input's row order."""
    title = domains[0].id_title
    head = {
        f"input {title}" if title in (*columns, "domain") else title: np.concatenate(
            [d.row_ids for d in domains]
        )
    }
    if named:
        head["domain"] = np.repeat([domain.name for domain in domains], list(map(len, domains)))
    table = pd.DataFrame(head | columns)
    if domains[0].table is not None and all(d.table is domains[0].table for d in domains):
        rows = np.concatenate([domain.table_rows for domain in domains])
        return table.iloc[np.argsort(rows)].reset_index(drop=True)
    return table


def _class_columns(result: ClassResult, probabilities: Array, labels: Array) -> dict[str, Array]:
    names, rounded = result.run.data.class_names, probabilities.astype(float).round(4)
    prediction = np.array([names.get(each, each) for each in labels.tolist()]) if names else labels
    titles = [f"p({result.run.data.class_name(label)})" for label in result.classes.tolist()]
    return {
        "prediction": prediction,
        "confidence": rounded.max(1),
        **dict(zip(titles, rounded.T, strict=True)),
    }


def _fitted_columns(result: Result) -> dict[str, Array]:
    if isinstance(result, NumberResult):
        return {"prediction": result.predictions} | result.certainty
    assert isinstance(result, ClassResult)
    return _class_columns(result, result.probabilities, result.predictions)


def _later_columns(result: Result, parts: Sequence[Domain]) -> dict[str, Array]:
    pairs = [(part.X, result.run.ids[part.name]) for part in parts]
    if isinstance(result, NumberResult):
        values = np.concatenate([result.predict_later(X, id_) for X, id_ in pairs])
        margins = np.repeat([result.margins[-id_ - 1] for _, id_ in pairs], [*map(len, parts)])
        return {"prediction": values, "low": values - margins, "high": values + margins}
    assert isinstance(result, ClassResult)
    found = np.concatenate([result.uncalibrated_of(X, id_) for X, id_ in pairs])
    calibrated = tempered(found, result.temperature)
    return _class_columns(result, calibrated, result.classes[found.argmax(1)])


def _labelled(
    domains: Sequence[Domain], columns: dict[str, Array], unfamiliar: Array
) -> pd.DataFrame:
    """The classes' probabilities come last."""
    first = {name: column for name, column in columns.items() if not name.startswith("p(")}
    return _table(domains, first | {"unfamiliar": unfamiliar} | columns, len(domains) > 1)


def predictions(result: Result) -> pd.DataFrame:
    """For each target row: a class, the probability that it is right, whether the row resembles no
    source class, and the probability of each class. A number comes with the `low` and `high` ends
    of a 90% interval instead."""
    targets = [result.run.data[name] for name in result.run.targets]
    unfamiliar = np.concatenate([shift.unfamiliar for shift in result.shifts])
    return _labelled(targets, _fitted_columns(result), unfamiliar)


def probabilities(result: Result) -> pd.DataFrame:
    """Calibrated, with a row for each position among the target's rows and a column a class."""
    if not isinstance(result, ClassResult):
        raise InputError("A number has no probabilities. `predictions` gives its intervals.")
    probabilities = result.probabilities.astype(float)
    table = pd.DataFrame(
        probabilities / probabilities.sum(1, keepdims=True), columns=result.classes
    )
    return table.rename_axis("position")


def adapted_features(result: Result) -> pd.DataFrame:
    """Every fitted row, sources too, in the adapted space."""
    run = result.run
    X, _, sample_domain = run.pack()
    sources, targets = run.data.task(run.sources, run.targets)
    domains = [domain.take(domain.labelled) for domain in sources] + targets
    Z = np.asarray(result.model.transform(X, sample_domain))
    return _table(domains, {f"z{j}": column for j, column in enumerate(Z.T, 1)}, True)


def label_later(
    result: Result,
    rows: Rows | Later,
    target: str | None = None,
    *,
    adapt: bool = False,
    check_units: bool = True,
) -> pd.DataFrame:
    """Predictions for a file or a DataFrame of further rows of a target, with no refit.

    A column that seems to be in other units raises `InputError`, unless `check_units` is off. With
    `adapt`, the run is fitted again with the rows as a new target. Such columns, and the counts of
    filled cells and new categories, are in the table's `attrs["notes"]`.
    """
    later = rows if isinstance(rows, Later) else later_rows(result.run, rows, target, adapt)
    if adapt:
        return label_as_new(result.run, later)
    if check_units and later.warnings:
        given = repr(fspath(rows)) if isinstance(rows, str | PathLike) else "rows"
        call = f"dalab.label_later(result, {given}, {f'{target!r}, ' if target else ''}"
        raise InputError(other_units(later, f"{call}adapt=True)", f"{call}check_units=False)"))
    shifts = {shift.target: shift for shift in result.shifts}
    unfamiliar = np.concatenate([shifts[p.name].unfamiliar_among(p.X) for p in later.parts])
    table = _labelled(later.parts, _later_columns(result, later.parts), unfamiliar)
    table.attrs["notes"] = [*later.warnings, *later.notes]
    return table


def label_as_new(run: Run, later: Later) -> pd.DataFrame:
    """Predictions for later rows, from a fit that has them as new targets."""
    result = solve_cached(with_new_targets(run, later))
    new, own = result.run.targets[len(run.targets) :], slice(run.target_size, None)
    unfamiliar = np.concatenate([shift.unfamiliar for shift in result.shifts])
    columns = {name: column[own] for name, column in _fitted_columns(result).items()}
    table = _labelled(later.parts, columns, unfamiliar[own])
    fitted = f"{result.run.algorithm.title} was fitted with {listed(new)} as a new target."
    table.attrs["notes"] = [fitted, *later.notes]
    return table


def later_rows(run: Run, rows: Rows, target: str | None = None, as_new: bool = False) -> Later:
    """The rows, read and checked. That needs no fit."""
    later = read_later(run.data, rows, run.targets, target, as_new)
    if strangers := [part.name for part in later.parts if part.name not in run.targets]:
        raise InputError(f"{listed(strangers)} is not a target. Those are {listed(run.targets)}.")
    return later
