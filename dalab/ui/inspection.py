"""Explore's panels for looking closer: samples, classes, terms and the pinned run."""

import math
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from itertools import groupby
from typing import Any
from urllib.parse import parse_qs, urlencode

import numpy as np
import pandas as pd
import streamlit as st

from dalab.core.arrays import Array
from dalab.data import Dataset
from dalab.data.values import values_of
from dalab.plots.classes import class_accuracy, confusion_matrix
from dalab.plots.rounds import term_curves
from dalab.plots.thumbnails import has_pictures, thumbnails
from dalab.plots.values import histograms, predicted_against_true
from dalab.reports.decisions import source_trust
from dalab.reports.verdict import headline
from dalab.runs import inspection
from dalab.runs.inspection import CHANGES, Row, Sample
from dalab.runs.points import points_of
from dalab.runs.result import Result, solve_cached
from dalab.runs.run import Run
from dalab.runtime.cache import remember
from dalab.ui import state, widgets
from dalab.ui.charts import chart
from dalab.ui.picker import run_in

PAGE, SHOWN_COLUMNS = 60, 30


def picked(run: Run) -> Array:
    """The positions of the rows that the visitor has selected. They last while the task does."""
    task, positions = st.session_state.get("picked", (None, None))
    return positions if task == run.task_key else np.empty(0, int)


def picker(run: Run, panel: str | None = None) -> Callable[[Any], None]:
    """A callback that selects rows of the run's task by position, and opens that panel."""
    task, size = run.task_key, run.first_row() + run.target_size

    def pick(positions: Any) -> None:
        rows = np.unique(positions).astype(int)
        st.session_state.picked = task, rows[(rows >= 0) & (rows < size)]
        st.session_state.pop("sample-page", None)
        if panel and len(positions):
            state.update("panel", panel)

    return pick


def show_samples(result: Result) -> None:
    shown = picked(result.run)[::-1]  # the target's rows come last
    if not len(shown):
        shown = inspection.least_sure(result, PAGE)
        which = "least sure" if result.run.classes else "most changed or most extreme"
        st.caption(f"The {which} predictions. Click a point, or draw around several, for others.")
    elif len(shown) > PAGE:
        with st.container(horizontal=True, vertical_alignment="center"):
            start = PAGE * (st.pagination(math.ceil(len(shown) / PAGE), key="sample-page") - 1)
            st.caption(f"{start + 1:,} to {min(start + PAGE, len(shown)):,} of {len(shown):,}")
        shown = shown[start : start + PAGE]
    rows = [_describe(result.run.data, each) for each in inspection.samples(result, shown)]
    images = ("picture", "nearest before", "nearest after") * has_pictures(result.run.data)
    columns: Any = {
        name: st.column_config.ImageColumn(width=120 if " " in name else None) for name in images
    }
    columns["confidence"] = st.column_config.NumberColumn(format="%.2f")
    columns |= dict.fromkeys(("low", "high"), st.column_config.NumberColumn(format="%.4g"))
    st.dataframe(
        pd.DataFrame(rows), column_config=columns, hide_index=True, row_height=42, placeholder=""
    )


def _describe(data: Dataset, sample: Sample) -> dict[str, Any]:
    """A table's row: with thumbnails for pictures, and with the first features otherwise."""
    (domain, index), pictures = sample.row, has_pictures(data)
    row: dict[str, Any] = {"picture": thumbnails(data, [sample.row])} if pictures else {}
    row |= {
        "domain": domain.name,
        "id": str(domain.row_ids[index]),
        "true": _class(data, sample.row),
        "predicted": data.short_name(sample.predicted) if sample.rounds else "",
        **sample.certainty,
        "in each round": ", then ".join(
            f"{name} ×{len(list(run))}"
            for name, run in groupby(map(data.short_name, sample.rounds))
        ),
    }
    if not data.classes:  # a number differs in every round
        ends = [*sample.rounds[:1], *sample.rounds[1:][-1:]]
        row["in each round"] = " … ".join(map(data.short_name, ends))
    for when, near in ("before", sample.before), ("after", sample.after):
        if pictures:
            row[f"nearest {when}"] = thumbnails(data, near)
            row[f"classes {when}"] = ", ".join(_class(data, each) for each in near)
        else:
            named = (f"{_class(data, (d, i))} ({d.name} {d.row_ids[i]})" for d, i in near)
            row[f"nearest {when}"] = ", ".join(named)
    if not pictures:
        values = values_of(data, domain, [index], SHOWN_COLUMNS, as_text=True).iloc[0]
        cells = [(f"{title} ", value) for title, value in values.items()]
        row = dict(cells[: len(data.text_columns)]) | row | dict(cells)  # sentences lead
    return row


def _class(data: Dataset, row: Row) -> str:
    domain, index = row
    return data.short_name(None if domain.y is None else domain.y[index])


