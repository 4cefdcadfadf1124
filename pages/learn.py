"""Short lessons, each with one control, one picture and one challenge."""

from functools import partial

import streamlit as st

from dalab.lessons import LESSONS
from dalab.runtime.cache import remember
from dalab.ui import challenges, state, widgets
from dalab.ui.charts import chart
from dalab.ui.picker import query_for

names = list(LESSONS)
name = state.one("lesson") if state.one("lesson") in LESSONS else names[0]
st.sidebar.radio(
    "Lessons",
    names,
    names.index(name),
    format_func=lambda each: (
        f"{names.index(each) + 1} · {LESSONS[each].title}"
        + " :green[:material/check_circle:]" * (each in challenges.solved())
    ),
    **widgets.bind("lesson", name, partial(state.update, "lesson")),
)
lesson = LESSONS[name]
st.header(lesson.title, anchor=False)
st.write(lesson.intro)
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(f"**{lesson.control}**")
    choice = widgets.switch(
        name, lesson.control, {each: each for each in lesson.options}, lesson.start
    )
state.publish()

scene = remember((name, choice), lambda: lesson.scene(choice))
with st.container(key="lesson"):
    chart(scene.figure, f"lesson-{name}")
words, formula = st.columns([3, 2] if scene.formula else [99, 1], vertical_alignment="center")
words.write(scene.text)
if scene.formula:
    formula.latex(scene.formula)
    formula.caption(scene.symbols)
with st.container(border=True, horizontal=True, vertical_alignment="center", key="challenge"):
    done = " :green[Solved.]" * (name in challenges.solved())
    st.markdown(f"**Challenge.** {lesson.challenge.task}{done}", width="stretch")
    start = partial(challenges.start, name)
    widgets.button("Try it", f"try-{name}", start, type="primary", icon=":material/flag:")
with st.container(horizontal=True):
    query = query_for(scene.run, scene.run.data.id)
    explore, shift = (partial(state.go, page, query) for page in ("explore", "shift"))
    widgets.button(
        "Open in Explore", f"explore-{name}-{choice}", explore, icon=":material/open_in_new:"
    )
    if name == "harm":
        widgets.button("Open in Shift", f"shift-{choice}", shift, icon=":material/troubleshoot:")
    if name != names[-1]:
        onward = partial(state.update, "lesson", names[names.index(name) + 1])
        widgets.button("Next lesson", f"next-{name}", onward)
