"""One's projects, and the files and roles of the one that is open."""

import streamlit as st

from dalab.errors import InputError
from dalab.projects.snapshots import items
from dalab.ui import data_columns, data_files, data_page, project_list, projects, state
from dalab.ui.picker import pick_data
from dalab.ui.study import page_heading
from dalab.ui.text import friendly_errors

page_heading(
    "Data",
    "Add one file for each domain, or one table with a domain column. The target may lack labels.",
)
listing = st.container()
try:
    project = projects.current()
except InputError as error:
    listing.info(str(error))
    project_list.close()
    project = None
own = project if project and not project.data else None
with listing:
    rows = st.container()
    st.caption(project_list.terms())
data_files.receive(own)
data = run = None

if own:
    data_files.show_files(own)
    summary, columns = st.container(), st.container()
    with summary, friendly_errors():
        if items(own.files):
            tables = data_columns.read(own)
            with friendly_errors():
                data = data_columns.encode(own)
                projects.resume(own, data)
                run = data_page.offer_predictions(own, data)
            with columns:
                data_columns.pick_columns(own, tables, run.data if run else data)
        if own.awaiting:
            data_page.open_settings(own, data)
with rows:
    project_list.show(run)
if not own:
    data = pick_data()
    st.subheader(f"In use: {data.title}", anchor=False)
    st.caption(data.about)
state.publish()
if data:
    data_page.show_domains(run.data if run else data)
