"""One run: its accuracy, its embedding, its rounds and its ablation, and ways to look closer."""

import streamlit as st

from dalab.plots.plane import usual_view, views
from dalab.plots.scatter import colorings
from dalab.runs.result import solve_cached
from dalab.runtime import idle
from dalab.ui import (
    ahead,
    answer_list,
    answers,
    challenges,
    explore,
    inspection,
    introduction,
    projects,
    take_home,
    widgets,
)
from dalab.ui.picker import pick_run
from dalab.ui.text import friendly_errors

run = pick_run()
idle.claim(run.fit_key)
panels = ["progress", "answer", "replay", "samples", "classes", "terms", "pinned"]
if run.algorithm.diagnoses:
    panels.append("decisions")
titles = {name: name.title() for name in panels} | ({} if run.classes else {"classes": "Values"})
first = "progress" if any(run.data[name].labelled.any() for name in run.targets) else "answer"

challenge, banner = challenges.current("explore"), st.container(key="task")
if not challenge:
    with banner:
        introduction.show_task(run)
with st.container(horizontal=True, vertical_alignment="center"):
    scores = st.container(horizontal=True, vertical_alignment="center", key="scores")
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        kind = widgets.switch("view", "Embedding", views(run.data), usual_view(run.data))
        coloring = widgets.switch("color", "Colour by", colorings(run), "class")
        saving = take_home.popover(run)
remarks = st.container()
with remarks:
    answer_list.show_set_aside(run, projects.answers_of(run))
status = st.container(key="status").empty()
report = explore.reporter(status)
pictures, formula = st.container(key="embeddings"), st.container(key="objective")
with st.container(horizontal=True, vertical_alignment="center"):
    panel = widgets.switch("panel", "Panel", titles, first)
    inspection.buttons(run)
below, curve = st.container(key=f"panel-{panel}"), None
if panel in ("progress", "replay"):
    left, right = below.columns(2)
    curve = left.container(key="curve").empty()

nearest = solve_cached(run.source_only())
rung = explore.rung_at_hand(run, nearest)
result = explore.fit_live(run, rung, curve, report)
with scores:
    explore.show_scores(result)
with formula:
    introduction.show_objective(result)
if challenge:
    with banner:
        challenges.show(challenge, [run])
verdict = explore.VerdictPlaces(result, scores, remarks)
if saving.open:
    with saving:
        take_home.show(result)
with curve or below:
    if curve:
        explore.show_curve(result, rung)
    elif panel == "answer":
        answers.show(result)
    elif panel == "samples":
        inspection.show_samples(result)
    elif panel == "classes":
        if run.classes:
            inspection.show_classes(result, nearest)
        else:
            inspection.show_values(result)
    elif panel == "terms":
        inspection.show_terms(result)
    elif panel == "pinned":
        with friendly_errors():
            inspection.show_pinned(result)
    else:
        inspection.show_decisions(result)


def draw_pictures() -> None:
    with pictures:
        explore.show_embeddings(result, nearest, kind, coloring, panel, report)
    verdict.fill()
    if curve and (best := explore.rung_at_hand(run, nearest)).run != rung.run:
        with curve:
            explore.show_curve(result, best, "over-the-best-rung")


if curve:
    place = right.container(key="ablation")
    explore.show_ablation(result, place, report, draw_pictures)
else:
    draw_pictures()
status.empty()
ahead.prepare(result, kind, coloring, with_ablation=curve is not None)
