"""The papers' tables beside ours."""

from functools import partial

import pandas as pd
import streamlit as st

from dalab.data import TITLES
from dalab.reports.recipes import reproduce_recipe
from dalab.reports.tables import to_csv
from dalab.studies.engine import is_stored
from dalab.studies.published import PAPERS
from dalab.studies.reproduce import (
    EXPLANATIONS,
    paper_table,
    reproduce,
    reproduction_trials,
    side_by_side,
    side_by_side_file,
)
from dalab.ui import state, widgets
from dalab.ui.datasets import offer_download
from dalab.ui.study import page_heading, run_study, show_export, show_remarks
from dalab.ui.tables import show_percentages

page_heading(
    "Reproduce", "The papers' figures, task by task, beside those that dalab measures here."
)
with st.sidebar:
    paper = widgets.menu("paper", "Paper", {name: name.upper() for name in PAPERS})
    st.caption(f"*{PAPERS[paper]}*")
    dataset = widgets.menu(
        "table", "Data set", {name: TITLES[name] for name in paper_table(paper).dataset}
    )
    offer_download(dataset)
state.publish()

st.write(EXPLANATIONS[paper], "Methods that dalab does not have show their published figures only.")
command, python = reproduce_recipe(paper, dataset)
trials = reproduction_trials(paper, dataset)
controls, grid = st.container(), st.empty()


def draw(measured: pd.DataFrame | None) -> None:
    with grid.container():
        show_percentages(side_by_side(paper, dataset, measured))


table = None
draw(table)
with controls:
    if not trials:
        st.info("Nothing can be measured until this benchmark's files are here. See the sidebar.")
    elif is_stored(trials) or st.session_state.get("reproducing") == command:
        table = run_study(command, partial(reproduce, paper, dataset), draw)
        draw(table)
        show_remarks(table)
    else:
        widgets.button(
            f"Measure ({len({trial.key for trial in trials})} runs)", f"measure-{command}",
            lambda: st.session_state.update(reproducing=command), type="primary",
        )  # fmt: skip

both = side_by_side_file(paper, dataset, table)
show_export(command, python, table, {"side-by-side.csv": partial(to_csv, both)})
