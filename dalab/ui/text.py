"""Showing text that may have come from a user, and telling the visitor what failed."""

import logging
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from dalab.errors import InputError
from dalab.projects import store
from dalab.runtime.files import cache_folder

# Where the page has what Python has as a keyword.
CONTROLS = {
    "label_column": "Label column",
    "label_kind": "Label kind",
    "domain_column": "Domain column",
    "ignore_columns": "Feature columns",
    "keep_columns": "Columns to keep",
    "header": "Header row",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
    "text_model": "Text model",
    "target": "They belong to",
}


def worded(error: InputError) -> str:
    return without_paths(error.worded(lambda keyword: f"under {CONTROLS.get(keyword, keyword)}"))


def without_paths(text: str) -> str:
    """Of a path on the server, only the last name is left."""
    roots = (
        store.root(),
        cache_folder(""),
        tempfile.gettempdir(),
        sys.prefix,
        Path.cwd(),
        Path.home(),
    )
    known = "|".join(re.escape(str(root)) for root in roots if len(Path(root).parts) > 1)
    return re.sub(
        rf"(?<![\w/:.])(?:{known}|(?=/[\w.-]+/[\w.-]+/))(?:[/\\][^\s/\\'\"]+)*[/\\]", "", text
    )


def literal(text: object) -> str:
    """Text that Markdown shows as it is."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
    # Links and icons are found after escapes are read, so a joiner has to break them up.
    return re.sub(r"(?i)(\\:(?=\S)|\\@|www(?=\\\.))", "\\1\u2060", escaped).replace("\n", "  \n")


def show_notes(notes: Iterable[str]) -> None:
    if notes := list(dict.fromkeys(notes)):
        st.caption(":material/info: " + " ".join(map(literal, notes)))


def failure(error: Exception) -> str:
    """What to tell the visitor. A fault of dalab's own goes to the log with its traceback."""
    if isinstance(error, InputError):
        return worded(error)
    logging.getLogger("dalab").error("A page failed.", exc_info=error)
    cause = "the server ran out of memory" if isinstance(error, MemoryError) else "of a fault"
    cause += "" if isinstance(error, MemoryError) else f" in the program ({type(error).__name__})"
    return (
        f"This could not be finished, because {cause}. The server's log has the details. "
        "Your projects are saved, and you can go on with other settings."
    )


@contextmanager
def friendly_errors() -> Iterator[None]:
    """Show a failure as a message, in place of the rest of the block."""
    try:
        yield
    except Exception as error:
        st.error(literal(failure(error)), icon=":material/error:")


def reported(action: Callable[[], object]) -> Callable[[], None]:
    """The same for a callback, whose message is shown above the page."""

    def attempt() -> None:
        try:
            action()
        except Exception as error:
            tell(failure(error), "error")

    return attempt


def tell(words: str, kind: str = "info") -> None:
    st.session_state.setdefault("messages", []).append((kind, words))


def show_messages() -> None:
    """They stay until a page has been drawn to its end."""
    for kind, words in dict.fromkeys(st.session_state.get("messages", ())):
        getattr(st, kind)(literal(words), icon=f":material/{kind}:")
