"""Large inputs. Each fit runs in a process of its own, so that its peak memory is its own.

python benchmarks/scale.py [rows] [shapes] [exact] [million] [auto]
"""

import resource
import sys

from common import generated, header, row
from joblib.externals.loky import ProcessPoolExecutor

import dalab
from dalab.core import neighbors

METHODS = ["jda", "td-ddc", "icdav", "auto"]


def fit(method, shape, exact):
    if exact:
        neighbors.EXACT_PAIRS = float("inf")
    result = dalab.solve(dalab.Run(generated(*shape), ["a", "b", "c"], ["t"], method))
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # Linux counts kB
    return result.seconds, result.model.n_iter_, gigabytes, 100 * result.accuracy


def measure(method, shape, exact=False):
    with ProcessPoolExecutor(1) as pool:
        figures = pool.submit(fit, method, shape, exact).result()
    row(method + ", exact neighbours" * exact, *(f"{n:,}" for n in shape), *figures)
    return figures[0]


if __name__ == "__main__":
    parts = sys.argv[1:] or ["rows", "shapes", "exact", "million", "auto"]
    header(
        "Method", "Rows", "Features", "Classes", "Seconds", "Rounds", "Peak (GB)", "Accuracy (%)"
    )
    for method in METHODS if "auto" in parts else METHODS[:-1]:
        if "rows" in parts:
            small, large = (measure(method, (rows, 256, 20)) for rows in (20_000, 200_000))
            row(method, "**ratio**", "", "", large / small, "", "", "")
        if method == "auto":
            continue
        for shape in [(4000, 4096, 20), (20_000, 256, 500)] * ("shapes" in parts):
            measure(method, shape)
        for exact in [False, True] * ("exact" in parts):
            measure(method, (60_000, 256, 20), exact)
    if "million" in parts:
        measure("jda", (1_000_000, 256, 20))
