"""What surrounds every page."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import Page

from dalab.ui import datasets, state
from dalab.ui.text import friendly_errors


def show(page: Page, assets: Path) -> None:
    st.set_page_config(f"{page.title} · dalab", str(assets / "icon.svg"), layout="wide")
    st.logo(assets / "logo.svg", icon_image=assets / "icon.svg", size="large")
    st.html(Path(__file__).with_name("frame.css"))
    st.session_state.setdefault("choices", datasets.opening_choices())
    state.read_url()
    with friendly_errors():
        page.run()
