"""MATLAB files, v5 and v7.3."""

from contextlib import suppress
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from pymatreader import read_mat
from scipy import sparse
from scipy.io import whosmat
from scipy.io.matlab import matfile_version, varmats_from_mat

from dalab.data import limits
from dalab.data.matrices import LARGE, Array
from dalab.data.readers.failures import failures_reported
from dalab.errors import InputError


def read_variables(path: Path) -> dict[str, Array]:
    """The arrays that are in no struct."""
    return read_structs(path, path.name)[0][""]


def read_structs(path: Path, name: str) -> tuple[dict[str, dict[str, Array]], list[str]]:
    """The arrays in each struct, by its name, with those outside any under "". And notes."""
    with failures_reported(name, path):
        cells = hdf5_cells(path, name) if h5py.is_hdf5(path) else sum(map(_cells, _variables(path)))
        limits.check(cells, limits.MAX_CELLS, "cells", name)
        variables = {key: v for key, v in read_mat(path).items() if not key.startswith("__")}
    structs: dict[str, dict[str, Array]] = {"": {}}

    def collect(struct: str, fields: dict[str, Any]) -> None:
        for field, value in fields.items():
            if isinstance(value, dict):
                collect(field, value)
            elif sparse.issparse(value):
                large = prod(value.shape) > LARGE
                structs.setdefault(struct, {})[field] = value if large else value.toarray()
            elif isinstance(value, np.ndarray):
                structs.setdefault(struct, {})[field] = value
            elif isinstance(value, list) and all(map(np.isscalar, value)):  # a cell array of labels
                structs.setdefault(struct, {})[field] = np.array(value)
            elif isinstance(value, list):  # an array of structs, or a cell for each domain
                for number, item in enumerate(value, 1):
                    collect(f"{struct} {number}".strip(), {field: item})

    collect("", variables)
    # SciPy names every MATLAB object "None".
    has_objects = "None" in variables or any(value is None for value in variables.values())
    note = (
        f"{name} holds strings, tables or other objects that only MATLAB can read. To use them, "
        "save them with cellstr or table2array."
    )
    return structs, [note] if has_objects else []


def _variables(path: Path) -> list[BytesIO]:
    """Each variable as a file of its own, so that one of unknown size hides no other's."""
    with path.open("rb") as file:
        if matfile_version(file)[0] == 0:
            return [BytesIO(path.read_bytes())]
        return [variable for _, variable in varmats_from_mat(file)]


def _cells(variable: BytesIO) -> int:
    with suppress(TypeError):  # MATLAB's strings, tables and dates state no shape
        return sum(prod(shape) for _, shape, kind in whosmat(variable) if kind != "sparse")
    return 0


def hdf5_cells(path: Path, name: str) -> int:
    """The size of the file's arrays, from their headers."""
    sizes: list[int] = []

    def count(key: str, link: object) -> None:
        item = file[key] if isinstance(link, h5py.HardLink) else None
        if item is None or getattr(item, "external", None) or getattr(item, "is_virtual", False):
            raise InputError(f"{name} refers to other files, which dalab does not follow.")
        sizes.append(getattr(item, "size", 0) or 0)

    with h5py.File(path) as file:
        file.visititems_links(count)
    return sum(sizes)


def oriented(X: Array, n_rows: int, file: str) -> Array:
    """X with one row for each label."""
    if X.ndim < 2 or n_rows not in (X.shape[0], X.shape[-1]):
        raise InputError(f"{file} has {n_rows} labels, but its features have the shape {X.shape}.")
    return X if X.shape[0] == n_rows else X.T
