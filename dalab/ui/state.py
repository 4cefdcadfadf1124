"""The visitor's choices. The URL holds them all, and every widget is drawn from them."""

from collections.abc import Callable
from urllib.parse import urlencode

import streamlit as st

from dalab.ui import internals

Query = dict[str, list[str]]
TASK = "source", "target", "task", "pin"  # the choices that name domains


def choices() -> Query:
    return st.session_state.choices


def one(name: str, default: str = "") -> str:
    return (choices().get(name) or [default])[0]


def without(*names: str) -> Query:
    return {name: values for name, values in choices().items() if name not in names}


def choose(query: Query) -> None:
    """Replace the choices. The URL follows at the next `publish`."""
    st.session_state.choices = query


def update(name: str, *values: str) -> None:
    choose(choices() | {name: list(values)})


def begin(opening: Callable[[], Query]) -> None:
    """Settle this script run's choices.

    The URL is adopted on arrival, and after Back or Forward. At other times it may be out of date,
    since an action can be sent before the last one's URL has arrived.
    """
    session = st.session_state
    session.arriving = "choices" not in session
    if session.arriving or internals.came_by_history():
        choose(_url() or session.get("choices") or opening())
    if "data" not in choices():
        update("data", *opening()["data"])


def publish() -> None:
    """Write the choices to the URL."""
    session, url = st.session_state, _url()
    if choices() == url == session.get("published", url):
        return
    session.published = choices()
    if session.arriving:  # history.js may not run yet, and Streamlit would add an entry
        script = f"history.replaceState({{}}, '', '?{urlencode(_written(), doseq=True)}')"
        session.scripts.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
    else:
        st.query_params.from_dict(_written())


def go(page: str, query: Query) -> None:
    choose(query)
    st.switch_page(f"pages/{page}.py", query_params=_written())


def _written() -> Query:
    """An emptied list is a choice too, and is written as `name=`."""
    return {name: values or [""] for name, values in choices().items()}


def _url() -> Query:
    return {name: list(filter(None, st.query_params.get_all(name))) for name in st.query_params}
