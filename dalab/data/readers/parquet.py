"""Parquet files."""

from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from dalab.data import limits
from dalab.data.readers.file import File
from dalab.data.reading import Reading
from dalab.data.tables.cells import Column
from dalab.data.tables.numbers import column_of, parse_column
from dalab.data.tables.spelling import tidy
from dalab.data.tables.table import Table, keyed
from dalab.errors import InputError, listed


def read_parquet(file: File, reading: Reading) -> list[Table]:
    with parquet.ParquetFile(file.path) as stored:
        facts = stored.metadata
        limits.check_shape(facts.num_rows, facts.num_columns, file.name)
        groups = [facts.row_group(i) for i in range(facts.num_row_groups)]
        cells = sum(
            group.column(j).num_values for group in groups for j in range(facts.num_columns)
        )
        limits.check(cells, limits.MAX_CELLS, "cells", file.name)
        limits.check(
            sum(g.total_byte_size for g in groups), limits.MAX_BYTES, "bytes unpacked", file.name
        )
        table = stored.read()
    if not len(table):
        raise InputError(f"{file.name} has no rows of data.")
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    found = [
        (title, _columns(tidy(title), cells.combine_chunks(), file.name, reading))
        for title, cells in zip(table.column_names, table.columns, strict=True)
    ]
    columns = keyed([column for _, each in found for column in each])
    read = Table(file.stem, file.name, columns, np.arange(len(table)) + 1)
    if rest := [title for title, each in found if not each]:
        return [read.noting(f"Not used as a feature (neither numbers nor text): {listed(rest)}.")]
    return [read]


def _is_number(kind: Any) -> bool:
    return bool(pa.types.is_floating(kind) or pa.types.is_integer(kind))


def _columns(title: str, cells: Any, file: str, reading: Reading) -> list[Column]:
    """A column of lists of numbers, such as an embedding, gives one for each position."""
    if (
        hasattr(cells, "value_lengths")
        and not pa.types.is_map(cells.type)
        and _is_number(cells.type.value_type)
    ):
        lengths = cells.value_lengths().fill_null(0).to_numpy()
        if (odd := lengths != lengths[0]).any():
            raise InputError(
                f"{file}, row {odd.argmax() + 1}, column {title!r}: the list's length differs."
            )
        matrix = cells.flatten().to_numpy(zero_copy_only=False).reshape(len(cells), -1)
        return [column_of(f"{title}[{j}]", values) for j, values in enumerate(matrix.T)]
    if _is_number(cells.type):
        return [column_of(title, cells.to_numpy(zero_copy_only=False))]
    try:
        text = cells.cast(pa.string()).fill_null("")
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return []
    return [parse_column(title, text, reading.decimal or ".")]
