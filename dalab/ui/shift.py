"""The parts of the Shift page."""

import numpy as np
import streamlit as st

from dalab.reports.tables import to_csv
from dalab.runs.run import Run
from dalab.runs.shift import Shift, diagnose
from dalab.ui import inspection, state, widgets
from dalab.ui.study import take_away
from dalab.ui.text import literal


def pick_shift(run: Run) -> Shift:
    with st.spinner("Testing the explanations"):
        deepest = diagnose(run)
    if len(run.targets) == 1:
        return deepest
    names = {name: literal(name) for name in run.targets}
    return diagnose(run, widgets.switch("of", "Target", names, deepest.target))


def show_evidence(shift: Shift) -> None:
    badges = [
        f":green-badge[:material/check: {name} fits]"
        if row.fits
        else f":gray-badge[:material/close: {name} does not fit]"
        for name, row in shift.evidence.iterrows()
    ]
    st.markdown(
        " ".join(badges),
        help="Explanations are tried from the simplest. One fits if, after its correction, "
        "two-sample tests cannot tell the target from the sources.",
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
    files = {
        "columns.csv": lambda: to_csv(shift.columns.reset_index()),
        "shares.csv": lambda: to_csv(shift.shares.reset_index()),
    }
    with st.expander("Download or repeat this", icon=":material/terminal:"):
        python = run.python(f"shift = dalab.diagnose(run{target})")
        take_away(run.command("diagnose"), python, files=files)
