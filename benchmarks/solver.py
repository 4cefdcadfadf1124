"""First fits against the dense yardstick and SKADA, refits, and sweeps.

DALAB_DATA=... python benchmarks/solver.py PATH/TO/textbook.py [yardstick] [peers] [reuse] [auto]
"""

import os
import runpy
import sys
import tempfile
from functools import partial

import numpy as np
from common import TASKS, geometric_mean, header, row, timed
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

import dalab

# The yardstick's own defaults.
SAME = {
    "jda": dalab.JDA(preprocess="unit", lam=0.1),
    "tdddc": dalab.TDDDC(preprocess="unit", alpha=0.1, beta=10, lam=1),
    "icdav": dalab.ICDAV(preprocess="unit", lam=0.1, gamma=1, zeta=0.01, n_neighbors=2),
}


def fit(model, data, sources, targets):
    X, y, domain = data.pack(sources, targets)
    return clone(model).fit(X, y, sample_domain=domain).transduction_[domain < 0]


def yardstick():
    textbook = runpy.run_path(sys.argv[1])
    header("Method", "Task", "Yardstick (s)", "dalab (s)", "Ratio", "Yardstick (%)", "dalab (%)")
    for name, model in SAME.items():
        rows = []
        for dataset, sources, (target,) in TASKS:
            data = dalab.load(dataset)
            pairs = [(data[s].X.astype(float), data[s].y - 1) for s in sources]
            slow, theirs = timed(partial(textbook[name], pairs, data[target].X.astype(float)), 1)
            fast, ours = timed(partial(fit, model, data, sources, [target]), 5)
            rows.append(
                [slow / fast, *(100 * np.mean(p == data[target].y) for p in (theirs + 1, ours))]
            )
            row(model.title, dataset, slow, fast, *rows[-1])
        ratios, theirs, ours = zip(*rows, strict=True)
        row(model.title, "**mean**", "", "", geometric_mean(ratios), np.mean(theirs), np.mean(ours))


def peers():
    import skada

    def fit_peer(adapter, data, sources, targets):
        X, y, domain = data.pack(sources, targets)
        domain = np.sign(domain)
        Z = clone(adapter).fit_transform(normalize(X), sample_domain=domain)
        return KNeighborsClassifier(1).fit(Z[domain > 0], y[domain > 0]).predict(Z[domain < 0])

    header("Method", "Task", "SKADA (s)", "dalab (s)", "Ratio", "SKADA (%)", "dalab (%)")
    for model, adapter, tasks in [
        (dalab.TCA(), skada.TransferComponentAnalysisAdapter("linear", 100, mu=0.1), TASKS),
        (dalab.CORAL(), skada.CORALAdapter(), TASKS[1:]),
        (dalab.SA(), skada.SubspaceAlignmentAdapter(80), TASKS[1:]),
    ]:
        ratios = []
        for dataset, *task in tasks:
            data = dalab.load(dataset)
            slow, theirs = timed(partial(fit_peer, adapter, data, *task), 1)
            fast, ours = timed(partial(fit, model.set_params(preprocess="unit"), data, *task))
            ratios.append(slow / fast)
            scores = (100 * np.mean(labels == data[task[1][0]].y) for labels in (theirs, ours))
            row(model.title, dataset, slow, fast, ratios[-1], *scores)
        row(model.title, "**mean**", "", "", geometric_mean(ratios), "", "")


def refit(run, slider):
    """The seconds of a fit that follows one with the slider elsewhere, and its result."""

    def elsewhere():
        dalab.clear_cache()
        dalab.solve(run.set(**{slider: 2 * run.settings[slider]}))

    return timed(partial(dalab.solve, run), before=elsewhere)


def reuse():
    lambdas = {"lam": [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10]}
    header("Method", "Task", "First fit (s)", "Over a refit: λ", "k, α or γ", "Sweep of 10 over it")
    for model, other in zip(SAME.values(), ["n_components", "alpha", "gamma"], strict=True):
        rows = []
        for dataset, *task in TASKS:
            run = dalab.Run(dalab.load(dataset), *task, model.id, model.get_params())
            first, fresh = timed(partial(dalab.solve, run))
            refits = [refit(run, slider) for slider in ("lam", other)]
            assert all((fresh.predictions == again.predictions).all() for _, again in refits)
            with tempfile.TemporaryDirectory() as os.environ["DALAB_CACHE"]:
                sweep, _ = timed(partial(dalab.sweep, run, lambdas), 1)
            rows.append([*(first / seconds for seconds, _ in refits), sweep / first])
            row(model.title, dataset, first, *rows[-1])
        row(model.title, "**mean**", "", *map(geometric_mean, zip(*rows, strict=True)))


def auto():
    header("Task", "ICDAV (s)", "AutoDA (s)", "Ratio")
    for dataset, *task in TASKS:
        icdav, auto = (
            timed(partial(fit, m(), dalab.load(dataset), *task))[0]
            for m in (dalab.ICDAV, dalab.AutoDA)
        )
        row(dataset, icdav, auto, auto / icdav)


for part in yardstick, peers, reuse, auto:
    if part.__name__ in sys.argv or len(sys.argv) == 2:
        part()
