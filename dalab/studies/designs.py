"""Sweeps, ablations and comparisons. Each takes a run or several, and gives one tidy table.

With several `seeds`, each run is repeated. The table then has a `seed` column, and beside each
score its `_mean` and `_std` over the seeds.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Unpack

import pandas as pd

from dalab.data.kinds import CONSISTENCY, SCORES, kind_of, main_score
from dalab.errors import InputError
from dalab.methods.params import Value
from dalab.runs.estimators.method import Method, MethodLike
from dalab.runs.ladder import is_rung
from dalab.runs.run import Run, show
from dalab.studies.engine import Options, evaluate
from dalab.studies.published import published_figures, published_tasks
from dalab.studies.rungs import best_rung, common_name
from dalab.studies.seeds import (
    Seeds,
    check_size,
    deviation_of_mean,
    over_seeds,
    repeated,
    with_deviations,
)
from dalab.studies.summary import ALL_SOURCES, with_intervals
from dalab.studies.trial import COLUMNS, Trial

FULL = "full method"
USUAL = ("source-only", "jda", "td-ddc", "icdav", "auto")
Runs = Run | Sequence[Run]
Grid = Mapping[str, Sequence[Value]]


def _each(runs: Runs) -> Sequence[Run]:
    return [runs] if isinstance(runs, Run) else runs


def all_tasks(run: Run) -> list[Run]:
    """The run on each task of its data set: a paper's tasks, or else each domain as the target
    of all the others."""
    data = run.data
    paper = "td-ddc" if run.method == "td-ddc" else "icdav"
    printed = published_tasks(paper, data.id) or published_tasks(None, data.id)
    tasks = [task for task in printed if {*task[0], *task[1]} <= {*data}]
    others = [data.complete_task(None, [name]) for name in data]
    alike = [t for t in tasks or others if t[0] and data.for_task(*t).label_kind is run.kind]
    return [run.on(*task) for task in alike]


def task_option(run: Run) -> str:
    """The run's task as `--task` takes it."""
    return f"{'+'.join(run.sources)}:{'+'.join(run.targets)}"


def sweep_trials(runs: Runs, vary: Grid, reverse: bool = False, seeds: Seeds = 1) -> list[Trial]:
    if not vary or not all(len(values) for values in vary.values()):
        raise InputError("A sweep needs a parameter and its values, such as lam=0.1,1,10.")
    if taken := [name for name in vary if name in (*COLUMNS, *SCORES)]:
        _each(runs)[0].parameter(taken[0])
        raise InputError(f"A sweep's table has its own column {taken[0]!r}. Rename that parameter.")
    check_size(len(_each(runs)) * prod(map(len, vary.values())))
    trials = []
    for run in _each(runs):
        for values in product(*vary.values()):
            moved = run.set(**dict(zip(vary, values, strict=True)))
            tags = {name: moved.settings[name] for name in vary}
            trials.append(Trial(moved, tags, reverse, ladder=True))
    return repeated(trials, seeds)


def sweep(
    runs: Runs, vary: Grid, reverse: bool = False, seeds: Seeds = 1, **options: Unpack[Options]
) -> pd.DataFrame:
    """Try every combination of the values in `vary`. `reverse` adds reverse validation."""
    table = evaluate(sweep_trials(runs, vary, reverse, seeds), **options)
    return with_deviations(table.drop(columns="right"))


def varied(table: pd.DataFrame) -> Grid:
    """A sweep's grid, from its table: the parameters' columns follow `settings`."""
    between = table.loc[:, "settings" : kind_of(table).score.name].columns[1:-1]
    return {
        name: table[name].unique().tolist() for name in between if name not in ("trial", "seed")
    }


def best_rows(table: pd.DataFrame, score: str = "consistency") -> pd.DataFrame:
    """Each task's row of highest score, as a mean over the seeds."""
    scored = over_seeds(table).dropna(subset=score)
    return scored.loc[scored.groupby("task", sort=False)[score].idxmax()]


def tune(
    run: Run, vary: Grid, reverse: bool = False, seeds: Seeds = 1, **options: Unpack[Options]
) -> Run:
    """The sweep's best run by consistency, or by reverse validation. No target label is used."""
    trials = sweep_trials(run, vary, reverse, seeds)
    table = evaluate(trials, **options)
    best = best_rows(table, run.kind.reverse.name if reverse else "consistency")
    if best.empty:
        raise InputError(f"Every run failed: {table.error.iloc[0]}")
    return run.set(**{name: trials[best.index[0]].tags[name] for name in vary})


def part_trials(run: Run) -> list[Trial]:
    """The run without each of its method's components."""
    trials = []
    for part, off in run.algorithm.ablations.items():
        values = {name: run.parameter(name).added(run.settings[name], v) for name, v in off.items()}
        trials.append(Trial(run.set(**values), {"variant": f"without {part}"}))
    return trials


def _source_trials(run: Run, leave_out: bool) -> list[Trial]:
    """The run with all its sources, each alone, and each left out."""
    subsets = {ALL_SOURCES: run.sources}
    if len(run.sources) > 1:
        subsets |= {f"only {name}": [name] for name in run.sources}
    if leave_out and len(run.sources) > 2:  # of two, leaving one out is the other alone
        subsets |= {
            f"without {name}": [s for s in run.sources if s != name] for name in run.sources
        }
    return [
        Trial(
            run.on(sources, run.targets),
            {"task": run.task, "variant": variant},
            ladder=variant == ALL_SOURCES,
        )
        for variant, sources in subsets.items()
    ]


