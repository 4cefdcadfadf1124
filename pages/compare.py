"""Methods side by side, with intervals."""

from functools import partial

import streamlit as st

from dalab.plots.comparison import convergence, scores
from dalab.reports.comparison import readable, scope
from dalab.reports.recipes import compare_recipe
from dalab.reports.tables import to_csv, to_latex
from dalab.studies.designs import USUAL, compare
from dalab.studies.summary import ALL_SOURCES, summarize
from dalab.ui import state, widgets
from dalab.ui.charts import chart
from dalab.ui.methods import offered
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

run = pick_run()
page_heading(
    "Compare",
    f"{run.algorithm.title} runs as set in the sidebar, and the other methods with their "
    f"{'presets, if any' if run.preset else 'defaults'}. Each is judged against the best "
    "score without a method.",
)
asked = state.choices().get("methods", [*USUAL, run.method])
known = offered(run.kind)
names = [name for name in dict.fromkeys(asked) if name in known]
methods = [known[name] for name in names]
left, middle, narrow, right = st.columns([3, 2, 0.7, 1.3], vertical_alignment="bottom")
with left:
    widgets.multiselect(
        "methods", "Methods", {name: kind.title for name, kind in known.items()}, names,
        lambda edit: state.update("methods", *edit(state.choices().get("methods", names))),
    )  # fmt: skip
with middle:
    runs = pick_tasks(run)
with narrow:
    seeds = pick_seeds()
with right:
    singles = widgets.toggle(
        "singles", "Single sources", "Also fit each source alone, and show the best."
    )
if not methods:
    st.info("Choose the methods to compare.")
    st.stop()

command, python = compare_recipe(runs, methods, singles, seeds)
table = run_study(command, partial(compare, runs, methods, singles, seeds))
show_remarks(table)
summary = summarize(table)
st.table(readable(summary), hide_index=True, border="horizontal")
left, right = st.columns(2)
with left.container(key="intervals"):
    chart(scores(summary), "comparison")
with right.container(key="convergence"):
    chart(convergence(table), "convergence")
if len(runs) > 1:
    show_grid(table[table.variant == ALL_SOURCES], "title")
st.caption(
    f"{scope(summary)} The intervals are over the target's rows, in pairs for a gain. They do "
    "not cover other seeds, settings or sources."
)
show_export(
    command,
    python,
    table,
    {"summary.csv": partial(to_csv, summary), "table.tex": partial(to_latex, table)},
)
