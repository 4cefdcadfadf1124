"""A first look at a data set's domains."""

import numpy as np
import pandas as pd

from dalab.data import Dataset


def describe(data: Dataset) -> pd.DataFrame:
    """One row a domain."""
    return pd.DataFrame(
        {
            "domain": domain.name,
            "rows": len(domain),
            "labelled": int(domain.labelled.sum()),
            "classes" if data.classes else "different values": len(domain.classes),
            "missing cells": int(domain.n_missing.sum()),
        }
        for domain in data.domains.values()
    )


def class_proportions(data: Dataset) -> pd.DataFrame:
    """Labelled domains down, and classes across."""
    shares = {
        name: np.bincount(data.class_numbers(d.y[d.labelled]), minlength=len(data.classes))
        / d.labelled.sum()
        for name, d in data.domains.items()
        if d.y is not None
    }
    return pd.DataFrame(shares, index=list(map(data.class_name, data.classes))).T
