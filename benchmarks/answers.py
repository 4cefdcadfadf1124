"""What answers are worth, and how often the accuracy's range holds.

python benchmarks/answers.py [--held-out]
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from tasks import tasks

import dalab

ANSWERS, DRAWS, WEIGHT = 20, 5, 10


def calibration_error(result):
    """The expected calibration error of the top class, over ten bins."""
    gaps = result.confidence - result.truth.right(result.predictions)
    bins = np.minimum(10 * result.confidence, 9).astype(int)
    return np.abs(np.bincount(bins, gaps)).sum() / len(gaps)


def weighted_rows(result, rows):
    """The simple rival: logistic regression on the sources, with the answers as heavier rows."""
    X, y, domain = result.run.pack()
    X, first = StandardScaler().fit(X[domain > 0]).transform(X), result.run.first_row()
    train, labels = np.r_[:first, first + rows], result.truth.labels
    model = LogisticRegression(max_iter=2000)
    model.fit(X[train], np.r_[y[:first], labels[rows]], np.where(train < first, 1, WEIGHT))
    return np.delete(model.predict(X[first:]) == labels, rows).mean()


def later_gap(task, result):
    """The accuracy of half of the rows when they come later, less theirs inside the fit."""
    before, later = replace(task, target=task.target[::2]).solve(), task.target[1::2]
    labels = dalab.label_later(before, later.drop(columns="label"), check_units=False).prediction
    inside = result.truth.right(result.predictions)[1::2]
    return np.mean(labels.to_numpy() == later.label.to_numpy()) - inside.mean()


def measure(task):
    result, count = task.solve(), min(ANSWERS, len(task.target) // 3)
    right = result.truth.right(result.predictions)
    asked = dalab.ask(result, count).index.to_numpy()
    draws = [np.random.default_rng(seed).choice(len(right), count, False) for seed in range(DRAWS)]
    after = task.answered(result, asked)
    found = {
        "change, chosen": after.accuracy - np.delete(right, asked).mean(),
        "change, random": np.mean(
            [task.answered(result, d).accuracy - np.delete(right, d).mean() for d in draws]
        ),
        "change, weighted rows": np.mean(
            [weighted_rows(result, d) - np.delete(right, d).mean() for d in draws]
        ),
    }
    for name, each in ("no answers", result), ("answers", after):
        low, high = each.estimate
        found |= {
            f"holds, {name}": float(low <= each.accuracy <= high),
            f"width, {name}": high - low,
        }
    return found | {
        "calibration error": calibration_error(result),
        "later rows": later_gap(task, result),
    }


table = pd.DataFrame({"kind": t.kind} | measure(t) for t in tasks("--held-out" in sys.argv))
kinds = table.groupby("kind", sort=False)
summary = kinds.agg({name: "median" if "width" in name else "mean" for name in table.columns[1:]})
print((100 * summary.assign(worst=kinds["change, chosen"].min())).round(1).T.to_string())
