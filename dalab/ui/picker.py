"""The sidebar: data set, sources, targets, method and parameters."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import streamlit as st

from dalab import serve
from dalab.data import Dataset
from dalab.data.tables.spelling import fold
from dalab.errors import InputError
from dalab.projects.answers import entries_for, from_link
from dalab.runs.estimators.method import Method
from dalab.runs.presets import (
    BENCHMARK_METHOD,
    OWN_DATA_METHOD,
    default_method,
    has_preset,
    preset_note,
)
from dalab.runs.run import Run, show
from dalab.ui import datasets, methods, parameters, projects, state, widgets
from dalab.ui.state import TASK, Query, choices, choose, one, without
from dalab.ui.text import literal


def pick_run() -> Run:
    """Draw the sidebar, and return the run that it describes, with its project's answers."""
    data = pick_data()
    with st.sidebar:
        pick_task(data)
        _pick_preset(data, _pick_method(data).id)
        run = run_in(choices(), data)
        _pick_parameters(run)
    choose(query_for(run))
    if "answer" in choices():
        _take_linked_answers(run)
    if project := projects.current():
        projects.save_run(project, run)
    state.publish()
    return run.with_answers(projects.answers_of(run).given)


def current_run() -> Run:
    """The same for a callback, which draws nothing."""
    data = datasets.open_dataset(one("data"))
    run = run_in(choices(), data)
    return run.with_answers(projects.answers_of(run).given)


def _take_linked_answers(run: Run) -> None:
    texts = choices()["answer"]
    choose(without("answer"))
    if not projects.current() and (found := from_link(run, texts)):
        projects.record(one("data"), entries_for(run, run.with_answers(found).answers))
    else:
        st.toast("The link's answers are for other rows, and were ignored.")


def method_in(query: Query, data: Dataset) -> str:
    """One that cannot predict this data's kind of label gives way to the default."""
    name = (query.get("method") or [default_method(data)])[0]
    unsuited = methods.offered().keys() - methods.offered(data.label_kind).keys()
    return default_method(data) if name in unsuited else name


def run_in(query: Query, data: Dataset) -> Run:
    """The run that a URL's query describes."""
    method = methods.find(method_in(query, data))
    preset = query.get("preset") == ["paper"] and has_preset(method.id, data.id)
    run = Run(data, *task_in(query, data), method, preset=preset)
    for name in run.algorithm.parameters():
        try:
            run = (
                _within_controls(run.parse({name: query[name][0]}), name)
                if query.get(name)
                else run
            )
        except InputError as error:
            st.toast(f"A value was ignored: {literal(error)}")
    return run


def _within_controls(run: Run, name: str) -> Run:
    """A project may hold a weight beyond its slider, and `dalab --set` anything."""
    param, value = run.parameter(name), run.settings[name]
    vouched = [run.defaults[name], serve.opening and serve.opening.settings.get(name)]
    if run.algorithm.built_in and param.scale != "count" and (project := projects.current()):
        vouched.append(project.parameters.get(name))
    shown = [show(each) for each in vouched if isinstance(each, str | int | float)]
    if name != parameters.SEED and not param.offers(value) and show(value) not in shown:
        raise InputError(
            f"Here {name} goes from {param.low:g} to {param.high:g}, not {show(value)}."
        )
    return run


def task_in(query: Query, data: Dataset) -> tuple[list[str], list[str]]:
    return data.complete_task(query.get("source"), query.get("target"))


def query_for(run: Run, name: str = "") -> Query:
    """The visitor's choices, with `run` in place of the current one. `name` is that of its data
    set in the URL, if that is another one."""
    kept = on_data(name or one("data"))
    rest = {
        key: kept[key]
        for key in kept
        if key not in {*run.query(), "preset", *methods.parameter_names()}
    }
    return run.query() | {"data": kept["data"]} | rest


def open_in(page: str, run: Run, name: str = "", more: Mapping[str, list[str]] = {}) -> None:
    state.go(page, query_for(run, name) | dict(more))


