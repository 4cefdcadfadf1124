"""AutoDA's regressor against plain scikit-learn, with its intervals and its range for the RMSE.

python benchmarks/numeric.py PATH/TO/regression.py [yardstick | design | held-out] [METHOD]
"""

import importlib
import sys
import tempfile
from pathlib import Path

import number_tables
import numpy as np
import pandas as pd

import dalab

sys.path.append(str(Path(sys.argv[1]).parent))
yardstick = vars(importlib.import_module(Path(sys.argv[1]).stem))
which, method = [*sys.argv[2:], "yardstick"][0], "".join(sys.argv[3:])
error = yardstick["error"]


def figures(result, truth, theirs, suffix):
    rest = np.setdiff1d(np.arange(len(truth)), list(result.run.answers))
    table, (low, high) = dalab.predictions(result).iloc[rest], result.estimate
    rmse = error(table.prediction, truth[rest])
    return {
        f"error{suffix}": rmse / error(theirs[rest], truth[rest]),
        f"covered{suffix}": np.mean((table.low <= truth[rest]) & (truth[rest] <= table.high)),
        f"holds{suffix}": float(low <= rmse <= high),
        f"width{suffix}": high / low,
    }


with tempfile.TemporaryDirectory() as folder:
    if which != "yardstick":
        number_tables.write(folder, which == "held-out")
    rows = {}
    for name, kind, source, target, given in yardstick["tasks"](
        *([] if which == "yardstick" else [folder])
    ):
        truth, theirs = target.label.to_numpy(float), yardstick["plain"](source, given)
        result = yardstick["solved"](source, target, method)
        taught = dalab.solve(
            result.run.with_answers({row: truth[row] for row in dalab.ask(result, 10).index})
        )
        rows[kind, name] = (
            {"found": result.shifts[0].kind}
            | figures(result, truth, theirs, "")
            | figures(taught, truth, theirs, " at 10")
        )

table = pd.DataFrame.from_dict(rows, orient="index").sort_index()
kinds = table.drop(columns="found").groupby(level=0)
summary = kinds.mean()
for column in summary.filter(regex="error|width"):
    summary[column] = np.exp(np.log(table[column]).groupby(level=0).mean())
summary["over 1.2"] = table.error.gt(1.2).groupby(level=0).sum()
print(table.round(2).to_string(), summary.round(3).to_string(), sep="\n\n")
