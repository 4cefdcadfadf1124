"""Parquet files, and the folders of parts that Spark, Dask and Arrow write as one table."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from dalab.data import limits
from dalab.data.readers.file import File, numeric_order
from dalab.data.readers.frame import frame_column
from dalab.data.reading import Reading
from dalab.data.tables.cells import Column
from dalab.data.tables.numbers import column_of, parse_column
from dalab.data.tables.spelling import tidy
from dalab.data.tables.table import Table, keyed
from dalab.errors import InputError, listed

PART = re.compile(r"part(-\d+([-.].*)?|\.\d+)\.parquet")


def is_parquet_folder(folder: Path) -> bool:
    """Whether the folder is one table: by its name, Spark's marker, or what its entries are called.
    Partitions are folders such as `site=oslo`."""
    entries = [path for path in folder.glob("*") if not path.name.startswith((".", "_"))]
    partitioned = all(path.is_dir() and "=" in path.name for path in entries)
    marked = folder.suffix.lower() in (".parquet", ".pq") or (folder / "_SUCCESS").exists()
    if not (marked or partitioned or all(PART.fullmatch(path.name) for path in entries)):
        return False
    parts = parts_in(folder)
    return bool(parts) and all(part.suffix.lower() in (".parquet", ".pq") for part in parts)


def parts_in(folder: Path) -> list[Path]:
    inside = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [name for name in inside if not any(p.startswith((".", "_")) for p in name.parts)]
    return [folder / name for name in sorted(names, key=numeric_order)]


def _read(file: File) -> Any:
    parts = parts_in(file.path) if file.path.is_dir() else [file.path]
    facts = [parquet.read_metadata(part) for part in parts]
    limits.check_shape(sum(f.num_rows for f in facts), facts[0].num_columns, file.name)
    groups = [each.row_group(i) for each in facts for i in range(each.num_row_groups)]
    cells = sum(group.column(j).num_values for group in groups for j in range(group.num_columns))
    limits.check(cells, limits.MAX_CELLS, "cells", file.name)
    size = sum(group.total_byte_size for group in groups)
    limits.check(size, limits.MAX_BYTES, "bytes unpacked", file.name)
    if not file.path.is_dir():
        with parquet.ParquetFile(file.path) as stored:
            return stored.read()
    from pyarrow import dataset

    if (file.path / "_delta_log").exists():
        raise InputError(
            f"{file.name} is a Delta table, whose parts may hold deleted rows. Save it as Parquet."
        )
    paths, base = [part.as_posix() for part in parts], file.path.as_posix()
    schemas = [each.schema.to_arrow_schema() for each in facts]
    keys = dataset.dataset(paths, partitioning="hive", partition_base_dir=base).schema.names
    # As text, so that a partition named 007 keeps its zeros.
    partitions = pa.schema([(key, pa.string()) for key in keys if key not in schemas[0].names])
    return dataset.dataset(
        paths,
        pa.unify_schemas([*schemas, partitions], promote_options="permissive"),
        partitioning=dataset.HivePartitioning(partitions),
        partition_base_dir=base,
    ).to_table()


def read_parquet(file: File, reading: Reading) -> list[Table]:
    table = _read(file)
    if not len(table):
        raise InputError(f"{file.name} has no rows of data.")
    # Only pandas's metadata tells its periods, such as months, from the integers that store them.
    described = (table.schema.pandas_metadata or {}).get("columns", [])
    dtypes = {each.get("field_name"): str(each["numpy_type"]) for each in described}
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    found = [
        (title, [_periods(tidy(title), cells, dtypes[title], reading)])
        if dtypes.get(title, "").startswith("period[")
        else (title, _columns(tidy(title), cells.combine_chunks(), file.name, reading))
        for title, cells in zip(table.column_names, table.columns, strict=True)
    ]
    columns = keyed([column for _, each in found for column in each])
    read = Table(file.stem, file.name, columns, np.arange(len(table)) + 1)
    if rest := [title for title, each in found if not each]:
        return [read.noting(f"Not used as a feature (neither numbers nor text): {listed(rest)}.")]
    return [read]


def _periods(title: str, cells: Any, dtype: str, reading: Reading) -> Column:
    ordinals = cells.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
    return frame_column(title, pd.Series(pd.arrays.PeriodArray(ordinals, dtype)), reading)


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
    except pa.ArrowInvalid, pa.ArrowNotImplementedError:
        return []
    column = parse_column(title, text, reading.decimal or ".")
    is_date = pa.types.is_date(cells.type) or pa.types.is_timestamp(cells.type)
    return [replace(column, declared="date") if is_date else column]
