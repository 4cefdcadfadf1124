"""What surrounds every page."""

import threading
from functools import partial
from pathlib import Path

import streamlit as st

from dalab.errors import InputError
from dalab.projects.store import GONE
from dalab.runtime import cache, idle
from dalab.runtime.parallel import interruptible
from dalab.ui import datasets, projects, state, widgets
from dalab.ui.text import friendly_errors, show_messages

SCRIPT = "".join(Path(__file__).with_name(name).read_text() for name in ("history.js", "keys.js"))


def show(page: st.Page, assets: Path) -> None:
    # Nothing is drawn before the choices are settled: see `ActionsInTurn`.
    state.begin(datasets.opening_choices)
    projects.begin()
    widgets.begin(page.title)
    st.set_page_config(f"{page.title} · dalab", str(assets / "icon.svg"), layout="wide")
    st.logo(assets / "logo.svg", icon_image=assets / "icon.svg", size="large")
    st.html(Path(__file__).with_name("frame.css"))
    st.session_state.scripts = st.container(key="scripts")
    st.session_state.scripts.html(f"<script>{SCRIPT}</script>", unsafe_allow_javascript=True)
    with st.container(key="messages"):
        show_messages()
    stale = partial(_yield, threading.current_thread())
    with friendly_errors(), interruptible(stale), idle.visitor_at_work():
        page.run()
    state.publish()
    st.session_state.messages = []


def _yield(script: threading.Thread) -> None:
    """Streamlit ends a stale script, or one whose tab has closed, when that reads its state."""
    if threading.current_thread() is script:
        st.session_state.get("choices")
        if cache.is_orphaned():
            raise InputError(GONE)
