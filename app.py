"""dalab in the browser: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from dalab.ui import frame, server, upkeep

HERE = Path(__file__).resolve().parent
PAGES = (
    "explore", "playground", "shift", "sensitivity", "ablation", "compare", "reproduce", "data",
    "learn",
)  # fmt: skip


def main() -> None:
    pages = [st.Page(HERE / "pages" / f"{name}.py", title=name.title()) for name in PAGES]
    frame.show(st.navigation(pages, position="top"), HERE / "assets")


# With a callable, a first visit by deep link goes through the navigation too.
app = st.App(main, lifespan=upkeep.lifespan, routes=server.ROUTES, middleware=server.MIDDLEWARE)
