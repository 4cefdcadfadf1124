"""Putting tables on a page."""

from typing import Any

import pandas as pd
import streamlit as st

from dalab.data.kinds import CONSISTENCY, Score, kind_of
from dalab.reports.task_names import legend, short_names
from dalab.studies.seeds import seed_count
from dalab.ui.text import literal

# About what a laptop shows of a table's headings. Further columns go to a table below.
CHARACTERS, NARROWEST = 125, 7
LONGEST_TASK = 24  # characters; longer names are shortened


def show_percentages(table: pd.DataFrame, style: str = "%.1f") -> None:
    """Tasks down the side. Columns under one heading stay together, and none is out of view."""
    room = CHARACTERS - min(table.index.str.len().max(), CHARACTERS // 3)
    parts: list[list[Any]] = [[]]
    used = 0
    for heading in table.columns.get_level_values(0).unique():
        names = table[[heading]].columns.get_level_values(-1)
        width = sum(max(len(name), NARROWEST) + 3 for name in names)
        if parts[-1] and used + width > room:
            parts.append([])
            used = 0
        parts[-1].append(heading)
        used += width
    number = st.column_config.NumberColumn(format=style)
    for headings in parts:
        part = table[headings]
        columns: Any = {0: st.column_config.TextColumn("Task", pinned=True)}
        if not part.select_dtypes("number").empty:
            columns |= dict.fromkeys(range(1, part.shape[1] + 1), number)
        st.dataframe(part, column_config=columns, height="content", row_height=28, placeholder="")


def show_grid(table: pd.DataFrame, across: str) -> None:
    """A study's scores, with tasks down the side. Tasks without labels show their consistency."""
    main = kind_of(table).score
    labelled = table.task.isin(table.task[table[main.name].notna()])
    for rows, score, caption in (
        (table[labelled], main, f"Target {main.title}{main.scale}"),
        (table[~labelled], CONSISTENCY, "Targets without labels: consistency, in percent"),
    ):
        if rows[score.name].notna().any():
            _show_scores(rows, across, score, caption)


def _show_scores(rows: pd.DataFrame, across: str, score: Score, caption: str) -> None:
    means = rows.pivot_table(score.name, "task", across, sort=False)
    grid = score.factor * means
    if seed_count(rows) > 1:
        deviations = rows.pivot_table(score.name, "task", across, "std", sort=False)
        spreads = deviations.reindex_like(grid).map(
            lambda d: "" if pd.isna(d) else f" ± {score.figure(d)}"
        )
        grid = means.map(lambda mean: "" if pd.isna(mean) else score.figure(mean)) + spreads
        caption += f": mean ± deviation over {seed_count(rows)} seeds"
    if grid.index.str.len().max() > LONGEST_TASK:
        caption += f". {literal(legend(grid.index))}"
        grid = grid.rename(index=short_names(grid.index))
    st.caption(caption)
    show_percentages(grid, "%.1f" if score.scale else "%.4g")
