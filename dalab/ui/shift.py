"""The parts of the Shift page."""

from functools import partial

import numpy as np
import streamlit as st

from dalab.plots.shift import targets_side_by_side
from dalab.reports.outlook import likely
from dalab.reports.shift import size_name
from dalab.reports.tables import to_csv
from dalab.runs.run import Run
from dalab.runs.shift import Shift, diagnose, shifts
from dalab.shift.wording import NEAR_MISS
from dalab.ui import inspection, state, widgets
from dalab.ui.charts import chart
from dalab.ui.study import take_away
from dalab.ui.text import literal


def pick_shift(run: Run) -> Shift:
    """Several targets first stand side by side."""
    with st.spinner("Testing the explanations"):
        deepest, found = diagnose(run), shifts(run)
        overview = targets_side_by_side(found) if found[1:] else None
    if overview is None:
        return deepest
    with st.container(key="targets"):
        chart(overview, "targets")
    names = {name: literal(name) for name in run.targets}
    return diagnose(run, widgets.switch("of", "Target", names, deepest.target))


def show_figures(shift: Shift) -> None:
    """How much has changed, and what to expect."""
    with st.spinner("Measuring the shift"):
        size, estimate = size_name(shift), shift.run.kind.score.span(shift.estimate)
    figures = {
        "Size of the shift": (
            size,
            f"told apart {shift.size:.0%} of the time",
            "How often a classifier tells a target row from a source row (its AUC). Guessing "
            "gives 50%.",
        ),
        "Rows outside the sources": (
            f"{shift.outside:.0%}",
            "of the target",
            "They lie in regions that no source row covers, so a model extrapolates there.",
        ),
        likely(shift.run.kind): (
            estimate,
            f"AutoDA has about {shift.run.kind.score.rough(shift.source_score)} on the sources",
            "AutoDA's, before any answers. The range holds about nine times in ten.",
        ),
    }
    for column, (name, (value, detail, meaning)) in zip(
        st.columns(3), figures.items(), strict=True
    ):
        column.metric(name, value, detail, delta_color="off", delta_arrow="off", help=meaning)


def show_evidence(shift: Shift) -> None:
    def badge(name: object, discrepancy: float) -> str:
        if discrepancy <= 1:
            return f":green-badge[:material/check: “{name}” fits]"
        words = "nearly fits" if discrepancy <= NEAR_MISS else "is ruled out"
        return f":gray-badge[:material/close: “{name}” {words}]"

    badges = [badge(*each) for each in shift.evidence.discrepancy.items()]
    st.markdown(
        " ".join(badges),
        help="Explanations are tried from the simplest. One fits if, after its correction, "
        "two-sample tests cannot tell the target from the sources. Covariate shift fits if the "
        "sources cover three quarters of the target.",
    )


def show_nearest(shift: Shift) -> None:
    if len(shift.sources) > 1:
        each = [f"{literal(name)} {gap:.3f}" for name, gap in shift.sources.distance.items()]
        st.markdown(
            f"The nearest source is **{literal(shift.sources.index[0])}**.  \n"
            f":gray[{', '.join(each)}]",
            help="The energy distance to the target, from 0, the same, to 1.",
        )


def show_unfamiliar(shift: Shift) -> None:
    run, rows = shift.run, np.flatnonzero(shift.unfamiliar)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write(shift.unfamiliar_sentence)
        if len(rows) and st.button("Show them", icon=":material/open_in_new:"):
            inspection.picker(run, "samples")(run.first_row(shift.target) + rows)
            state.go("explore", state.choices())


def show_tables(shift: Shift) -> None:
    run, target = shift.run, f", {shift.target!r}" if len(shift.run.targets) > 1 else ""
    tables = {n: getattr(shift, n) for n in shift.TABLES if n not in ("evidence", "sources")}
    files = {f"{n}.csv": partial(to_csv, t.reset_index()) for n, t in tables.items() if len(t)}
    with st.expander("Download or repeat this", icon=":material/terminal:"):
        python = run.python(f"shift = dalab.diagnose(run{target})")
        take_away(run.command("diagnose"), python, files=files)
