"""Putting tables on a page."""

from typing import Any

import pandas as pd
import streamlit as st


def flatten(table: pd.DataFrame) -> pd.DataFrame:
    return table.set_axis([": ".join(column) for column in table], axis=1)


def show_percentages(table: pd.DataFrame) -> None:
    number = st.column_config.NumberColumn(format="%.1f")
    columns: Any = {0: st.column_config.TextColumn("Task", pinned=True)}
    columns |= dict.fromkeys(range(1, table.shape[1] + 1), number)
    st.dataframe(table, column_config=columns, height="content", row_height=28, placeholder="")


def show_grid(table: pd.DataFrame, across: str) -> None:
    """A study's scores, with tasks down the side."""
    score = "accuracy" if table.accuracy.notna().any() else "consistency"
    st.caption(f"Target {score}, in percent")
    show_percentages(100 * table.pivot_table(score, "task", across, sort=False))
