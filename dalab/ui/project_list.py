"""The Data page's list of projects: open, rename, download and delete."""

import math
import re
import time
from functools import partial

import streamlit as st

from dalab.data.readers.folder import PROJECT_SUFFIX
from dalab.errors import count_of
from dalab.projects import snapshots
from dalab.projects.archive import to_file
from dalab.projects.project import MAX_NAME, Project
from dalab.runs.run import Run
from dalab.ui import datasets, projects, state, widgets
from dalab.ui.picker import on_data
from dalab.ui.text import literal

ROWS, ROW_HEIGHT = 4, 42  # that are shown without scrolling


def show(run: Run | None) -> None:
    """`run` is the open project's, as this tab has it."""
    found = sorted(projects.readable(), key=lambda project: project.id != state.one("data"))
    if found:
        height = ROWS * ROW_HEIGHT + 20 if found[ROWS:] else None
        with st.container(border=True, gap="xxsmall", height=height or "content", key="projects"):
            for project in found:
                _row(project, run if project.id == state.one("data") else None)
    if unread := len(projects.tab().store.ids()) - len(found):
        st.warning(
            f"{count_of(unread, 'project')} cannot be read here: damaged, or from a newer dalab."
        )


def terms() -> str:
    """What the visitor must know about where their work is kept."""
    limits = projects.tab().store.limits
    if not projects.tab().has_cookie:
        return "This browser keeps no cookie, so a reload loses your projects. Download them."
    words = "Projects are saved at each change, on the computer that runs dalab, for this browser "
    words += "alone. They stay until you delete them"
    if limits.days < math.inf:
        words += f", or leave one unused for {limits.days:g} days"
    return words + (
        f". Yours may take {limits.browser:g} GB." if limits.browser < math.inf else "."
    )


def close() -> None:
    state.choose(on_data(next(iter(datasets.TITLES))))


def _row(project: Project, run: Run | None) -> None:
    id_, is_open = project.id, project.id == state.one("data")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=id_):
        badge = " :blue-badge[open]" * is_open
        st.markdown(f"**{literal(project.name)}**{badge} :gray[{_about(project)}]", width="stretch")
        if is_open:
            widgets.button(
                "Close", f"close-{id_}", close, size="small", help="To start another project"
            )
        else:
            widgets.button("Open", f"open-{id_}", partial(_open, id_), size="small")
        with st.popover("Rename", size="small"):
            rename = widgets.bind(f"name-{id_}", project.name, partial(_rename, id_))
            st.text_input("Name", project.name, MAX_NAME, **rename)
        offer_file(project, run, "Download", size="small")
        with st.popover("Delete", size="small"):
            st.write("Its files and answers are deleted for good.")
            widgets.button(
                "Delete this project", f"delete-{id_}", partial(_delete, id_), type="primary"
            )


def offer_file(project: Project, run: Run | None, label: str, size: str = "medium") -> None:
    store, id_ = projects.tab().store, project.id

    def content() -> bytes:
        now = store.get(id_)
        return to_file(now.with_run(run) if run else now)

    name = re.sub(r"[^\w-]+", "-", project.name).strip("-") or "project"
    files = "" if project.files else " Its data is named, not included."
    help = f"One file that opens on another Data page, or in the command.{files}"
    widgets.download(name + PROJECT_SUFFIX, content, f"file-{id_}", label, help=help, size=size)


def _about(project: Project) -> str:
    store = projects.tab().store
    last = {entry.subject: entry.answer for entry in project.answers}
    counts = {
        "file": len(snapshots.items(project.files)),
        "answer": sum(answer is not None for answer in last.values()),
    }
    used = time.strftime("last used %Y-%m-%d %H:%M", time.localtime(store.last_used(project.id)))
    kept = "does not expire" if store.limits.days < math.inf and not project.expires else ""
    held = [count_of(count, noun) for noun, count in counts.items() if count]
    return ", ".join(filter(None, [*held, used, kept]))


def _open(id_: str) -> None:
    state.choose(on_data(id_))
    project = projects.tab().store.get(id_)
    if project.method and not project.awaiting and (project.data or snapshots.items(project.files)):
        state.go("explore", state.choices())


def _rename(id_: str, name: str) -> None:
    projects.change(id_, lambda project: project.named(name))


def _delete(id_: str) -> None:
    projects.tab().store.delete(id_)
    if state.one("data") == id_:
        close()
