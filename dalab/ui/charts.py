"""Putting figures on a page."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from dalab.ui import state
from dalab.ui.text import reported

COMPONENT: dict[str, Any] = {
    "html": '<div class="chart" role="figure" data-testid="stPlotlyChart"><div></div></div>',
    "js": Path(__file__).with_name("chart.js").read_text(encoding="utf-8"),
    "isolate_styles": False,
}


def chart(
    figure: go.Figure | str,
    name: str,
    key: str = "",
    on_pick: Callable[[list[Any]], object] | None = None,
) -> list[Any]:
    """Draw a figure, or its JSON. The camera button saves it in the format that the visitor chose.

    `on_pick` gets the `customdata` of the marks that are clicked or circled, and an empty list for
    a double click. The script run that follows gets the same as this call's value.
    """
    key, kind = f"{key or name}-chart", "svg" if state.one("figures") == "svg" else "png"

    def marks() -> list[Any]:
        found = st.session_state[key].get("picked")
        return found if isinstance(found, list) else []

    saving = {"format": kind, "filename": name, "scale": 2 if kind == "png" else 1}
    data = {
        "figure": figure if isinstance(figure, str) else figure.to_json(validate=False),
        "name": name.replace("-", " "),
        "saving": saving,
        "picks": on_pick is not None,
    }
    picked = reported(lambda: on_pick and on_pick(marks()))
    st.components.v2.component("chart", **COMPONENT)(key=key, data=data, on_picked_change=picked)
    return marks()
