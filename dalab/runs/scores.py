"""Scores that need no target labels, for choosing among settings."""

from dataclasses import astuple

import numpy as np
from sklearn.base import clone
from sklearn.metrics import r2_score

from dalab.autoda.consistency import MAX_ROWS, LabelChecker
from dalab.core.arrays import Array, evenly_spaced
from dalab.core.axes import principal_axes
from dalab.data.kinds import NUMBERS
from dalab.methods.base.adapter import Adapter
from dalab.methods.base.problem import Problem, row_hashes
from dalab.regression.base import Regressor
from dalab.runs.run import Run
from dalab.runtime.cache import remember, sharing
from dalab.runtime.parallel import own_threads


def problem_of(run: Run, recipe: str) -> Problem:
    """The run's task as a fit with the default seed sees it."""
    preparer = Regressor() if run.kind is NUMBERS else Adapter()
    with sharing():
        return preparer.prepare(*run.pack(), recipe, 0, run.missing())


def content_order(run: Run) -> Array:
    """The target rows, shuffled by their content. Any first few hold each target in proportion."""
    problem = problem_of(run, "source")
    rank = np.concatenate([np.linspace(0, 1, len(run.data[name])) for name in run.targets])
    return (problem.order[problem.target] - len(problem.y))[np.argsort(rank, kind="stable")]


def twin_numbers(run: Run) -> Array:
    """A number for each target row, which the rows with the same features share."""
    problem = problem_of(run, "source")
    hashes = row_hashes(np.ascontiguousarray(problem.X[problem.target]))
    return hashes[np.argsort(problem.order[problem.target])]


def _prepare(run: Run) -> tuple[LabelChecker, Array, Array]:
    """A checker of the task, the classes, and the order in which it expects the target's rows."""
    problem = problem_of(run, str(run.settings["preprocess"]))
    classes, n = np.array(run.classes), len(problem.y)
    source, target = evenly_spaced(n, MAX_ROWS), n + evenly_spaced(len(problem.X) - n, MAX_ROWS)
    Zs, Zt = np.split(principal_axes(problem.X[np.r_[source, target]], 256).X, [len(source)])
    return (
        LabelChecker.of(Zs - Zs.mean(0), problem.y[source], Zt - Zt.mean(0)),
        classes,
        problem.order[target] - n,
    )


def consistency(run: Run, predictions: Array) -> float:
    """The geometric mean of the three label-free checks, in the input as "balanced" scales it."""
    scaling = {"preprocess": "balanced", **run.data.defaults}
    plain = Run(run.data, run.sources, run.targets, "source-only", scaling)
    with own_threads():
        checker, classes, rows = remember((plain.key, "checker"), lambda: _prepare(plain))
        checks = checker(np.searchsorted(classes, predictions[rows]))
    return float(np.cbrt(np.prod(np.clip(astuple(checks), 0, 1))))


def reverse_score(run: Run, model: Adapter) -> float:
    """Adapt back from the predicted target to the sources, and score on the sources' labels."""
    X, y, domain = run.pack()
    guesses = model.transduction_
    if len(set(guesses[domain < 0])) == 1:
        back = np.full(len(y), guesses[-1])
    else:
        back = clone(model).fit(X, guesses, sample_domain=-domain).transduction_
    if run.kind is NUMBERS:
        return float(r2_score(y[domain > 0], back[domain > 0]))
    return float(np.mean(back[domain > 0] == y[domain > 0]))
