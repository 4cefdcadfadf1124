"""A control for one of a run's parameters."""

import streamlit as st

from dalab.methods.params import Value
from dalab.runs.run import Run, show
from dalab.ui import state, widgets

SEED = "random_state"


def control(run: Run, name: str, side: str = "") -> None:
    """`side` is the URL's key for the method, where a page has several."""
    param, value = run.parameter(name), run.settings[name]
    key, only_for = f"{side}.{name}" if side else name, {side or "method": run.method}
    title, help = param.title.replace("_", r"\_"), param.help or None

    def apply(new: object) -> None:
        state.update(key, str(new))

    if name == SEED:
        bound = widgets.bind(key, value, apply, only_for)
        st.number_input(title, 0, int(param.most), int(value), 1, help=help, **bound)
        return
    stops = {show(stop): show(stop) for stop in stops_of(run, name)}
    if param.scale == "choice":
        widgets.select(key, title, stops, show(value), apply, only_for, help=help)
    else:
        bound = widgets.bind(key, show(value), apply, only_for)
        st.select_slider(title, list(stops), show(value), help=help, **bound)


def stops_of(run: Run, name: str) -> list[Value]:
    """What the parameter's control offers."""
    param, value = run.parameter(name), run.settings[name]
    stops: list[Value] = param.steps()
    if param.scale == "choice":
        stops = list(dict.fromkeys([*stops, value]))
    else:
        numbers = {v for v in [*stops, value, run.defaults[name]] if not isinstance(v, str)}
        stops = [*sorted(numbers)]
        # "auto" stands beside the value that it usually comes to.
        place = sum(stop < run.algorithm.usual.get(name, 0) for stop in numbers)
        stops[place:place] = param.words
    return stops
