"""What changed between the sources and the target."""

import streamlit as st

from dalab.plots.labels import shifted_labels
from dalab.plots.shift import changes
from dalab.reports.shift import where
from dalab.ui import shift as parts
from dalab.ui.charts import chart
from dalab.ui.picker import pick_run
from dalab.ui.study import page_heading
from dalab.ui.text import literal, show_notes

run = pick_run()
page_heading("Shift", "What changed between the sources and the target? No target label is used.")
shift = parts.pick_shift(run)
with st.container(key="kind"):
    st.subheader(shift.sentence, anchor=False)
parts.show_evidence(shift)
parts.show_figures(shift)
parts.show_unfamiliar(shift)

left, right = st.columns([3, 2], gap="medium")
with left.container(key="changed"):
    st.markdown(literal(where(shift)))
    if shift.columns.moved.any() or len(shift.words):
        for number, figure in enumerate(changes(shift)):
            chart(figure, "what-changed" + "-too" * number)
with right:
    with st.container(key="shares"):
        chart(shifted_labels(shift), "class-shares")
    parts.show_nearest(shift)
st.write(shift.advice)
show_notes([*shift.notes, *run.data.notes])
parts.show_tables(shift)
