"""pandas DataFrames."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from dalab.data import limits
from dalab.data.reading import Reading
from dalab.data.tables.cells import Column
from dalab.data.tables.numbers import column_of, parse_column
from dalab.data.tables.spelling import tidy
from dalab.data.tables.table import Table, keyed
from dalab.errors import InputError


def read_frame(name: str, frame: pd.DataFrame, reading: Reading) -> Table:
    """An index that has a name, or holds names, counts as a column."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{name} is a {type(frame).__name__}, not a DataFrame.")
    if frame.empty:
        raise InputError(f"{name} has no rows of data.")
    limits.check_shape(len(frame), len(frame.columns), name)
    if isinstance(frame.columns, pd.MultiIndex):
        frame = frame.set_axis([" ".join(map(str, parts)) for parts in frame.columns], axis=1)
    levels = [level for level in frame.index.names if level and level not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    elif frame.index.inferred_type == "string":
        frame = frame.rename_axis("index").reset_index(allow_duplicates=True)
    columns = [frame_column(tidy(str(title)), cells, reading) for title, cells in frame.items()]
    return Table(name, name, keyed(columns), np.arange(len(frame)) + 1)


def frame_column(title: str, cells: pd.Series, reading: Reading) -> Column:
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iuf":
        return column_of(title, cells.to_numpy())
    text = ["" if absent else str(cell) for cell, absent in zip(cells, cells.isna(), strict=True)]
    column = parse_column(title, pa.array(text, pa.string()), reading.decimal or ".")
    is_date = cells.dtype.kind == "M" or isinstance(cells.dtype, pd.PeriodDtype)
    return replace(column, declared="date") if is_date else column
