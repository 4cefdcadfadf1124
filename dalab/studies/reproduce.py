"""The papers' tables, beside what dalab measures."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from dalab.data import Dataset, load
from dalab.data.catalogue import entries
from dalab.data.kinds import CLASSES
from dalab.errors import InputError
from dalab.runs.estimators.registry import METHODS
from dalab.runs.run import Run
from dalab.studies.engine import Options, evaluate
from dalab.studies.published import published_figures
from dalab.studies.seeds import Seeds, over_seeds, repeated, with_deviations
from dalab.studies.trial import Trial, notes_of, rung_columns

IMPLEMENTED = {method.title: id_ for id_, method in METHODS.items()} | {"1NN": "source-only"}
# The paper gives only ranges. With these values, row pairing follows its PIE table task by task.
AS_PRINTED: dict[str, Any] = {
    "pairing": "row",
    "preprocess": "unit",
    "alpha": 0.1,
    "beta": 10,
    "lam": 1,
}

EXPLANATIONS = {
    "icdav": "Each method runs with its preset. The paper gives no final settings for ICDAV, so "
    "ours were chosen as its authors chose theirs, by accuracy on the target's labels, but for the "
    "DeCAF and ImageNet tables, where they are guesses.",
    "td-ddc": "TD-DDC is measured three ways. As printed, it pairs source row i with target row i "
    "and keeps the source that scores best on the target's labels; the files are sorted by class, "
    "so rows of like number often share a class. Shuffled is the same with the target's rows in "
    "random order. dalab's default pairs rows by class and pools the sources, with its preset. "
    "A star marks a method's best single source, also chosen with the target's labels.",
}


def paper_table(paper: str, dataset: str | None = None) -> pd.DataFrame:
    """The paper's main figures, with a `column` that names each one's column."""
    rows = published_figures(paper, dataset)
    if rows.empty:
        known = ", ".join(published_figures(paper).dataset.unique())
        raise InputError(f"That paper has no table for {dataset!r}. Choose from {known}.")
    rows = rows[~rows.variant.str.startswith("without")]
    rows = rows.drop_duplicates(["dataset", "task", "method", "variant"])
    return rows.assign(column=rows.method + rows.variant.map({"": "", "best single source": "*"}))


def at_hand(dataset: str) -> set[str]:
    return {entry.domain for entry in entries(dataset) if entry.path}


def reproduction_trials(paper: str, dataset: str | None = None) -> list[Trial]:
    """A trial for each figure whose method is implemented and whose files are here."""
    trials = []
    for name, figures in paper_table(paper, dataset).groupby("dataset", sort=False):
        here = at_hand(name)
        shuffled: dict[str, Dataset] = {}
        for figure in figures[figures.method.isin(IMPLEMENTED)].itertuples():
            sources = figure.sources.split("+")
            if not {*sources, figure.target} <= here:
                continue
            run = Run(load(name), sources, [figure.target], IMPLEMENTED[figure.method], preset=True)
            tags = {
                "task": figure.task,
                "column": figure.column,
                "variant": "dalab",
                "published": figure.accuracy,
            }
            if figure.method == "TD-DDC":
                if figure.target not in shuffled:
                    shuffled[figure.target] = _shuffle(run.data, figure.target)
                printed = replace(run, params=AS_PRINTED)
                mixed = replace(printed, data=shuffled[figure.target])
                trials.append(Trial(printed, tags | {"variant": "as printed"}, best_source=True))
                trials.append(Trial(mixed, tags | {"variant": "shuffled"}, best_source=True))
                trials.append(Trial(run, tags | {"variant": "dalab's default"}))
            else:
                trials += [Trial(run.on([source], run.targets), tags) for source in sources]
    return trials


def _shuffle(data: Dataset, name: str) -> Dataset:
    domain = data[name].take(np.random.default_rng(0).permutation(len(data[name])))
    return replace(data, domains={**data.domains, name: domain})


def reproduce(
    paper: str, dataset: str | None = None, seeds: Seeds = 1, **options: Unpack[Options]
) -> pd.DataFrame:
    """Measure the figures of "icdav" or "td-ddc" on the benchmarks that are here.

    Where the paper gives the best single source, there is a row for each source.
    """
    trials = reproduction_trials(paper, dataset)
    if not trials:
        name = dataset or paper_table(paper).dataset.iloc[0]
        raise InputError(f"The files are not here. Run: dalab data fetch {name}")
    table = evaluate(repeated(trials, seeds), **options)
    return with_deviations(table.drop(columns=["right", "scaled_rung", *rung_columns(CLASSES)]))


def side_by_side(paper: str, dataset: str, measured: pd.DataFrame | None = None) -> pd.DataFrame:
    """Tasks down and (method, whose figure) across, in percent, with a last row of means."""
    columns = {}
    for column, figures in paper_table(paper, dataset).groupby("column", sort=False):
        columns[column, "published"] = figures.set_index("task").accuracy
        if measured is not None and len(measured):
            ours = over_seeds(measured[(measured.data == dataset) & (measured.column == column)])
            for variant, rows in ours.groupby("variant", sort=False):
                columns[column, variant] = rows.groupby("task", sort=False).accuracy.agg(
                    lambda scores: scores.max(skipna=False)
                )
    tasks = paper_table(paper, dataset).task.unique()
    own_first = sorted(
        columns, key=lambda c: (c[0].lower() != paper, c[0].rstrip("*") not in IMPLEMENTED)
    )
    table = 100 * pd.DataFrame(columns, index=tasks)[own_first]
    table.loc["Mean"] = table.mean(skipna=False)
    return table.rename_axis("task")


def side_by_side_file(paper: str, dataset: str, measured: pd.DataFrame | None) -> pd.DataFrame:
    """The same with plain headings, and with the notes that must travel with its figures."""
    table = side_by_side(paper, dataset, measured)
    table.columns = [": ".join(column) for column in table]
    notes = [] if measured is None else notes_of(measured)
    return table.reset_index().assign(notes=" ".join([*notes, EXPLANATIONS[paper]]))
