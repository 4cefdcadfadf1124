"""Starting the app."""

import hashlib
import runpy
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dalab.runs.estimators.method import Method
    from dalab.runs.run import Run

# What `dalab DATA` was started on. Every visitor opens on it.
opening: Run | None = None
# What projects know that run's data by. Empty if it is just one of the catalogue's.
MARK, opening_mark = "started on ", ""
hosted = False  # whether `--host` was given
# The methods that `dalab --method module:Class` added. Nothing else can add one.
added: Sequence[Method] = ()


def app_script() -> Path:
    """app.py: at the top of a checkout, or inside the installed package."""
    package = Path(__file__).resolve().parent
    packaged = package / "_app" / "app.py"
    return packaged if packaged.exists() else package.parent / "app.py"


def _without_paths(run: Run) -> Run:
    """Visitors are shown the files' names, and not where the server keeps them."""
    from dalab.data import as_path

    names = [as_path(Path(path).resolve().name) for path in run.data.origin]
    return replace(run, data=run.data.renamed(names)) if names else run


def serve(host: str | None, port: int | None, run: Run | None, methods: Sequence[Method]) -> None:
    """The same as `streamlit run app.py`, so Streamlit's own settings apply."""
    global opening, opening_mark, hosted, added
    opening, hosted, added = run, host is not None, methods
    if run and (run.data.origin or run.answers):
        places = [str(Path(path).resolve()) for path in run.data.origin]
        opening_mark = MARK + hashlib.sha256(repr(places or run.data.id).encode()).hexdigest()[:16]
        opening = _without_paths(run)
    options = {"--server.address": host, "--server.port": port}
    flags = [f"{flag}={value}" for flag, value in options.items() if value is not None]
    sys.argv = ["streamlit", "run", str(app_script()), *flags]
    runpy.run_module("streamlit", run_name="__main__")
