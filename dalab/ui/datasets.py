"""The data sets that a visitor may open. A name from the browser is only ever looked up here."""

from contextlib import suppress

import streamlit as st

from dalab import serve
from dalab.data import TITLES, Dataset, in_catalogue, load, title_of
from dalab.data.catalogue import BENCHMARKS, entries
from dalab.data.download import fetch, missing_files
from dalab.errors import InputError
from dalab.runtime.parallel import checkpoint
from dalab.ui import projects, state
from dalab.ui.projects import LOCAL
from dalab.ui.text import literal, worded


def titles() -> dict[str, str]:
    own = {project.id: f"Project: {project.name}" for project in projects.readable()}
    for name in filter(in_catalogue, {state.one("data"), state.one("plane")} - {*TITLES}):
        with suppress(InputError):
            own[name] = title_of(name)
    return own | ({LOCAL: "Your files"} if serve.opening_mark else {}) | TITLES


def is_absent(name: str) -> bool:
    return name in BENCHMARKS and not any(entry.path for entry in entries(name))


def opening_choices() -> dict[str, list[str]]:
    """On the files of `dalab DATA`, a browser goes on with the answers that it gave before."""
    run, mark = serve.opening, serve.opening_mark
    if run is None:
        return {"data": [next(iter(TITLES))]}
    begun = [] if run.answers else [p.id for p in projects.readable() if p.data == mark]
    return run.query() | {"data": [*begun, LOCAL][:1] if mark else [run.data.id]}


def open_dataset(name: str) -> Dataset:
    if not (project := projects.is_project(name) and projects.current()):
        return _shared(serve.opening_mark if name == LOCAL else name)
    if project.data:
        data = _shared(project.data)
    else:
        contents = projects.contents_of(project)
        try:
            data = contents.data(project.reading, lambda *_: checkpoint())
        except InputError:
            raise InputError("Your files need attention. See the Data page.") from None
    projects.resume(project, data)
    return data


def _shared(name: str) -> Dataset:
    """One that belongs to no visitor."""
    if serve.opening and name and name == serve.opening_mark:
        return serve.opening.data
    if name.startswith(serve.MARK):
        raise InputError(
            "This project holds no files: it is for those that were named when dalab was started. "
            "Start dalab on them again, or download the project and upload it with them."
        )
    if not in_catalogue(name):
        raise InputError("That data set is not available here. Choose one in the sidebar.")
    if is_absent(name):
        st.subheader(BENCHMARKS[name].title)
        st.write(f"{BENCHMARKS[name].about} It is not on this computer yet.")
        offer_download(name)
        st.stop()
    return load(name)


def offer_download(name: str) -> None:
    files = missing_files(name)
    if not files:
        return
    label = f"Download {len(files)} missing file{'s' * (len(files) > 1)}"
    if st.button(label, icon=":material/download:", help="Public research data, from GitHub."):
        bar = st.progress(0.0)
        try:
            fetch(
                name, lambda file, done, size: bar.progress(done / max(size, done), literal(file))
            )
        except InputError as error:
            bar.code(worded(error), language=None, wrap_lines=True)
        else:
            st.rerun()
