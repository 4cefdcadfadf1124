"""One run: its accuracy, its embedding, its rounds and its ablation."""

import streamlit as st

from dalab.plots.embedding import LAYOUTS
from dalab.plots.scatter import COLORINGS
from dalab.ui import explore, state, take_home
from dalab.ui.picker import pick_run
from dalab.ui.text import show_notes
from dalab.ui.work import fitted

run = pick_run()

with st.container(horizontal=True, vertical_alignment="center"):
    scores = st.container(horizontal=True, vertical_alignment="center", gap="medium", key="scores")
    with st.container(horizontal=True, width="content"):
        kind = state.switch("view", "Embedding", LAYOUTS, "tsne")
        coloring = state.switch("color", "Colour by", COLORINGS, "class")
        saving = st.popover("Save", icon=":material/download:", key="saving", on_change="rerun")
with st.container():
    show_notes(run.notes)
status = st.container(key="status").empty()
pictures = st.container(key="embeddings")
left, right = st.columns(2)
curve = left.container(key="curve").empty()

baseline = fitted(run.source_only())
result = explore.fit_live(run, baseline, curve, status.progress)
with scores:
    explore.show_scores(result, baseline)
if saving.open:
    with saving:
        take_home.show(result, baseline)
with curve:
    explore.show_curve(result, baseline)
with pictures:
    explore.show_embeddings(result, baseline, kind, coloring, status.progress)
with right.container(key="ablation"):
    explore.show_ablation(result, baseline, status.progress)
status.empty()
