"""The Data page's proposal of how to read the files, which the visitor can correct."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dalab.data import Dataset
from dalab.data.readers.folder import files_under, is_picture, is_zip
from dalab.data.reading import BACKBONES, NO_TEXT, TEXT_MODELS, WORDS, Reading
from dalab.data.tables import roles
from dalab.data.tables.columns import titles as titles_of
from dalab.data.tables.screening import is_text
from dalab.data.tables.table import Table
from dalab.data.text.column import default_model
from dalab.errors import InputError, listed
from dalab.projects.contents import proposed
from dalab.projects.project import Project
from dalab.ui import projects, widgets
from dalab.ui.text import CONTROLS, literal

Edit = Callable[[Sequence[str]], list[str]]

MAX_LISTED = 200  # with more feature columns than this, only those left out are listed
PREVIEW = 5, 40
MODELS = {name: name for name in TEXT_MODELS} | {WORDS: "Words (TF-IDF)", NO_TEXT: "Leave text out"}
PARSING: dict[str, dict[Any, str]] = {
    "header": {None: "Detect", True: "Yes", False: "No"},
    "decimal": {None: "Detect", ".": "Point", ",": "Comma"},
    "encoding": {
        None: "Unicode or Western European",
        "cp1250": "Central European",
        "cp1251": "Cyrillic",
        "cp1253": "Greek",
        "cp1254": "Turkish",
        "cp1255": "Hebrew",
        "cp1256": "Arabic",
        "cp1257": "Baltic",
        "cp932": "Japanese",
        "gb18030": "Chinese, simplified",
        "cp950": "Chinese, traditional",
        "cp949": "Korean",
        "mac_roman": "Old Mac",
    },
}


def _change(id_: str, change: Callable[[Reading], Reading]) -> None:
    projects.change(id_, lambda project: replace(project, reading=change(project.reading)))


def _pick(id_: str, option: str, label: str, choices: dict[Any, str], value: Any) -> None:
    """A select box for one of the reading's options."""

    def apply(new: Any) -> None:
        _change(id_, lambda reading: replace(reading, **{option: new}))

    if value is not None and value not in choices:  # from saved settings
        choices = choices | {value: str(value)}
    widgets.select(f"{id_}-{option}", label, choices, value, apply)


@contextmanager
def _progress() -> Iterator[Callable[[int, int], object]]:
    bar = st.empty()
    try:
        with st.spinner("Reading"):
            yield lambda done, total: bar.progress(
                done / total, f"Making features: {done:,} of {total:,}"
            )
    finally:
        bar.empty()


def read(project: Project) -> list[Table]:
    """The project's tables, below the options of their parsers."""
    assert project.files
    id_, reading, files = project.id, project.reading, files_under(project.files)
    with st.sidebar:
        if any(is_picture(name) or is_zip(name) for name in files):
            networks = dict(zip(BACKBONES, BACKBONES, strict=True))
            _pick(id_, "backbone", "Network", networks, reading.backbone or BACKBONES[0])
        if not any(map(is_picture, files)):
            for option, choices in PARSING.items():
                _pick(id_, option, CONTROLS[option], choices, getattr(reading, option))
    with _progress() as report:
        tables = projects.contents_of(project).tables(reading, report)
    if texts := [k for k in titles_of(tables) if is_text(tables, k, kept=True)]:
        model = reading.text_model or default_model(tables, texts)
        with st.sidebar:
            _pick(id_, "text_model", CONTROLS["text_model"], MODELS, model)
    return tables


def encode(project: Project) -> Dataset:
    with _progress() as report:
        return projects.contents_of(project).data(project.reading, report)


