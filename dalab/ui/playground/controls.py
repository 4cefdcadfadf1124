"""The Playground's controls. The URL has the data under `plane`, and a method under its side."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from dalab import serve
from dalab.data.plane import CURVE, DRAWN, SECOND_SOURCES, SHAPES, SLIDERS, Plane
from dalab.errors import InputError
from dalab.lessons.playground.gallery import CHOSEN, GALLERY, OPENING
from dalab.lessons.playground.setup import SIDES, Setup, is_setup_key
from dalab.runs.run import Run
from dalab.ui import methods, parameters, state, widgets
from dalab.ui.inspection import pin_of
from dalab.ui.picker import open_in, run_in
from dalab.ui.text import literal

PAGES = {"explore": "Open in Explore", "compare": "Compare", "sensitivity": "Sensitivity"}


def begin() -> Plane:
    """Settles the choices: what the URL lacks or has wrong comes from the opening case."""
    if not any(map(is_setup_key, state.choices())):
        own = {"second": [serve.added[0].id], "second.n_neighbors": []} if serve.added else {}
        state.choose(state.choices() | {k: v for k, v in (OPENING.query() | own).items() if v})
    readers = {"plane": Plane.parse} | dict.fromkeys(SIDES, methods.find)
    for name, read in readers.items():
        usual = OPENING.query()[name][0]
        try:
            state.update(name, read(state.one(name, usual)).id)
        except InputError as error:
            st.toast(f"A value was ignored: {literal(error)}")
            state.update(name, usual)
    return Plane.parse(state.one("plane"))


def edit(change: Callable[[Plane], Plane]) -> None:
    state.update("plane", change(Plane.parse(state.one("plane", OPENING.plane.id))).id)


def _set(name: str, value: float | str) -> None:
    edit(lambda plane: plane.shifted(name, value))


def _reshape(shape: str) -> None:
    """A drawing starts with no shift, so that its points appear where they are put."""
    if shape == DRAWN:
        edit(lambda plane: Plane(shape, marks=plane.marks))
    else:
        _set("shape", shape)


def pick_data(plane: Plane) -> None:
    shapes = {shape: shape.title() for shape in SHAPES} | {
        CURVE: "A curve to fit",
        DRAWN: "Draw your own",
    }
    widgets.select("shape", "Shape", shapes, plane.shape, _reshape)
    for name, slider in SLIDERS.items():
        value, low, high = map(float, (getattr(plane, name), slider.low, slider.high))
        st.slider(
            f"{slider.action} · {slider.term}", low, high, value, float(slider.step),
            "%g" + slider.unit.replace("%", "%%"), help=slider.help,
            **widgets.bind(f"shift-{name}", value, partial(_set, name)),
        )  # fmt: skip
    widgets.select(
        "second-source", "Second source", {kind: kind.title() for kind in SECOND_SOURCES},
        plane.second, partial(_set, "second"),
        help="It lies near the target. A misleading one has random labels.",
    )  # fmt: skip


def runs_of(plane: Plane) -> list[Run]:
    """While a drawing has too few points, the methods' controls are those of a stand-in."""
    data, runs = (plane if plane.is_task else OPENING.plane).dataset(), []
    for side in SIDES:
        query = {
            name.removeprefix(f"{side}."): values
            for name, values in state.choices().items()
            if name.startswith(f"{side}.") and name not in (f"{side}.source", f"{side}.target")
        }
        runs.append(run_in(query | {"method": [state.one(side)]}, data))
    return runs


def pick_method(side: str, run: Run) -> None:
    def apply(id_: str) -> None:
        settings = [name for name in state.choices() if name.startswith(f"{side}.")]
        state.choose(state.without(*settings) | {side: [id_]})

    titles = {id_: method.title for id_, method in methods.offered(run.kind).items()}
    label = f"{side.title()} method"
    widgets.select(side, label, titles, run.method, apply)
    declared = run.algorithm.parameters()
    shown = [name for name, param in declared.items() if param.main or name in run.params]
    with st.container(key=f"{side}-sliders"):
        for name in shown:
            parameters.control(run, name, side)
    if not shown:
        st.caption(literal(run.algorithm.summary()))


def open_setup(setup: Setup) -> None:
    stale = filter(is_setup_key, state.choices())
    state.choose(state.without(*stale, "challenge") | setup.query())


def show_gallery(plane: Plane, runs: Sequence[Run]) -> None:
    """A case's sentence stands only while the page shows that very case."""
    same = (name for name, case in GALLERY.items() if case.setup.plane == plane)
    shown = next((name for name in same if GALLERY[name].setup.runs() == runs), None)
    st.pills(
        "Gallery", list(GALLERY), default=shown, required=True, label_visibility="collapsed",
        **widgets.bind("case", shown, lambda name: open_setup(GALLERY[name].setup)),
    )  # fmt: skip
    with st.container(key="story"):
        if shown:
            st.markdown(f"{GALLERY[shown].sentence} :gray[:small[{CHOSEN}]]")
        else:
            st.markdown(
                "Each method learns from the labelled **source**, and labels the **target** "
                "that your sliders make from it. None is told the target's true labels."
            )


def show_links(runs: Sequence[Run]) -> None:
    """They open the second method. Explore also gets the first, pinned."""

    def open_page(page: str) -> None:
        first, second = runs_of(Plane.parse(state.one("plane")))
        open_in(page, second, second.data.id, {"pin": [pin_of(first)]})

    with st.container(horizontal=True, gap="small"):
        for page, label in PAGES.items():
            help = f"This data, with {literal(runs[1].algorithm.title)} as it is set here."
            widgets.button(label, f"open-{page}", partial(open_page, page), help=help)
