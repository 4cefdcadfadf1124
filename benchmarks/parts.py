"""What each part of AutoDA and of active learning earns: the change in accuracy without it.

python benchmarks/parts.py [--held-out]
"""

import sys
from unittest.mock import patch

import pandas as pd
from common import header, row
from tasks import tasks

import dalab
from dalab.active import correction, learner, similarity
from dalab.autoda import estimator
from dalab.shift import ensemble, explanation, offset

ANSWERS = 20


def without_learner(name, learners=ensemble._learners):
    def rest(*shape):
        return {other: each for other, each in learners(*shape).items() if other != name}

    return ensemble, "_learners", rest


# Each part, and the attribute whose other value switches it off.
AUTODA = {name: without_learner(name) for name in ensemble._learners(1000, 10, 2)} | {
    "scales from correlations": (offset, "refine_scales", lambda moved, *_: moved),
    "winsorising": (offset, "winsorized", lambda X, _: X),
    "the test for other subjects": (explanation, "STRONG_EVIDENCE", float("inf")),
    "a partial offset": (explanation, "MOST_CONFIDENCE", 0),
    "the linear map": (explanation, "MAPPED_FEATURES", 0),
    "the vote": (estimator, "MANY_MEASURED", float("inf")),
}
ACTIVE = {
    "the alternatives": (learner, "MAX_PROBABILITIES", 0),
    "the small variance": (correction, "VARIANCES", dict([*correction.VARIANCES.items()][1:])),
    "the large variance": (correction, "VARIANCES", dict([*correction.VARIANCES.items()][:1])),
    "the constant kernel": (similarity, "CONSTANT", 0),
}


def accuracy(task, answers):
    dalab.clear_cache()
    result = task.solve()
    return (task.answered(result, dalab.ask(result, answers).index) if answers else result).accuracy


changes = []
for task in tasks("--held-out" in sys.argv):
    for parts, answers in (AUTODA, 0), (ACTIVE, ANSWERS):
        whole = accuracy(task, answers)
        for name, switch in parts.items():
            with patch.object(*switch):
                changes.append((name, task.kind, 100 * (accuracy(task, answers) - whole)))

table = pd.DataFrame(changes).pivot_table(2, 0, 1, sort=False)
header("Without", *table)
for name, means in table.iterrows():
    row(name, *means)
