"""The visitor's choices. They follow them from page to page, and are mirrored in the URL."""

from collections.abc import Callable
from typing import Any

import streamlit as st

Query = dict[str, list[str]]


def choices() -> Query:
    return st.session_state.setdefault("choices", {})


def one(name: str, default: str = "") -> str:
    return (choices().get(name) or [default])[0]


def choose(query: Query) -> None:
    """Replace the choices. The URL follows at the next `publish`."""
    st.session_state.choices, st.session_state.chose = query, True


def read_url() -> None:
    """Adopt the URL if the visitor brought it: a link, or the browser's back button."""
    url = _url()
    if url and url != st.session_state.get("published") and not st.session_state.get("chose"):
        st.session_state.choices = url


def publish() -> None:
    query = {name: values for name, values in choices().items() if values}
    st.session_state.published, st.session_state.chose = query, False
    if query != _url():
        st.query_params.from_dict(query)


def _url() -> Query:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def bind(name: str, value: Any, apply: Callable[[Any], Query] | None = None) -> dict[str, Any]:
    """Keywords that make a widget show `value`, and store what the visitor picks."""
    key = f"pick-{name}"
    if st.session_state.get(key) != value:
        st.session_state[key] = value

    def store() -> None:
        picked = st.session_state[key]
        choose(apply(picked) if apply else choices() | {name: [str(picked)]})

    return {"key": key, "on_change": store}


def switch(name: str, label: str, options: dict[str, str], default: str) -> str:
    """A row of buttons whose choice is kept in the URL."""
    value = one(name) if one(name) in options else default
    st.segmented_control(
        label, list(options), format_func=options.__getitem__, required=True,
        label_visibility="collapsed", **bind(name, value),
    )  # fmt: skip
    return value


def menu(name: str, label: str, options: dict[str, str], default: str = "") -> str:
    """A select box whose choice is kept in the URL."""
    value = next(each for each in (one(name), default, *options) if each in options)
    st.selectbox(label, list(options), format_func=options.__getitem__, **bind(name, value))
    return value


def toggle(name: str, label: str, help: str) -> bool:
    """A toggle whose choice is kept in the URL."""
    store = bind(name, one(name) == "on", lambda on: choices() | {name: ["on"] * on})
    return st.toggle(label, help=help, **store)