def show_classes(result: Result, baseline: Result) -> None:
    run, counts = result.run, inspection.confusion(result, baseline)

    def highlight(cells: list[list[int]]) -> None:
        found = [inspection.in_cell(result, baseline, *cell) for cell in cells]
        picker(run)(np.concatenate([[], *found]))

    lit = inspection.confusion(result, baseline, picked(run))
    charts = {"confusion": confusion_matrix, "class-accuracy": class_accuracy}
    for column, (name, draw) in zip(st.columns(2), charts.items(), strict=True):
        with column.container(key=name):
            figure = draw(run.data, counts, result.accuracy is not None, lit)
            chart(figure.update_layout(uirevision=str(hash(run))), name, on_pick=highlight)
    st.caption("Click a cell or a bar to light up its samples in the picture.")


def show_values(result: Result) -> None:
    run, (left, right) = result.run, st.columns(2)
    with left.container(key="against-true"):
        figure = predicted_against_true(result, solve_cached(run.unadapted()), picked(run))
        chart(figure, "predicted-against-true", on_pick=picker(run))
    _, y, domain = run.pack()
    sets = {"sources": y[domain > 0], "target, predicted": result.predictions}
    with right.container(key="values"):
        chart(histograms(sets, "Labels and predictions"), "labels")


def show_terms(result: Result) -> None:
    table = remember(
        (result.run.fit_key, "rounds"), lambda: inspection.per_round(result, points_of(result.run))
    )
    with st.container(key="terms"):
        chart(term_curves(table), "terms-per-round")
    st.caption(
        "The domain gap runs from 0 (the domains are mixed) to 1 (they are separate). "
        "The terms include their weights."
    )


def pinned_result(run: Run) -> Result | None:
    if not state.one("pin"):
        return None
    pinned = run_in(parse_qs(state.one("pin")), run.data)
    return solve_cached(pinned.with_answers(run.answers)) if pinned.targets == run.targets else None


def pin_of(run: Run) -> str:
    return urlencode({name: v for name, v in run.query().items() if name != "data"}, True)


def buttons(run: Run) -> None:
    if count := len(picked(run)):
        clear = partial(picker(run), [])
        widgets.button(
            f"Clear {count:,} selected", "unpick", clear, icon=":material/close:", type="tertiary"
        )
    data, pinned = state.one("data"), pin_of(run)

    def pin() -> None:
        if state.one("data") == data:
            state.choose(state.choices() | {"pin": [pinned], "panel": ["pinned"]})

    help = "Keep this run, to compare the next ones with it."
    widgets.button(
        "Pin", f"pin-{hash(run)}", pin, icon=":material/keep:", type="tertiary", help=help
    )


def show_pinned(result: Result) -> None:
    run, pinned = result.run, pinned_result(result.run)
    if pinned is None or pinned.run == run:
        hint = "Pinned. Now change" if pinned else "Press Pin, then change"
        st.info(
            f"{hint} a setting, the method or the sources, to see which samples that "
            "corrects or breaks."
        )
        return
    changes = inspection.changes(pinned, result)
    left, right = st.columns(2)
    left.dataframe(inspection.differing_settings(pinned.run, run), hide_index=True)
    with right:
        (name, old), (_, new) = (next(iter(headline(each).items())) for each in (pinned, result))
        st.write(f"{name}: **{old}** when pinned, **{new}** now. See the samples:")
        with st.container(horizontal=True):
            for number, change in enumerate(CHANGES):
                if number and (count := np.count_nonzero(changes == number)):
                    those = run.first_row() + np.flatnonzero(changes == number)
                    widgets.button(
                        f"{count:,} {change}", change, partial(picker(run, "samples"), those)
                    )


def show_decisions(result: Result) -> None:
    """AutoDA's corrections or voters, with their weights and evidence, and its trust in each
    source."""
    report = result.model.report_
    voters = [
        {"predictions from": name, "weight": weight}
        | (asdict(report.checks[name]) if report.checks else {})
        for name, weight in report.weights.items()
        if weight
    ]
    meanings = {
        "smooth": "Do neighbouring target samples get the same label, beyond chance?",
        "learnable": "Can a linear classifier learn these labels?",
        "returning": "Does that classifier then label the sources correctly?",
    }
    bar = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.2f", color="blue")
    columns: Any = {
        name: st.column_config.NumberColumn(format="%.2f", help=text)
        for name, text in meanings.items()
    }
    trust = pd.DataFrame(source_trust(result).items(), columns=["source", "trust"])
    left, right = st.columns([5, 3])
    left.dataframe(voters, column_config=columns | {"weight": bar}, row_height=26)
    right.dataframe(trust, column_config={"trust": bar}, hide_index=True, row_height=26)
    st.page_link(
        "pages/shift.py", label="See the evidence on the shift", icon=":material/troubleshoot:"
    )
