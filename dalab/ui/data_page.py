"""The Data page's outcome: a data set, its task, and the way on to Explore."""

import streamlit as st

from dalab.data import Dataset
from dalab.errors import listed
from dalab.plots.labels import labels_by_domain
from dalab.projects.project import Project
from dalab.runs.overview import describe
from dalab.runs.run import Run
from dalab.ui import projects, state, widgets
from dalab.ui.answer_list import show_set_aside
from dalab.ui.charts import chart
from dalab.ui.picker import pick_task, run_in
from dalab.ui.text import literal, show_notes


def open_settings(project: Project, data: Dataset | None) -> None:
    """Go to Explore with the settings that the project was made from, once their data is here."""
    name, needed = project.awaiting, [*project.sources, *project.targets]
    if not data:
        st.info(literal(f"{name} is for {listed(needed)}. Add that data as well."))
    elif absent := [each for each in needed if each not in data.domains]:
        st.info(literal(f"{name} names {listed(absent)}. Add that, or go on with this choice."))
    else:
        state.go("explore", state.choices())


def offer_predictions(project: Project, data: Dataset) -> Run:
    """The choice of task, and the button if it can run."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        pick_task(data)
        place = st.container(width="content")
    run = run_in(state.choices(), data)
    if state.choices().keys() & {"source", "target"}:
        projects.save_task(project, run)
    with place:
        _link("explore", "Get predictions", ":material/arrow_forward:", "primary")
    show_set_aside(run, projects.answers_of(run))
    return run


def show_domains(data: Dataset) -> None:
    left, right = st.columns([3, 2])
    with left:
        st.dataframe(describe(data), hide_index=True)
        _link("shift", "What changed between them?", ":material/troubleshoot:", "tertiary")
    with right:
        chart(labels_by_domain(data), "class-shares")
    show_notes(data.notes)


def _link(page: str, label: str, icon: str, kind: str) -> None:
    widgets.button(
        label, f"to-{page}", lambda: state.go(page, state.choices()), icon=icon, type=kind
    )
