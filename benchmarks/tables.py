"""Accuracy on ordinary tables under each kind of shift, against plain scikit-learn.

python benchmarks/tables.py [--held-out]
"""

import sys

import pandas as pd
from common import header, row
from tasks import tasks

import dalab

OTHERS = "source-only", "td-ddc", "icdav"

found = []
for task in tasks("--held-out" in sys.argv):
    result = task.solve()
    scores = {"plain": task.plain().mean(), "auto": result.accuracy}
    scores |= {method: dalab.solve(result.run.using(method)).accuracy for method in OTHERS}
    named = dalab.diagnose(result.run).kind == task.kind
    found.append({"kind": task.kind, "named": named, **scores})

header("Shift", "Tasks", "Plain", "AutoDA, over plain", "Lose over 5", "Named rightly", *OTHERS)
for kind, each in pd.DataFrame(found).groupby("kind", sort=False):
    gains = 100 * (each.auto - each.plain)
    named = "" if kind == "natural" else int(each.named.sum())
    others = (100 * each[method].mean() for method in OTHERS)
    row(kind, len(each), 100 * each.plain.mean(), gains.mean(), sum(gains < -5), named, *others)
