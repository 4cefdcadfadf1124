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
from dalab.runs.new_target import other_units, with_new_targets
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


def _labelled(
    result: Result,
    domains: Sequence[Domain],
    labels: Array,
    probabilities: Array,
    unfamiliar: Array,
) -> pd.DataFrame:
    names, rounded = result.run.data.class_names, probabilities.astype(float).round(4)
    prediction = np.array([names.get(each, each) for each in labels.tolist()]) if names else labels
    columns = {"prediction": prediction, "confidence": rounded.max(1), "unfamiliar": unfamiliar}
    for label, column in zip(result.classes.tolist(), rounded.T, strict=True):
        columns[f"p({result.run.data.class_name(label)})"] = column
    return _table(domains, columns, len(domains) > 1)


def predictions(result: Result) -> pd.DataFrame:
    """For each target row: a class, the probability that it is right, whether the row resembles no
    source class, and the probability of each class."""
    targets = [result.run.data[name] for name in result.run.targets]
    unfamiliar = np.concatenate([shift.unfamiliar for shift in result.shifts])
    return _labelled(result, targets, result.predictions, result.probabilities, unfamiliar)


def probabilities(result: Result) -> pd.DataFrame:
    """Calibrated, with a row for each position among the target's rows and a column a class."""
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
    run, shifts = result.run, {shift.target: shift for shift in result.shifts}
    probabilities = np.concatenate(
        [result.uncalibrated_of(p.X, run.ids[p.name]) for p in later.parts]
    )
    unfamiliar = np.concatenate([shifts[p.name].unfamiliar_among(p.X) for p in later.parts])
    labels, calibrated = (
        result.classes[probabilities.argmax(1)],
        tempered(probabilities, result.temperature),
    )
    table = _labelled(result, later.parts, labels, calibrated, unfamiliar)
    table.attrs["notes"] = [*later.warnings, *later.notes]
    return table


def label_as_new(run: Run, later: Later) -> pd.DataFrame:
    """Predictions for later rows, from a fit that has them as new targets."""
    result = solve_cached(with_new_targets(run, later))
    new, own = result.run.targets[len(run.targets) :], slice(run.target_size, None)
    unfamiliar = np.concatenate([shift.unfamiliar for shift in result.shifts])
    table = _labelled(
        result, later.parts, result.predictions[own], result.probabilities[own], unfamiliar[own]
    )
    fitted = f"{result.run.algorithm.title} was fitted with {listed(new)} as a new target."
    table.attrs["notes"] = [fitted, *later.notes]
    return table


def later_rows(run: Run, rows: Rows, target: str | None = None, as_new: bool = False) -> Later:
    """The rows, read and checked. That needs no fit."""
    later = read_later(run.data, rows, run.targets, target, as_new)
    if strangers := [part.name for part in later.parts if part.name not in run.targets]:
        raise InputError(f"{listed(strangers)} is not a target. Those are {listed(run.targets)}.")
    return later
