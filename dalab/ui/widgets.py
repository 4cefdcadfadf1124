"""Widgets that show a value which is kept elsewhere, and report what the visitor makes of it.

With each action the browser sends the value of every widget, also one that the server has just
replaced. So the server never sets a widget's value: for another value it draws another widget.
A widget's value then changes only by the visitor's hand.

Streamlit keeps a callback for as long as the tab is open, so callbacks hold no data sets.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from dalab.ui import internals, state
from dalab.ui.text import reported


@dataclass
class _Widget:
    value: Any
    token: str = field(default_factory=lambda: secrets.token_hex(4))


def begin(page: str) -> None:
    if st.session_state.get("widgets-of") != page:
        st.session_state.update({"widgets-of": page, "widgets": {}})


def bind(
    name: str, value: Any, apply: Callable[[Any], object], only_for: Mapping[str, str] = {}
) -> Any:
    """The keywords for a widget that is given `value` to start from. `apply` gets each new value,
    unless the choices in `only_for` have changed in the meantime."""
    return _bind(name, value, lambda _, new: apply(new), only_for)


def _bind(
    name: str, value: Any, apply: Callable[[Any, Any], object], only_for: Mapping[str, str]
) -> Any:
    shown, place = st.session_state.widgets, (name, *only_for.values())
    if place not in shown or shown[place].value != value:
        shown[place] = _Widget(value)
    widget = shown[place]
    key = f"{name}-{widget.token}"

    def changed() -> None:
        old, widget.value = widget.value, st.session_state.get(key, widget.value)
        if old != widget.value and all(state.one(k, v) == v for k, v in only_for.items()):
            apply(old, widget.value)

    return {"key": key, "on_change": reported(changed)}


def button(label: str, key: str, action: Callable[[], object], **options: Any) -> None:
    st.button(label, key, on_click=reported(action), **options)


def select(
    name: str,
    label: str,
    titles: Mapping[Any, str],
    value: Any,
    apply: Callable[[Any], object],
    only_for: Mapping[str, str] = {},
    **options: Any,
) -> None:
    """A select box, which is blank if `value` is not among the keys of `titles`."""
    values = {title: each for each, title in titles.items()}
    shown, words = titles.get(value), list(values)
    bound = bind(name, shown, lambda title: title in values and apply(values[title]), only_for)
    st.selectbox(label, words, None if shown is None else words.index(shown), **bound, **options)


def multiselect(
    name: str,
    label: str,
    titles: Mapping[str, str],
    values: Sequence[str],
    apply: Callable[[Callable[[Sequence[str]], list[str]]], object],
    only_for: Mapping[str, str] = {},
    **options: Any,
) -> None:
    """`apply` gets the visitor's edit as a function, since the list may have changed meanwhile."""

    def changed(old: list[str], new: list[str]) -> None:
        added, removed = [each for each in new if each not in old], {*old} - {*new}
        apply(lambda now: [each for each in dict.fromkeys([*now, *added]) if each not in removed])

    st.multiselect(
        label, list(titles), list(values), format_func=titles.__getitem__, select_all=False,
        **_bind(name, list(values), changed, only_for), **options,
    )  # fmt: skip


def uploader(name: str, label: str, take: Callable[[list[Any]], object], **options: Any) -> None:
    """It hands its files to `take`, and is empty again."""
    widget = st.session_state.widgets.setdefault(name, _Widget(None))
    key = f"{name}-{widget.token}"

    def arrived() -> None:
        given = st.session_state.get(key) or []
        files = [f for f in (given if isinstance(given, list) else [given]) if hasattr(f, "name")]
        if files := [file for file in files if not file.closed]:
            st.session_state.widgets.pop(name, None)
            try:
                take(files)
            finally:
                internals.free_uploads(files)

    st.file_uploader(label, key=key, on_change=reported(arrived), **options)


def switch(name: str, label: str, options: Mapping[str, str], default: str) -> str:
    """A row of buttons whose choice is kept in the URL."""
    value = state.one(name) if state.one(name) in options else default
    st.segmented_control(
        label, list(options), default=value, format_func=options.__getitem__, required=True,
        label_visibility="collapsed", **bind(name, value, lambda new: state.update(name, new)),
    )  # fmt: skip
    return value


def menu(name: str, label: str, options: Mapping[str, str], default: str = "") -> str:
    """A select box whose choice is kept in the URL."""
    value = next(each for each in (state.one(name), default, *options) if each in options)
    select(name, label, options, value, lambda new: state.update(name, new))
    return value


def toggle(name: str, label: str, help: str) -> bool:
    """A toggle whose choice is kept in the URL."""

    def apply(on: bool) -> None:
        state.choose(state.choices() | {name: ["on"]} if on else state.without(name))

    value = state.one(name) == "on"
    st.toggle(label, value, help=help, **bind(name, value, apply))
    return value


def download(
    name: str, content: Callable[[], Any], key: str, label: str = "", **options: Any
) -> None:
    """A button for a file that is made when it is pressed, on behalf of the page's project."""
    context = copy_context()
    st.download_button(
        label or name, lambda: context.copy().run(content), name, key=key, on_click="ignore",
        icon=":material/download:", **options,
    )  # fmt: skip
