"""The sidebar: data set, sources, targets, method and parameters."""

from functools import partial
from typing import Any

import streamlit as st

from dalab.data import Dataset
from dalab.errors import InputError
from dalab.methods import METHODS
from dalab.methods.params import Value
from dalab.study.presets import default_method, has_preset
from dalab.study.run import Run, show
from dalab.ui import datasets, state
from dalab.ui.state import Query, bind, choices, one
from dalab.ui.text import literal

PARAMETERS = {name for method in METHODS.values() for name in method.parameters()}


def pick_run() -> Run:
    """Draw the sidebar, and return the run that it describes."""
    data = pick_data()
    with st.sidebar:
        sources, targets = _pick_task(data)
        method = one("method", default_method(data)).lower()
        _pick_method(method)
        run = Run(data, sources, targets, method, preset=_pick_preset(data, method))
        for name in choices().keys() & run.kind.parameters().keys():
            try:
                run = run.parse({name: one(name)})
            except InputError as error:
                st.toast(f"The link's value was ignored: {literal(error)}")
        _pick_parameters(run)
    state.choose(query_for(run))
    state.publish()
    return run


def query_for(run: Run) -> Query:
    """The visitor's choices, with `run` in place of the current one."""
    return run.query() | {"data": [one("data")]} | _without(*run.query(), "preset", *PARAMETERS)


def open_in_explore(run: Run) -> None:
    state.choose(query_for(run))
    st.switch_page("pages/explore.py")


def _without(*names: str) -> Query:
    return {name: values for name, values in choices().items() if name not in names}


def _restart(name: str, value: str) -> Query:
    """A new method or data set starts from its own defaults."""
    task = ("source", "target", "task", "preset") if name == "data" else ()
    return _without(*task, *PARAMETERS) | {name: [value]}


def pick_data() -> Dataset:
    titles = datasets.titles()
    name = choices().setdefault("data", [next(iter(titles))])[0]
    st.sidebar.selectbox(
        "Data set", list(titles), format_func=titles.__getitem__,
        **bind("data", name if name in titles else None, partial(_restart, "data")),
    )  # fmt: skip
    data = datasets.open_dataset(name)
    if data.absent:
        with st.sidebar:
            datasets.offer_download(name)
    return data


def _pick_task(data: Dataset) -> tuple[list[str], list[str]]:
    task = data.complete_task(choices().get("source"), choices().get("target"))
    sides = dict(zip(("source", "target"), task, strict=True))

    def move(side: str, other: str, picked: list[str]) -> Query:
        """A domain picked on one side leaves the other. If none is left there, the sides swap."""
        left = [name for name in sides[other] if name not in picked]
        if sides[other] and not left:
            picked, left = sides[other], sides[side]
        return choices() | {side: picked, other: left}

    for side, other, help in (
        ("source", "target", "Labelled domains to learn from."),
        ("target", "source", "Domains to label. Their own labels, if any, only score the result."),
    ):
        known = [name for name in dict.fromkeys(sides[side]) if name in data.domains]
        st.multiselect(
            f"{side.title()}s", list(data), help=help, select_all=False,
            **bind(side, known, partial(move, side, other)),
        )  # fmt: skip
    return sides["source"], sides["target"]


def _pick_method(method: str) -> None:
    known = method if method in METHODS else None
    st.selectbox(
        "Method",
        list(METHODS),
        format_func=lambda id_: METHODS[id_].title,
        help=known and METHODS[known].summary(),
        **bind("method", known, partial(_restart, "method")),
    )


def _pick_preset(data: Dataset, method: str) -> bool:
    if not has_preset(method, data.id):
        return False
    return st.toggle(
        "Paper preset",
        help="The setting for this benchmark's table. It was chosen with the target's labels.",
        **bind("preset", one("preset") == "paper", lambda on: _restart("preset", "paper" * on)),
    )


def _pick_parameters(run: Run) -> None:
    declared = run.kind.parameters()
    front = [name for name, param in declared.items() if param.main]
    for name in front:
        _slider(run, name)
    more = st.expander("More settings", key="more-settings", on_change="rerun")
    if more.open:
        with more:
            for name in declared:
                if name not in front:
                    _slider(run, name)
    row = st.container(
        horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
    )
    row.button(
        "Reset", icon=":material/restart_alt:", type="tertiary", disabled=not run.params,
        on_click=lambda: state.choose(_without(*PARAMETERS)),
    )  # fmt: skip
    row.page_link("pages/learn.py", label="New to this?", icon=":material/school:")


def _slider(run: Run, name: str) -> None:
    param, value = run.parameter(name), run.settings[name]
    stops: list[Value] = param.steps()
    if param.scale != "choice":
        numbers = {v for v in [*stops, value, run.baseline[name]] if not isinstance(v, str)}
        stops = [*param.words, *sorted(numbers)]
    widget: Any = st.selectbox if param.scale == "choice" else st.select_slider
    store = bind(f"{run.method}-{name}", show(value), lambda text: choices() | {name: [text]})
    widget(param.title, [show(stop) for stop in stops], help=param.help, **store)
