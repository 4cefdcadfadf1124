"""Files of named arrays: npz, and the variables of a MATLAB file."""

import re
from collections.abc import Mapping
from dataclasses import replace
from math import prod
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from dalab.data import limits
from dalab.data.matrices import Array
from dalab.data.readers.file import File
from dalab.data.readers.matlab import oriented, read_structs
from dalab.data.reading import Reading
from dalab.data.tables.numbers import column_of
from dalab.data.tables.table import Table
from dalab.errors import InputError, listed

FEATURES = "x|fts|feas?|feats?|features?|data|embeddings?|images|arr0"
LABELS = "y|labels?|gnd|targets?|class(?:es)?|arr1"
SIDES = {"": "", "source": "s|src|source|train", "target": "t|tar|tgt|target|test"}


def read_matlab(file: File, reading: Reading) -> list[Table]:
    """Each struct that holds features is a domain, or a source and a target."""
    structs, notes = read_structs(file.path, file.name)
    holding = [name for name, fields in structs.items() if any(map(_is_matrix, fields.values()))]
    if notes and not holding:
        raise InputError(notes[0])
    first, *others = (
        replace(table, name=name) if name and holding[1:] and table.name == file.stem else table
        for name in holding or [""]
        for table in _tables(structs[name], file, reading)
    )
    return [first.noting(*notes), *others]


def read_npz(file: File, reading: Reading) -> list[Table]:
    with ZipFile(file.path) as archive:
        limits.check_archive(archive, file.name)
        for name in archive.namelist():
            with archive.open(name) as part:
                old = npy.read_magic(part) == (1, 0)
                shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(
                    part
                )
            limits.check(prod(shape), limits.MAX_CELLS, "cells", file.name)
            if dtype.hasobject:
                raise InputError(
                    f"{file.name}: {name} is pickled, which is not safe to open. "
                    "Save it as numbers or with .astype(str)."
                )
    with np.load(file.path, allow_pickle=False) as arrays:
        return _tables(dict(arrays), file, reading)


def _tables(variables: Mapping[str, Array], file: File, reading: Reading) -> list[Table]:
    """One domain, or a source and a target."""

    def find(kind: str, side: str = "", given: str | None = None) -> Array | None:
        """The variable named `given`, or the one whose name matches, such as Xs or src_x."""
        pattern = f"({kind})({side})|({side})({kind})"
        named = [name for name in variables if re.fullmatch(pattern, name.lower().replace("_", ""))]
        if given and given in variables:
            return variables[given]
        if len(named) > 1:
            raise InputError(f"{file.name} has both {named[0]} and {named[1]}. Keep one of them.")
        return variables[named[0]] if named else None

    parts = {
        side: (find(FEATURES, mark), find(LABELS, mark, None if side else reading.label_column))
        for side, mark in SIDES.items()
    }
    found = {side: (X, y) for side, (X, y) in parts.items() if X is not None}
    matrices = [value for value in variables.values() if _is_matrix(value)]
    if not found and len(matrices) == 1:
        found = {"": (matrices[0], parts[""][1])}
    if not found:
        raise InputError(
            f"{file.name} holds {', '.join(variables) or 'nothing'}. Name the features X and the "
            "labels y, or use Xs, Ys, Xt and Yt for a source and a target."
        )
    tables = []
    for side, (X, y) in found.items():
        y = None if y is None else _labels(y, X, file.name)
        X = X[:, None] if X.ndim == 1 else X
        table = Table.of_matrix(
            side or file.stem, file.name, X if y is None else oriented(X, len(y), file.name), y
        )
        for key, kind, given in (
            ("domain", "domains?|sampledomain", reading.domain_column),
            ("id", "ids?", reading.id_column),
        ):
            extra = None if side else find(kind, given=given)
            if extra is not None and extra.size == len(table):
                table = replace(
                    table, columns=table.columns | {key: column_of(given or key, extra.ravel())}
                )
        tables.append(table)
    used = {id(array) for pair in found.values() for array in pair}
    if rest := [name for name, v in variables.items() if _is_matrix(v) and id(v) not in used]:
        tables[0] = tables[0].noting(f"{file.name}: not used: {listed(rest)}.")
    return tables


def _is_matrix(array: Array) -> bool:
    return array.ndim > 1 and min(array.shape) > 1


def _labels(y: Array, X: Array, file: str) -> Array:
    """A vector of labels, from a vector or from a one-hot matrix."""
    y = np.atleast_1d(y.squeeze())
    if y.ndim == 1:
        return y
    hot = y if len(y) in X.shape and (y.sum(1) == 1).all() else y.T
    if y.ndim > 2 or not np.isin(hot, (0, 1)).all() or (hot.sum(1) != 1).any():
        raise InputError(
            f"{file}: the labels have the shape {y.shape}. One for each row is needed."
        )
    return hot.argmax(1)
