"""Make a shift in the plane, and watch two methods meet it."""

import streamlit as st

from dalab.lessons.playground.diagnosis import diagnosis_line
from dalab.lessons.playground.setup import SIDES
from dalab.ui import challenges, state
from dalab.ui.playground import controls, stage

st.html(stage.HERE / "page.css")
plane = controls.begin()
runs = controls.runs_of(plane)
stage.claim(runs)
state.publish()

with st.container(key="playground"):
    with st.container(key="shifts"):
        controls.pick_data(plane)
    cases, panels, outcome = (st.container(key=key) for key in ("cases", "stage", "outcome"))
    for side, run in zip(SIDES, runs, strict=True):
        with st.container(key=f"{side}-method"):
            controls.pick_method(side, run)

if not (challenge := challenges.current("playground")):
    with cases:
        controls.show_gallery(plane, runs)
with panels:
    stage.show_stage(plane, runs if plane.is_task else [])
if challenge:
    with cases:
        challenges.show(challenge, runs)
if plane.is_task:
    with outcome:
        line = diagnosis_line(plane, runs[0])
        st.container(key="diagnosis").markdown(line.words, help=line.detail)
        controls.show_links(runs)
    stage.prepare(plane, runs)
