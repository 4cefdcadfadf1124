"""Curved class boundaries in a few dimensions, under each kind of shift."""

import numpy as np
from scipy.special import expit

# Each is positive in one class, and `turn` changes the rule.
RULES = {
    "wave": lambda X, turn: X[:, 1] - np.sin(2 * X[:, 0] + turn),
    "ring": lambda X, turn: np.hypot(X[:, 0], X[:, 1]) - 1.15 - turn / 3,
    "parabola": lambda X, turn: X[:, 1] - 0.6 * X[:, 0] ** 2 + 0.5 + turn / 2,
    "saddle": lambda X, turn: (X[:, 0] - turn / 2) * X[:, 1] + 0.3 * X[:, -1],
}
SHIFTS = "none", "shares", "narrow", "aside", "wide", "cut", "offset", "rule", "rule aside"


def curved(rule, shift, features, seed, rows=(600, 400)):
    """X, the true labels and sample_domain. An odd seed makes the labels noisy."""
    random = np.random.default_rng([seed, features, *rule.encode()])

    def labels(X, turn=0):
        return (random.random(len(X)) < expit(RULES[rule](X, turn) * (40, 3)[seed % 2])).astype(int)

    source, pool = (random.normal(size=(n, features)) for n in (rows[0], 10 * rows[1]))
    direction = random.normal(size=features)
    direction /= np.linalg.norm(direction)
    if shift in ("narrow", "rule aside"):
        pool = 0.55 * pool + direction
    elif shift == "aside":
        pool = pool + direction
    elif shift == "wide":
        pool = 1.4 * pool
    elif shift == "cut":
        pool = pool[pool @ direction > 0]
    y = labels(pool, turn="rule" in shift)
    if shift == "shares":
        kept = (y == 0) | (random.random(len(y)) < 0.15)
        pool, y = pool[kept], y[kept]
    elif shift == "offset":
        pool = pool * random.uniform(0.7, 1.4, features) + 2.5 * direction
    X, y = np.r_[source, pool[: rows[1]]], np.r_[labels(source), y[: rows[1]]]
    return X, y, np.repeat([1, -1], rows)