def on_data(name: str) -> Query:
    """The choices for a data set. Another one starts from its own task and defaults."""
    if name == one("data"):
        return choices()
    query = without(*TASK, "preset", *methods.parameter_names()) | {"data": [name]}
    was_own = projects.is_project(one("data")) or one("data") == projects.LOCAL
    # A method that was only the default gives way to the new data's default, or to its project's.
    if projects.is_project(name) or one("method") == (
        OWN_DATA_METHOD if was_own else BENCHMARK_METHOD
    ):
        query.pop("method", None)
    return query


def pick_data() -> Dataset:
    name = one("data")
    with st.sidebar:
        widgets.select(
            "data", "Data set", datasets.titles(), name, lambda new: choose(on_data(new))
        )
    if datasets.is_absent(name):  # the page ends with the offer to download it
        state.publish()
    data = datasets.open_dataset(name)
    if data.absent:
        with st.sidebar:
            datasets.offer_download(data.id)
    return data


def _sides(data: Dataset) -> dict[str, list[str]]:
    spelling = {fold(name): name for name in data}
    return {
        side: [name if name in data.domains else spelling.get(fold(name), name) for name in names]
        for side, names in zip(("source", "target"), task_in(choices(), data), strict=True)
    }


def _move(side: str, other: str, edit: Callable[[Sequence[str]], list[str]]) -> None:
    """A domain picked on one side leaves the other, where a free one may take its place."""
    data = datasets.open_dataset(one("data"))
    sides = _sides(data)
    picked = [name for name in edit(sides[side]) if name in data.domains]
    left = [name for name in sides[other] if name not in picked]
    if sides[other] and not left:
        free = [name for name in data if name not in picked]
        if len(sides[side]) == 1 and (side == "target" or not free):
            picked, left = sides[other], sides[side]  # the two sides swap
        else:
            left = [n for n in free if other == "target" or data[n].labelled.any()][:1]
    choose(choices() | {side: picked, other: left})


def pick_task(data: Dataset) -> None:
    sides = _sides(data)
    for side, other, help in (
        ("source", "target", "Labelled domains to learn from."),
        ("target", "source", "Domains to label. Their own labels, if any, only score the result."),
    ):
        known = [name for name in dict.fromkeys(sides[side]) if name in data.domains]
        widgets.multiselect(
            side, f"{side.title()}s", {name: name for name in data}, known,
            partial(_move, side, other), {"data": one("data")}, help=help,
        )  # fmt: skip


def _pick_method(data: Dataset) -> Method:
    def apply(id_: str) -> None:
        choose(without(*methods.parameter_names()) | {"method": [id_]})

    offered, name = methods.offered(data.label_kind), method_in(choices(), data)
    known = offered.get(name) or offered.get(name.strip().lower())
    titles = {id_: method.title for id_, method in offered.items()}
    help = literal(known.suited_to(data.label_kind).summary()) if known else None
    widgets.select("method", "Method", titles, known and known.id, apply, help=help)
    return methods.find(name)


def _pick_preset(data: Dataset, method: str) -> None:
    def apply(on: bool) -> None:
        choose(
            without("preset", *methods.parameter_names()) | ({"preset": ["paper"]} if on else {})
        )

    if has_preset(method, data.id):
        on, help = one("preset") == "paper", "The setting for this benchmark's table."
        bound = widgets.bind("preset", on, apply, {"data": one("data")})
        st.toggle("Paper preset", on, help=f"{help} {preset_note(data.id)}", **bound)


def _pick_parameters(run: Run) -> None:
    declared = run.algorithm.parameters()
    front = [name for name, param in declared.items() if param.main]
    for name in front:
        parameters.control(run, name)
    more = st.expander("More settings", key="more-settings", on_change="rerun")
    if more.open:
        with more:
            for name in declared:
                if name not in front:
                    parameters.control(run, name)
    with st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    ):
        widgets.button(
            "Reset", "reset", lambda: choose(without(*methods.parameter_names())),
            icon=":material/restart_alt:", type="tertiary", disabled=not run.params,
        )  # fmt: skip
        st.page_link("pages/learn.py", label="New to this?", icon=":material/school:")
