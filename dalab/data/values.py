"""Rows for display: in the table's own columns, before encoding and imputation."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
import pandas as pd

from dalab.data.dataset import Dataset
from dalab.data.domain import Domain
from dalab.data.matrices import Array, column
from dalab.data.tables.cells import Column
from dalab.data.tables.roles import A_COPY


def given_columns(data: Dataset, domain: Domain, most: int | None = None) -> dict[str, Column]:
    """The first `most` columns of the domain's table, by key: all but the id, the domain and
    copies of the label, with sentences first. Pictures have none."""
    if domain.pictures is not None:
        return {}
    if domain.table is None or data.encoder is None:
        titles = enumerate(data.feature_names[:most])
        return {title: Column(title, column(domain.X, j)) for j, title in titles}
    roles, columns = data.encoder.roles, domain.table.columns
    hidden = {roles.label, roles.domain, *(k for k, why in roles.left_out.items() if why == A_COPY)}
    hidden.add(next((key for key in roles.ids if key in columns), None))
    if roles.texts:
        columns = {key: columns[key] for key in roles.texts if key in columns} | columns
    return dict(islice(((key, c) for key, c in columns.items() if key not in hidden), most))


def values_of(
    data: Dataset, domain: Domain, rows: Sequence[int] | Array, most: int, as_text: bool = False
) -> pd.DataFrame:
    """Those rows' cells. Numeric features are numbers, unless all are wanted as text to read."""
    at, encoder, cells = domain.table_rows[np.asarray(rows, int)], data.encoder, {}
    for key, each in given_columns(data, domain, most).items():
        numeric = not as_text and (encoder is None or encoder.is_numeric(key))
        text = each.shown if as_text else each.cells
        cells[each.title] = each.numbers[at] if numeric else text(at)
        if as_text and domain.table is None:  # generated numbers, which nobody wrote down
            cells[each.title] = [f"{number:.4g}" for number in each.numbers[at]]
    return pd.DataFrame(cells, index=range(len(at)))
