"""AnnData's .h5ad: a matrix `X`, the names of its columns in `var`, and annotations in `obs`."""

from dataclasses import replace
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from dalab.data import limits
from dalab.data.matrices import Array
from dalab.data.readers.file import File
from dalab.data.readers.matlab import hdf5_cells
from dalab.data.reading import Reading
from dalab.data.tables.numbers import column_of
from dalab.data.tables.spelling import tidy
from dalab.data.tables.table import Table, keyed
from dalab.errors import InputError


def read_h5ad(file: File, reading: Reading) -> list[Table]:
    limits.check(hdf5_cells(file.path, file.name), limits.MAX_CELLS, "cells", file.name)
    with h5py.File(file.path) as stored:
        if "X" not in stored:
            raise InputError(f"{file.name} has no matrix X.")
        X, obs, var = _matrix(stored["X"], file.name), stored["obs"], stored["var"]
        titles = _values(var[var.attrs["_index"]])
        about = [column_of("id", _values(obs[obs.attrs["_index"]]))]
        about += [column_of(tidy(t), _values(obs[t])) for t in obs.attrs["column-order"]]
    table = Table.of_matrix(file.stem, file.name, X, None)
    features = [replace(c, title=t) for c, t in zip(table.columns.values(), titles, strict=True)]
    columns = keyed([*about, *features])
    annotations = frozenset(list(columns)[: len(about)])
    return [Table(file.stem, file.name, columns, table.lines, annotations=annotations)]


def _matrix(stored: Any, file: str) -> Array:
    if isinstance(stored, h5py.Dataset):
        return stored[()]
    rows, columns = map(int, stored.attrs["shape"])
    limits.check_shape(rows, columns, file, stored["data"].size)
    kind = sparse.csr_array if stored.attrs["encoding-type"] == "csr_matrix" else sparse.csc_array
    matrix = kind(
        tuple(stored[part][()] for part in ("data", "indices", "indptr")), (rows, columns)
    )
    matrix.check_format(full_check=True)
    return matrix


def _values(stored: Any) -> Array:
    """A plain, categorical or nullable column. Missing names are empty."""
    if isinstance(stored, h5py.Dataset):
        return stored.asstr()[()] if h5py.check_string_dtype(stored.dtype) else stored[()]
    if "codes" in stored:
        return np.append(_values(stored["categories"]).astype(str), "")[stored["codes"][()]]
    return np.where(stored["mask"][()], "", _values(stored["values"]).astype(str))
