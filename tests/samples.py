"""Small generated tasks."""

import numpy as np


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