def pick_columns(project: Project, tables: list[Table], data: Dataset | None) -> None:
    """Show each column's role, and let the visitor correct it."""
    if all(table.fixed_roles for table in tables):
        return
    (reading, absent), titles, found = proposed(tables, project.reading), titles_of(tables), None
    if absent:
        st.caption(literal(f"Chosen before, but not in these files: {listed(absent)}."))
    names = {title: title for title in titles.values()}
    label, domain, id_ = reading.label_column, reading.domain_column, reading.id_column
    with suppress(InputError):  # it is reported above the boxes that can mend it
        found = data.encoder.roles if data and data.encoder else roles.assign(tables, reading)[1]
        keys = found.label, found.domain, next(iter(found.ids), None)
        label, domain, id_ = (titles.get(key or "") for key in keys)
    judged = f": {data.label_kind.name}" if data and not reading.label_kind else ""
    kinds = {None: f"Detect{judged}", "class": "Classes", "number": "A number"}
    boxes: list[tuple[str, str, dict[Any, str], str | None]] = [
        ("label_kind", CONTROLS["label_kind"], kinds, reading.label_kind),
        ("domain_column", "Domain column", {None: "None: one domain a file"} | names, domain),
        ("id_column", "Id column", {None: "Detect, or number the rows"} | names, id_),
    ]
    # A column that a file lacks can be the label, but no feature.
    lacking = [t for key, t in titles.items() if not all(key in each.columns for each in tables)]
    left, *others = st.columns(4)
    with left:
        relabel = partial(_relabel, project.id, [label] if label in lacking else [])
        widgets.select(f"{project.id}-label", "Label column", names, label, relabel)
    for place, box in zip(others, boxes, strict=True):
        with place:
            _pick(project.id, *box)
    if found:
        _pick_features(project, titles, found)
    _preview(tables)


def _relabel(id_: str, to_ignore: list[str], label: str) -> None:
    def change(reading: Reading) -> Reading:
        ignored = [title for title in (*reading.ignore_columns, *to_ignore) if title != label]
        return replace(reading, label_column=label, label_kind=None, ignore_columns=ignored)

    _change(id_, change)


def _pick_features(project: Project, titles: dict[str, str], found: roles.Roles) -> None:
    options = {t: t for key, t in titles.items() if key not in (found.label, found.domain)}
    used, few, id_ = {titles[key] for key in found.features}, len(options) <= MAX_LISTED, project.id
    shown = [title for title in options if (title in used) == few]

    def with_features(edit: Edit, reading: Reading) -> Reading:
        entered, left = set(edit([])), set(options) - set(edit(list(options)))
        wanted, unwanted = (entered, left) if few else (left, entered)
        keep, ignore = set(reading.keep_columns), set(reading.ignore_columns)
        return replace(
            reading,  # a column that was only ignored needs no keeping
            keep_columns=sorted((keep - unwanted) | (wanted - ignore)),
            ignore_columns=sorted((ignore | unwanted) - wanted),
        )

    def with_kept(edit: Edit, reading: Reading) -> Reading:
        kept = edit(reading.keep_columns)
        ignored = [title for title in reading.ignore_columns if title not in kept]
        return replace(reading, keep_columns=kept, ignore_columns=ignored)

    left, right = st.columns([2, 1])
    with left:
        widgets.multiselect(
            f"{id_}-features-{few}", "Feature columns" if few else "Feature columns to leave out",
            options, shown, lambda edit: _change(id_, partial(with_features, edit)),
        )  # fmt: skip
    with right:
        widgets.multiselect(
            f"{id_}-kept", CONTROLS["keep_columns"], options,
            [title for title in options if title in project.reading.keep_columns],
            lambda edit: _change(id_, partial(with_kept, edit)),
            help="Features, even if they look like ids or copies. Text in them makes categories, "
            "unless it is sentences.",
        )  # fmt: skip


def _preview(tables: list[Table]) -> None:
    for tab, table in zip(
        st.tabs([literal(table.file) for table in tables[:8]]), tables, strict=False
    ):
        rows = np.arange(min(len(table), PREVIEW[0]))
        columns = list(table.columns.values())
        shown = columns if len(columns) <= PREVIEW[1] else columns[: PREVIEW[1] - 3] + columns[-3:]
        frame = pd.DataFrame({column.title: column.shown(rows) for column in shown})
        tab.dataframe(frame, hide_index=True, row_height=26, height="content")
