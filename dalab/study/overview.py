"""A first look at a data set's domains."""

import numpy as np
import pandas as pd

from dalab.core.arrays import Array
from dalab.core.distance import separation
from dalab.data import Dataset

SAMPLE = 600


def describe(data: Dataset) -> pd.DataFrame:
    """One row a domain. `distance` is from 0, mixed with the others, to 1, wholly apart."""
    random = np.random.default_rng(0)
    samples: list[Array] = [
        d.X[random.permutation(len(d))[:SAMPLE]].astype(np.float32) for d in data.domains.values()
    ]
    deviation = np.concatenate(samples).std(0)
    samples = [X / np.where(deviation > 0, deviation, 1) for X in samples]
    rows = []
    for i, domain in enumerate(data.domains.values()):
        others = random.permutation(np.concatenate(samples[:i] + samples[i + 1 :] or samples))
        rows.append({
            "domain": domain.name,
            "rows": len(domain),
            "labelled": int(domain.labelled.sum()),
            "classes": len(domain.classes),
            "missing cells": int(domain.missing.sum()),
            "distance": separation(samples[i], others),
        })  # fmt: skip
    return pd.DataFrame(rows)


def class_shares(data: Dataset) -> pd.DataFrame:
    """Labelled domains down, and classes across."""
    shares = {
        name: np.bincount(data.class_numbers(d.y[d.labelled]), minlength=len(data.classes))
        / d.labelled.sum()
        for name, d in data.domains.items()
        if d.y is not None
    }
    return pd.DataFrame(shares, index=list(map(data.class_name, data.classes))).T
