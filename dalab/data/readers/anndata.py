"""AnnData's .h5ad: a matrix `X`, the names of its columns in `var`, and annotations in `obs`.

The anndata package is not used, because its releases for Python 3.11 rule out pandas 3.
"""

from collections.abc import Iterator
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
            raise InputError(f"{file.name} has no matrix X. Save the layer to be used as X.")
        X = _matrix(stored["X"], file.name)
        titles = next(_annotations(stored, "var"))[1].astype(str).tolist()
        (_, ids), *others = _annotations(stored, "obs")
    about = [column_of("id", ids), *(column_of(tidy(title), cells) for title, cells in others)]
    table = Table.of_matrix(file.stem, file.name, X, None)
    features = [replace(c, title=t) for c, t in zip(table.columns.values(), titles, strict=True)]
    columns = keyed([*about, *features])
    annotations = frozenset(list(columns)[: len(about)])
    return [Table(file.stem, file.name, columns, table.lines, annotations=annotations)]


def _matrix(stored: Any, file: str) -> Array:
    if isinstance(stored, h5py.Dataset):
        return stored[()]
    attributes = {key.removeprefix("h5sparse_"): value for key, value in stored.attrs.items()}
    rows, columns = map(int, attributes["shape"])
    limits.check_shape(rows, columns, file, stored["data"].size)
    layout = attributes.get("encoding-type") or attributes["format"]
    kind = sparse.csr_array if "csr" in str(layout) else sparse.csc_array
    matrix = kind(
        tuple(stored[part][()] for part in ("data", "indices", "indptr")), (rows, columns)
    )
    matrix.check_format(full_check=True)
    return matrix


def _annotations(file: h5py.File, side: str) -> Iterator[tuple[str, Array]]:
    """The titles and cells of the columns of `obs` or `var`, the index first."""
    stored = file[side]
    if isinstance(stored, h5py.Group):
        for title in stored.attrs["_index"], *stored.attrs.get("column-order", ()):
            yield title, _values(stored[title])
        return
    for title in stored.dtype.names:  # before anndata 0.7: one array of records
        cells, categories = stored[title], file.get(f"uns/{title}_categories")
        yield title, _decoded(cells) if categories is None else _named(cells, categories)


def _values(stored: Any) -> Array:
    """A plain, categorical or nullable column. A missing value is an empty string."""
    if isinstance(stored, h5py.Group):
        if "codes" in stored:
            return _named(stored["codes"][()], stored["categories"])
        return np.where(stored["mask"][()], "", _values(stored["values"]).astype(str))
    if "categories" in stored.attrs:  # anndata 0.7
        return _named(stored[()], stored.file[stored.attrs["categories"]])
    return _decoded(stored[()])


def _named(codes: Array, categories: Any) -> Array:
    """The code -1 stands for a missing value."""
    return np.append(_values(categories).astype(str), "")[codes]


def _decoded(cells: Array) -> Array:
    return np.char.decode(cells.astype(bytes), "utf-8") if cells.dtype.kind in "OS" else cells
