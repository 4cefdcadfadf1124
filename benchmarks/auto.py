"""AutoDA on 100,000 rows of 100 features with no shift, beside the last release.

python benchmarks/auto.py
"""

import os
import subprocess
import sys

from common import ROOT, header, release, row

FIT = """
import sys, time, dalab, numpy as np
from sklearn.datasets import make_classification

classes = int(sys.argv[1])
X, y = make_classification(100_000, 100, n_informative=20, n_classes=classes, random_state=1)
domain, start = np.repeat([1, -1], 50_000), time.perf_counter()
labels = dalab.AutoDA().fit(X, y, sample_domain=domain).transduction_
print(time.perf_counter() - start, 100 * np.mean((labels == y)[domain < 0]))
"""


def fit(code, classes):
    environment = os.environ | {"PYTHONPATH": str(code)}
    printed = subprocess.check_output([sys.executable, "-Pc", FIT, classes], env=environment)
    return [float(word) for word in printed.split()]


header("Classes", "Release (s)", "Accuracy", "Now (s)", "Accuracy", "Ratio")
with release() as folder:
    for classes in "2", "10":
        before, now = fit(folder, classes), fit(ROOT, classes)
        row(classes, *before, *now, before[0] / now[0])
