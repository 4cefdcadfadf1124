"""New rows of a target that arrive after the fit, read and encoded as its own rows were."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path, PurePath

import numpy as np
import pandas as pd
from scipy import sparse

from dalab.data.dataset import Dataset
from dalab.data.domain import Domain
from dalab.data.features import encoded, filled, imputed
from dalab.data.matrices import Array, column, observed_sums
from dalab.data.readers import images, read_tables
from dalab.data.readers.folder import files_under, is_picture, left_out
from dalab.data.readers.frame import read_frame
from dalab.data.reading import BACKBONES
from dalab.data.tables.domains import split
from dalab.data.tables.encoder import Encoder
from dalab.data.tables.layout import with_known_header, with_samples_in_rows, without_label
from dalab.data.tables.mismatch import differences
from dalab.data.tables.names import DOMAINS, rank
from dalab.data.tables.roles import Roles
from dalab.data.tables.screening import AN_ID, reason_to_exclude
from dalab.data.tables.spelling import Vocabulary
from dalab.data.tables.table import Table
from dalab.data.tables.units import FEW_ROWS, LEVEL, in_other_units
from dalab.data.tables.value_labels import recoded
from dalab.errors import InputError, count_of, listed, report

type Rows = str | PathLike[str] | Sequence[Path] | pd.DataFrame


@dataclass(frozen=True)
class Later:
    parts: list[Domain]  # each under the name of the target that it belongs to
    notes: list[str]  # what was left out, filled in, or not seen before
    warnings: list[str]  # the columns that seem to be in other units


def read_later(
    data: Dataset,
    rows: Rows,
    targets: Sequence[str],
    target: str | None = None,
    as_new: bool = False,
) -> Later:
    """The rows belong to `target`, or to the domains that their own column names, or else to the
    only one of the `targets`. With `as_new`, they will be fitted, so their own means fill in."""
    table = _table(data, rows, data[targets[0]])
    table, encoder = _lined_up(data, table, data[targets[0]].X.shape[1])
    extra = [
        key for key in table.columns if key not in encoder.titles and key != encoder.roles.label
    ]
    if not table.sparse and any(key not in table.columns for key in encoder.titles):
        unknown = [key for key in extra if key not in encoder.roles.left_out]
        absent = differences(table, encoder.titles, unknown)
        report([*table.faults, *encoder.faults(table), *absent])
    report([*table.faults, *encoder.faults(table)])

    ids = [*encoder.roles.ids, *(key for key in extra if reason_to_exclude([table], key) == AN_ID)]
    whole = encoded(table, encoder, ids)
    by_domain = (
        {data[target].name: np.arange(len(table))}
        if target
        else _rows_by_domain(data, table, encoder)
    )
    if not by_domain and len(targets) > 1:
        raise InputError(f"Say which target the rows belong to (target=): {', '.join(targets)}.")
    parts = [
        replace(whole.take(own), name=name)
        for name, own in (by_domain or {targets[0]: np.arange(len(table))}).items()
    ]
    notes = [*table.notes, *_new_value_notes(table, encoder, int(whole.n_missing.sum()), as_new)]
    if as_new:
        return Later(imputed([*parts, data[targets[0]]])[:-1], notes, [])
    return Later(
        [
            filled(part, observed_sums(data[part.name].X)[0] / len(data[part.name]))
            for part in parts
        ],
        notes,
        [words for part in parts for words in _other_units(data[part.name], part, encoder)],
    )


def _other_units(fitted: Domain, later: Domain, encoder: Encoder) -> list[str]:
    if fitted.pictures is not None:
        return []
    places = {
        encoder.titles[key]: at.start
        for key, at in encoder.spans.items()
        if encoder.is_numeric(key)
    }
    if sparse.issparse(fitted.X):  # a column of mostly zeros has no useful range
        stored = np.bincount(fitted.X.indices, minlength=fitted.X.shape[1])
        places = {title: j for title, j in places.items() if 2 * stored[j] > len(fitted)}
    found = {}
    for title, j in places.items():
        old, new = column(fitted.X, j), column(later.X, j)
        old = old if fitted.missing is None else old[~column(fitted.missing, j)]
        if in_other_units(old, new, len(places)):
            found[title] = f"runs from {_range(new)}, but was {_range(old)} in {fitted.name}"
    # In a few rows, some columns out of hundreds are always far out.
    if not found or (len(later) < FEW_ROWS and len(found) < LEVEL * len(places)):
        return []
    (title, words), *rest = found.items()
    others = f" So may {listed([repr(name) for name, _ in rest])}." if rest else ""
    return [f"Column {title!r} {words}. It may be in other units.{others}"]


def _range(values: Array) -> str:
    ends = np.nanmin(values), np.nanmax(values)
    return " to ".join(f"{end:,.0f}" if 1e3 <= abs(end) < 1e12 else f"{end:.4g}" for end in ends)


def _table(data: Dataset, rows: Rows, fitted: Domain) -> Table:
    if isinstance(rows, pd.DataFrame):
        return read_frame("The DataFrame", rows, data.reading)
    paths = [Path(rows)] if isinstance(rows, str | PathLike) else rows
    if fitted.pictures is None:
        tables = read_tables(paths, data.reading)
        if len(tables) > 1:
            raise InputError("Give the later rows as one table.")
        return tables[0]
    found: dict[PurePath, Path] = {}
    for path in paths:
        found |= files_under(path) if path.is_dir() else {PurePath(path.name): path}
    pictures = {name: path for name, path in found.items() if is_picture(name)}
    if not pictures:
        raise InputError("The target is made of pictures, and none were given.")
    backbone = data.reading.backbone or BACKBONES[0]
    table = images.read_loose(pictures, backbone, levels=fitted.pictures[0].levels)
    return table.noting(*left_out([name for name in found if name not in pictures]))


def _lined_up(data: Dataset, table: Table, width: int) -> tuple[Table, Encoder]:
    table, encoder = with_samples_in_rows(table, width), data.encoder
    if encoder is None:  # the catalogue's features have positions, not names
        keys = [key for key in table.columns if key != "label"]
        if len(keys) != width:
            raise InputError(f"{table.file} has {len(keys)} features, not {width}.")
        return table, Encoder(
            dict(zip(keys, keys, strict=True)), Roles("label", None, [], keys, {}), width
        )
    roles = encoder.roles
    table = with_known_header(table, encoder.titles, data.reading) if encoder.has_header else table
    if not table.has_header:
        table = without_label(table, roles.label, encoder.width)
        known = {*encoder.titles, *roles.left_out, *roles.ids, roles.label, roles.domain}
        if not table.sparse and any(key.isdecimal() and key not in known for key in table.columns):
            raise InputError(f"{table.file} has more columns than the data that was fitted.")
    fitted = list(dict.fromkeys(d.table for d in data.domains.values() if d.table is not None))
    return recoded(table, fitted, {*roles.features, roles.domain or ""}, roles.label), encoder


def _rows_by_domain(data: Dataset, table: Table, encoder: Encoder) -> dict[str, Array]:
    """The rows of each domain, if a column names the data's domains."""
    names = Vocabulary.of([Counter(list(data))])
    key = encoder.roles.domain
    if key not in table.columns:
        columns = [
            key
            for key in table.columns
            if key not in encoder.titles and rank(key, DOMAINS) is not None
        ]
        key = next(
            (k for k in columns if {*map(names, table.columns[k].distinct[0])} & {*data}), None
        )
    by_domain = split(table, key, names) if key else {}
    if new := [name for name in by_domain if name not in data.domains]:
        raise InputError(
            f"{table.file} has rows of {listed(new)}, which the fit does not know. Add them to the "
            "data as a target, or say which target they are like (target=)."
        )
    return by_domain


def _new_value_notes(table: Table, encoder: Encoder, missing: int, as_new: bool) -> list[str]:
    notes = []
    for key, names in encoder.categories.items():
        counts = table.columns[key].counts()
        if new := [cell for cell in counts if names(cell) not in (None, *names)]:
            cells = sum(counts[cell] for cell in new)
            missing -= cells
            notes.append(
                f"Column {encoder.titles[key]!r} has new categories in "
                f"{count_of(cells, 'row')}: {listed(new)}."
            )
    if missing:
        whose = "later" if as_new else "fitted"
        notes.append(f"Missing cells: {missing:,}. A missing number is the {whose} rows' mean.")
    return notes
