"""How the result depends on one parameter, or on two."""

from functools import partial

import pandas as pd
import streamlit as st

from dalab.reports.recipes import sweep_recipe
from dalab.studies.designs import sweep
from dalab.ui import widgets
from dalab.ui.picker import pick_run
from dalab.ui.study import (
    page_heading,
    pick_seeds,
    pick_tasks,
    run_study,
    show_export,
    show_remarks,
)
from dalab.ui.sweep import draw, offer_tuning, pick_grid

run = pick_run()
page_heading("Sensitivity", "How much does a setting matter? Click a point to open it in Explore.")
grid = pick_grid(run)
left, middle, right = st.columns([4, 1, 3], vertical_alignment="bottom")
with left:
    runs = pick_tasks(run)
with middle:
    seeds = pick_seeds()
with right:
    reverse = widgets.toggle(
        "reverse",
        "Score by reverse validation",
        "Adapts back from the predicted target and scores on the sources, which doubles the time. "
        "Otherwise the score is consistency: how well the predictions suit the target's own shape "
        "or, for numbers, agree with AutoDA's.",
    )
score = run.kind.reverse.name if reverse else "consistency"
command, python = sweep_recipe(runs, grid, reverse, seeds)

verdict, figures = st.container(), st.empty()


def draw_so_far(rows: pd.DataFrame) -> None:
    with figures.container():
        draw(rows, runs, grid, score, final=False)


with verdict:
    table = run_study(command, partial(sweep, runs, grid, reverse, seeds), draw_so_far)
    offer_tuning(table, run, grid, score)
    show_remarks(table)
with figures.container():
    draw(table, runs, grid, score, final=True)
show_export(command, python, table)
