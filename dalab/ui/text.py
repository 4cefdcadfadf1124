"""Showing text that may have come from a user."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from dalab.errors import InputError


def literal(text: object) -> str:
    """Text that Markdown shows as it is."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
    # Links and icons are found after escapes are read, so a joiner has to break them up.
    return re.sub(r"(?i)(\\:(?=\S)|\\@|www(?=\\\.))", "\\1\u2060", escaped).replace("\n", "  \n")


def show_notes(notes: Iterable[str]) -> None:
    if notes := list(dict.fromkeys(notes)):
        st.caption(":material/info: " + " ".join(map(literal, notes)))


@contextmanager
def friendly_errors() -> Iterator[None]:
    """Show bad input as a message."""
    try:
        yield
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
