"""What each part of a method, and each source, contributes."""

from functools import partial

import streamlit as st

from dalab.data.kinds import main_score
from dalab.plots.bars import ablation_bars
from dalab.reports.comparison import ladder_words
from dalab.reports.recipes import ablate_recipe
from dalab.studies.designs import ablate
from dalab.ui import widgets
from dalab.ui.charts import chart
from dalab.ui.picker import pick_run
from dalab.ui.study import (
    page_heading,
    pick_seeds,
    pick_tasks,
    run_study,
    show_export,
    show_remarks,
)
from dalab.ui.tables import show_grid
from dalab.ui.text import literal

run = pick_run()
page_heading("Ablation", "Take one thing away and refit.")
left, middle, right = st.columns([3, 4, 1], vertical_alignment="bottom")
with left:
    by = widgets.switch(
        "drop", "Drop", {"parts": "The method's parts", "sources": "The sources"}, "parts"
    )
with middle:
    runs = pick_tasks(run)
with right:
    seeds = pick_seeds()

if by == "parts" and not run.algorithm.ablations:
    st.info(f"{run.algorithm.title} has no parts to drop. Choose another method, or drop sources.")
    st.stop()
if by == "sources" and all(len(each.sources) == 1 for each in runs):
    st.info("Choose two or more sources in the sidebar to see what each contributes.")
    st.stop()

command, python = ablate_recipe(runs, by, seeds)
table = run_study(command, partial(ablate, runs, by, seeds))
show_remarks(table)
if words := ladder_words(table):
    st.markdown(literal(words))
with st.container(key="bars"):
    chart(ablation_bars(table), "ablation")
side = "left" if main_score(table).sign > 0 else "right"
if by == "parts":
    st.caption(
        f"A bar to the {side} shows how much that part was helping. The last bar is the best score "
        "without the method."
    )
else:
    st.caption(
        f"An “only” bar to the {side} shows how much the other sources were helping. "
        f"A “without” bar to the {side} shows how much that source was helping."
    )
show_grid(table, "variant")
show_export(command, python, table)
