"""The browser's projects, and the one that this tab has open. Its id is the URL's `data`."""

import gc
import secrets
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakSet, WeakValueDictionary

import pyarrow as pa
import streamlit as st

from dalab import serve
from dalab.data import Dataset, as_path, title_of
from dalab.data.readers.folder import visible_in
from dalab.errors import InputError
from dalab.projects.answers import Answers, Entry, entries_for
from dalab.projects.contents import Contents
from dalab.projects.project import Project
from dalab.projects.store import Change, Store
from dalab.runs.run import Run
from dalab.runtime import cache
from dalab.ui import internals, methods, server, state

LOCAL = "local"  # the name in the URL of the run that `dalab DATA` was started on


@dataclass(eq=False)
class Tab:
    """What a tab remembers to save work. None of it would be missed."""

    store: Store
    has_cookie: bool
    session: str
    used: frozenset[Path] = frozenset()  # the projects that it has shown
    on_screen: Path | None = None
    contents: Contents | None = None
    domains: dict[str, object] = field(default_factory=dict)  # by project, as it last showed them
    runs: dict[str, object] = field(default_factory=dict)  # likewise
    tasks: dict[str, object] = field(default_factory=dict)
    continued: dict[str, str] = field(default_factory=dict)  # the project that answers began


_lock = threading.Lock()
_tabs: WeakSet[Tab] = WeakSet()
_contents: WeakValueDictionary[Path, Contents] = WeakValueDictionary()


def tab() -> Tab:
    if "tab" not in st.session_state:
        secret = st.context.cookies.get(server.COOKIE, "")
        known = bool(server.SECRET.fullmatch(secret))
        store = Store.of(secret if known else secrets.token_hex(32), server.limits())
        st.session_state.tab = own = Tab(store, known, internals.session_id())
        with _lock:
            _tabs.add(own)
    return st.session_state.tab


def is_project(name: str) -> bool:
    return name.startswith("project-")


def readable() -> list[Project]:
    found, store = [], tab().store
    for id_ in store.ids():
        with suppress(InputError):
            found.append(store.get(id_))
    return found


def current() -> Project | None:
    """The open project. All that is computed from here on is kept on its behalf."""
    if not is_project(name := state.one("data")):
        return None
    own = tab()
    project = own.store.get(name)
    assert project.folder
    own.store.use(name)
    own.used |= {project.folder}
    cache.project.set(project.folder)
    return project


def change(
    id_: str, change: Change = lambda p: p, edit: Callable[[Path], object] | None = None
) -> Project:
    return tab().store.change(id_, change, edit)


def contents_of(project: Project) -> Contents:
    """Tabs that show the same files share them, for as long as one of them does."""
    if not project.files or not (paths := visible_in(project.files)):
        raise InputError("This project has no files. Add them on the Data page.")
    own = tab()
    with _lock:
        fresh = Contents(paths, [as_path(path.name) for path in paths])
        own.contents = _contents.setdefault(project.files, fresh)
    return own.contents


def release_deleted() -> None:
    """Frees what the server and its tabs hold of projects that are gone."""
    with _lock:
        tabs, contents = list(_tabs), dict(_contents)
    gone = {folder for own in tabs for folder in own.used if not folder.exists()}
    for files, each in contents.items():
        if files.parent in gone:
            each.clear()
    for own in tabs:
        if gone & own.used:
            internals.free_session(own.session, own.on_screen in gone)
            own.used -= gone
        for folder in gone:
            own.store.forget(folder.name)
    for folder in gone:
        cache.forget(folder)
    if gone:
        gc.collect()
        pa.default_memory_pool().release_unused()


def begin() -> None:
    """Back from a first answer leads to the data set's own name, but must not drop the answers."""
    own, name = tab(), state.one("data")
    cache.project.set(None)
    release_deleted()
    if name in own.continued and internals.came_by_history():
        state.update("data", own.continued[name])
    else:
        own.continued.pop(name, None)
    own.on_screen = own.store.folder / state.one("data")


def resume(project: Project, data: Dataset) -> None:
    """Takes from the project what the choices lack, or have out of date."""
    own, query = tab(), state.choices()
    domains = [(name, bool(data[name].labelled.any())) for name in data]
    named = [*query.get("source", ()), *query.get("target", ())]
    if (
        own.domains.setdefault(project.id, domains) != domains
        or not {*named} <= {*data}
        or not query.keys() & {"source", "target"}
    ):
        sources, targets = project.task(data)
        task = {"source": sources, "target": targets} if project.targets else {}
        state.choose(state.without(*state.TASK) | task)
        own.domains[project.id], own.tasks[project.id] = domains, (sources, targets)
    if project.method and "method" not in query:
        names = methods.parameter_names() & project.parameters.keys()
        state.choose(
            state.choices()
            | {"method": [project.method]}
            | ({"preset": ["paper"]} if project.preset else {})
            | {name: [str(project.parameters[name])] for name in sorted(names)}
        )


def save_task(project: Project, run: Run) -> None:
    """If the visitor has changed it in this tab."""
    task, tasks = ([*run.sources], [*run.targets]), tab().tasks
    if tasks.get(project.id) != task and not st.session_state.arriving:
        change(project.id, lambda now: now.with_task(run))
    tasks[project.id] = task


def save_run(project: Project, run: Run) -> None:
    """Likewise. A tab that only shows its run again leaves another's in place."""
    own, query = tab(), run.query()
    changed = own.runs.get(project.id) != query and not st.session_state.arriving
    if changed or project.awaiting or not project.method:
        change(project.id, lambda now: now.with_run(run))
    own.runs[project.id], own.tasks[project.id] = query, ([*run.sources], [*run.targets])


def draft(name: str) -> Project:
    """The project that a first answer makes of a data set that has none."""
    opening = serve.opening
    if name != LOCAL or not opening:
        return Project(f"{title_of(name)}, answered", name)
    title = " ".join(opening.data.origin) or opening.data.title
    answers = entries_for(opening, opening.answers)
    return Project("", serve.opening_mark, opening.data.reading, answers=answers).named(title)


def answers_of(run: Run) -> Answers:
    return Answers.of((current() or draft(state.one("data"))).answers, run)


def change_answers(name: str, edit: Change) -> None:
    """`name` is the data set's in the URL. If that is no project yet, it becomes one."""
    own = tab()
    if is_project(id_ := own.continued.get(name, name)):
        change(id_, edit)
        return
    own.continued[name] = own.store.create(edit(draft(name))).id
    if state.one("data") == name:
        state.update("data", own.continued[name])


def record(name: str, entries: Sequence[Entry]) -> None:
    change_answers(name, lambda project: project.with_entries(entries))
