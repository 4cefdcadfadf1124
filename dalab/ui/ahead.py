"""Solving the notches beside the sliders, before the visitor moves to one."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from dalab.methods.params import Value
from dalab.runs.result import Result, solve_cached
from dalab.runs.run import Run
from dalab.runtime import idle
from dalab.runtime.parallel import checkpoint
from dalab.ui.explore import ablation, picture_height, said
from dalab.ui.parameters import stops_of
from dalab.ui.work import picture

SLOWEST = 4  # seconds of a fit; beyond that, guessing wrongly costs too much


def beside[T](stops: Sequence[T], value: T, earlier: T) -> list[T]:
    """The stops next to `value`: the one that leads on from `earlier` first."""
    if value not in stops:
        return []
    at = stops.index(value)
    onwards = -1 if earlier in stops[at + 1 :] else 1
    return [stops[i] for i in (at + onwards, at - onwards) if 0 <= i < len(stops)]


def previous[T](name: str, now: T) -> T:
    """What this tab showed before `now`, or `now` itself at first."""
    shown = st.session_state.setdefault(name, [])
    if now not in shown[-1:]:
        shown[:] = [*shown[-1:], now]
    return shown[0]


def neighbours(run: Run, before: Mapping[str, Value]) -> list[Run]:
    """The likeliest first: onwards on the slider that moved last, and back."""
    moved: list[Run] = []
    others: list[Run] = []
    for name, param in run.algorithm.parameters().items():
        stops, value = stops_of(run, name), run.settings[name]
        earlier = before.get(name, value)
        if param.scale != "choice" and (param.main or earlier != value):
            notches = (run.set(**{name: v}) for v in beside(stops, value, earlier))
            (others if earlier == value else moved).extend(notches)
    return moved + others


def prepare(result: Result, kind: str, by: str, with_ablation: bool) -> None:
    run = result.run
    before = previous("last-settings", run.settings)
    if result.seconds < SLOWEST:
        idle.offer([
            (each.fit_key, partial(_solve, each, kind, by, with_ablation))
            for each in neighbours(run, before)
        ])  # fmt: skip


def _solve(run: Run, kind: str, by: str, with_ablation: bool) -> None:
    result = solve_cached(run)

    def draw() -> None:
        picture(result, kind, by, lambda _: checkpoint(), height=picture_height(run))
        said(result)

    if with_ablation:
        ablation(result, lambda *_: None, draw)
    else:
        draw()
