"""How often later rows are stopped for their units: wrongly, and rightly.

python benchmarks/units.py [TABLE.csv ...]

Half of each table stands for the fitted target, and the later rows come from the other half. Tables
need a column `label`. Without any, four of scikit-learn's are used.
"""

import sys
from collections import defaultdict

import numpy as np
import pandas as pd
from common import header, row
from sklearn import datasets

from dalab.data.tables.units import in_other_units

SIZES, DRAWS = (1, 5, 20, 200), 10
UNITS = {
    "×1000": lambda x: x * 1000,
    "÷1000": lambda x: x / 1000,
    "×10": lambda x: x * 10,
    "÷10": lambda x: x / 10,
    "÷2.54": lambda x: x / 2.54,
    "×1.8 + 32": lambda x: x * 1.8 + 32,
}
MEASURES = {  # mean, standard deviation, and the other unit
    "Height, inches for cm": (170, 10, "÷2.54"),
    "Body temperature, °F for °C": (37, 0.7, "×1.8 + 32"),
    "Air temperature, °F for °C": (10, 9, "×1.8 + 32"),
}
random, stops = np.random.default_rng(0), defaultdict(list)


def tables():
    for path in sys.argv[1:]:
        table = pd.read_csv(path)
        yield table.drop(columns="label").select_dtypes("number").to_numpy(float), table.label
    for name in () if sys.argv[1:] else ("iris", "wine", "breast_cancer", "digits"):
        yield getattr(datasets, f"load_{name}")(return_X_y=True)


def stopped(fitted, later):
    return any(in_other_units(a, b, len(later.T)) for a, b in zip(fitted.T, later.T, strict=True))


def some(rows, size):
    return rows[random.permutation(len(rows))[:size]]


for size in SIZES:
    for X, y in tables():
        for _ in range(DRAWS):
            first, second = np.array_split(random.permutation(len(X)), 2)
            fitted, rest, labels = X[first], X[second], np.asarray(y)[second]
            later = some(rest, size)
            varied = np.flatnonzero([len(np.unique(each)) > 2 for each in fitted.T])
            if not len(varied):
                continue
            j, spoilt = random.choice(varied), later.copy()
            spoilt[: len(later) // 5, j] *= 1000
            for name, rows in {
                "The target's own rows": later,
                "One class only": some(rest[labels == random.choice(np.unique(labels))], size),
                "A fifth of the rows are outliers": spoilt,
                "The rows with a column's largest values": rest[np.argsort(-rest[:, j])[:size]],
            }.items():
                stops[name, size].append(stopped(fitted, rows))
            for name, convert in UNITS.items():
                stops[f"Any column, {name}", size] += [
                    in_other_units(fitted[:, j], convert(later[:, j]), len(later.T))
                    for j in some(varied, 5)
                ]
    for _ in range(10 * DRAWS):
        shape = 300 + size, 4
        for name, X in {
            "Heavy tails": np.c_[
                random.lognormal(0, 2, shape),
                random.pareto(1, shape),
                random.standard_cauchy(shape),
            ],
            "Counts": np.c_[
                random.poisson([0.02, 0.2, 2, 20], shape),
                random.negative_binomial(0.2, [0.5, 0.1, 0.01, 0.001], shape),
            ],
        }.items():
            stops[name, size].append(stopped(X[:300], X[300:]))
        for name, (mean, deviation, unit) in MEASURES.items():
            x = random.normal(mean, deviation, 300 + size)
            stops[name, size].append(in_other_units(x[:300], UNITS[unit](x[300:])))

header("Stopped, % of batches of so many rows", *SIZES)
for name in dict.fromkeys(name for name, _ in stops):
    row(name, *(f"{100 * np.mean(stops[name, size]):.1f}" for size in SIZES))
