"""MATLAB files, v5 and v7.3."""

from pathlib import Path

import numpy as np
from pymatreader import read_mat
from scipy import sparse

from dalab.data.dataset import Array
from dalab.errors import InputError


def read_variables(path: Path) -> dict[str, Array]:
    try:
        variables = read_mat(path)
    except Exception as error:
        raise InputError(f"{path.name} is damaged, or is not a MATLAB file.") from error
    return {
        name: value.toarray() if sparse.issparse(value) else np.asarray(value)
        for name, value in variables.items()
        if not name.startswith("__")
    }


def oriented(X: Array, n_rows: int, file: str) -> Array:
    """X with one row for each label."""
    if X.ndim != 2 or n_rows not in X.shape:
        raise InputError(f"{file} has {n_rows} labels, but its features have the shape {X.shape}.")
    return X if len(X) == n_rows else X.T
