"""Small generated tasks."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris, make_moons

OWN_METHOD = """
from dalab.core.terms import balanced_mmd
from dalab.methods.projection import Projector

KEPT = 30


class Stretched(Projector):
    extra: float = 1.0

    def _steps(self, problem):
        axes = problem.axes(int(KEPT * self.extra))
        gaps = balanced_mmd(problem.source_means(axes.X), problem.target_means(axes.X, None))
        yield self._round(problem, axes, gaps)[0]
"""


def shifted(sizes=(50, 40, 45), features=12, classes=3, seed=0, noise=1.0):
    """X, true labels and sample_domain. The last domain is the target."""
    random = np.random.default_rng(seed)
    centres = random.normal(size=(classes, features))
    scales = np.geomspace(1.5, 0.5, features)
    y = np.concatenate([random.permutation(np.arange(size) % classes) for size in sizes])
    part = np.repeat(np.arange(len(sizes)), sizes)
    shifts = 0.6 * random.normal(size=(len(sizes), features))
    X = (centres[y] + shifts[part] + noise * random.normal(size=(len(y), features))) * scales
    return X, y, np.where(part == part.max(), -1, part + 1)


def table(shape, kind):
    """X, true labels and sample_domain under a simple shift, and the target before any offset."""
    random, y = np.random.default_rng(0), np.arange(600) % 3
    if shape == "blobs":
        X = 5 * np.eye(5)[y] + random.normal(size=(600, 5))
    elif shape == "graded":  # low, middle and high, along one direction
        X = (20 + 5 * y + random.normal(size=600))[:, None] + 0.5 * random.normal(size=(600, 4))
    elif shape == "moons":
        X, y = make_moons(600, noise=0.15, random_state=0)
    else:
        X, y = load_iris(return_X_y=True)
    order = np.r_[0 : len(y) : 2, 1 : len(y) : 2] if shape == "iris" else np.arange(len(y))
    X, y, domain = X[order], y[order], np.repeat([1, -1], len(y) // 2)
    if kind == "shares":
        kept = (domain > 0) | (y == 0) | (random.random(len(y)) < 0.12)
        X, y, domain = X[kept], y[kept], domain[kept]
    unmoved = X[domain < 0]
    if kind == "offset":
        X[domain < 0] = 1.3 * unmoved + 2 * X.std(0) * (-1) ** np.arange(X.shape[1])
    return X, y, domain, unmoved


def clinic(seed=0, rows=40):
    """Three sites' tables in mixed units, with ids and a categorical column."""
    X, y, domain = shifted((rows,) * 3, features=4, seed=seed, noise=0.5)
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "patient id": [f"{n:05}" for n in random.permutation(9000)[: len(y)]],
            "income": (30_000 + 5000 * X[:, 0]).round(2),
            "dose": (X[:, 1] / 100).round(6),
            "score": X[:, 2].round(3),
            "age": (50 + 5 * X[:, 3]).round().astype(int),
            "ward": random.choice(["east", "north wing", "west"], len(y)),
            "label": np.array(["cat", "dog", "éel"])[y],
        }
    )
    sites = {"leeds": 1, "oslo": 2, "zürich": -1}
    return {name: table[domain == id_].reset_index(drop=True) for name, id_ in sites.items()}


def write_tables(folder, tables, **options):
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", **{"index": False} | options)
    return folder


def plate(seed=0, ids=True, rows=80):
    """Well-separated classes, with the same ids whatever the seed, a category and a date."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(rows) % 3)
    X = (random.normal(size=(rows, 4)) + 9 * np.eye(4)[y]).round(3)
    table = pd.DataFrame(X).add_prefix("f")
    table["size"] = random.choice(["small", "large"], rows)
    table["date"] = [f"2026-03-{day:02}" for day in 1 + np.arange(rows) % 28]
    if ids:
        table.insert(0, "id", np.arange(1, rows + 1))
    return table.assign(label=np.array(["oak", "ash", "elm"])[y])
