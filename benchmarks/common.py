"""What the benchmarks share. Each prints Markdown tables, and compares within its own run."""

import gc
import io
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

import dalab

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))

RELEASE = "f52697b"
TASKS = [
    ("usps-mnist", ["usps"], ["mnist"]),
    ("coil20", ["coil1"], ["coil2"]),
    ("office-caltech-surf", ["caltech", "dslr", "webcam"], ["amazon"]),
    ("pie", ["PIE07", "PIE29"], ["PIE09"]),
]


@contextmanager
def release():
    """A folder that holds the release that timings are held against."""
    archive = io.BytesIO(subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT))
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=archive) as files:
        files.extractall(folder, filter="data")
        yield folder


def timed(work, repeats=3, before=dalab.clear_cache):
    """The median seconds of `work`, and its last result. `before` runs off the clock."""
    seconds = []
    for _ in range(repeats):
        before()
        gc.collect()
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), result


def geometric_mean(ratios):
    return float(np.exp(np.mean(np.log(ratios))))


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print(
        "|",
        " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def generated(rows, features, classes, seed=0):
    """Three sources and a target: classes on a sheet that each domain turns and moves."""
    random = np.random.default_rng(seed)
    centres = random.standard_normal((classes, 24), np.float32) * 0.75
    sheet = random.standard_normal((24, features), np.float32)
    domains = {}
    for name in "abct":
        y = random.integers(classes, size=rows // 4)
        own = sheet + 0.7 * random.standard_normal(sheet.shape, np.float32)
        X = (centres[y] + random.standard_normal((len(y), 24), np.float32)) @ own
        X += 3 * random.standard_normal(X.shape, np.float32) + 2 * own[0]
        domains[name] = dalab.Domain(name, X, y)
    return dalab.Dataset("generated", "Generated", domains)