def ablate(
    runs: Runs, by: str = "parts", seeds: Seeds = 1, **options: Unpack[Options]
) -> pd.DataFrame:
    """Drop the method's components (by="parts") or its sources (by="sources") in turn.

    `change` and `consistency_change` are against the task's full run.
    """
    if by not in ("parts", "sources"):
        raise InputError(f"An ablation is by parts or by sources, not by {by!r}.")
    trials = []
    for run in _each(runs):
        whole = Trial(run, {"variant": FULL}, ladder=True)
        trials += [whole, *part_trials(run)] if by == "parts" else _source_trials(run, True)
    trials = repeated(trials, seeds)
    table = evaluate(trials, **options).drop(columns="right")
    same = table.columns.intersection(["data", "task", "method", "seed"]).tolist()
    both = [kind_of(table).score.name, "consistency"]
    full = table.groupby(same)[both]
    changes = table[both] - full.transform(lambda scores: scores.iloc[0])
    published = [_published_change(trial) if by == "parts" else None for trial in trials]
    table = table.assign(
        change=changes[both[0]],
        consistency_change=changes.consistency,
        published_change=pd.Series(published, dtype=float),
    )
    return with_deviations(table)


def mean_changes(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """An ablation's mean `change` for each variant, and the score that changes.

    With it come the full run's score on the same tasks as `full`, the number of `tasks`, the
    `deviation` between seeds and, if all those tasks have one, the `published` change. An ablation
    of parts ends with the best rung.
    """
    score = main_score(table).name
    column = "consistency_change" if score == CONSISTENCY.name else "change"
    rows, whole = table[~table.variant.isin([FULL, ALL_SOURCES])], table[table.variant == FULL]
    if rung := best_rung(whole, score):
        below = whole[f"{rung.prefix}_{score}"]
        changes = {"variant": rung.name, score: below, column: below - whole[score]}
        rows = pd.concat([rows, whole.assign(**changes)])
    rows = rows.dropna(subset=column)
    variants = rows.groupby("variant", sort=False)
    means = {
        "change": variants[column].mean(),
        "full": variants[score].mean() - variants[column].mean(),
        "published": variants.published_change.agg(lambda changes: changes.mean(skipna=False)),
        "tasks": variants.task.nunique(),
        "deviation": deviation_of_mean(rows, "variant", column),
    }
    return pd.DataFrame(means), score


def _published_change(trial: Trial) -> float | None:
    run, variant = trial.run, trial.tags["variant"]
    rows = published_figures("icdav", run.data.id)
    rows = rows[(rows.table == 2) & (rows.task == run.task) & (rows.method == run.algorithm.title)]
    figures = dict(zip(rows.variant, rows.accuracy, strict=True))
    if not figures or variant == FULL or not run.algorithm.built_in:
        return None
    (name,) = run.algorithm.ablations[variant.removeprefix("without ")]
    return figures[f"without {'lambda' if name == 'lam' else name}"] - figures[""]


def _differences(run: Run, methods: Sequence[Run]) -> list[str]:
    """As name=value, what tells a run's method from the others of its class."""

    def values(each: Run) -> dict[str, str]:
        own, algorithm = {n: show(v) for n, v in each.params.items()}, each.algorithm
        return own if algorithm.built_in else algorithm.given_values() | own

    others = [values(each) for each in methods if each.method == run.method and each != run]
    if not others:
        return []
    return [
        f"{name}={value}"
        for name, value in values(run).items()
        if any(
            other.get(name, None if run.algorithm.built_in else value) != value for other in others
        )
    ]


def compare(
    runs: Runs,
    methods: Sequence[MethodLike],
    single_sources: bool = False,
    seeds: Seeds = 1,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """Each method on each task, with its gain over the best rung of the ladder, its difference from
    the first method, and 95% intervals.

    A method is an id, or any dalab, SKADA or scikit-learn estimator or its class. One other than
    the run's own takes its defaults, or its preset if the run has one. `single_sources` adds a row
    for each source alone. Methods of one class are titled with the parameters that differ.
    """
    if isinstance(methods, str) or not methods:
        raise InputError("Choose at least one method, in a list.")
    # Made once for all tasks. Ids and dalab's own estimators are left for each run to read.
    made = [
        m if isinstance(m, str) or (algorithm := Method.of(m)).built_in else algorithm
        for m in methods
    ]
    trials, is_a_rung = [], False
    titles: dict[str, str] = {}  # by id, the same on every task
    for run in _each(runs):
        times: Counter[str] = Counter()
        distinct = list(dict.fromkeys(run.using(each) for each in made))
        for method in distinct:
            times[method.method] += 1
            number = f" {times[method.method]}" if times[method.method] > 1 else ""
            # A rung learns nothing from answers.
            taught = ", with answers" * (method.learns and method.method == "source-only")
            id_, title = method.method + number, method.algorithm.title
            if differences := _differences(method, distinct):
                title += f" ({', '.join(differences)})"
            titles.setdefault(id_, title + number * (title in titles.values()))
            own = [f"{name}={show(value)}" for name, value in method.params.items()]
            settings = " ".join(dict.fromkeys([*own, *differences]))
            names = {"method": id_, "title": titles[id_] + taught, "settings": settings}
            is_a_rung |= is_rung(method) and not number
            whole, *alone = _source_trials(method, False)
            for trial in [whole, *alone] if single_sources else [whole]:
                trials.append(replace(trial, tags={**trial.tags, **names}))
    table = evaluate(repeated(trials, seeds), **options)
    if is_a_rung:
        rung = table.method == "source-only"
        table.loc[rung, "title"] = common_name(table.scaled_rung[rung], kind_of(table))
    return with_deviations(with_intervals(table))
