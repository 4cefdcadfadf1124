"""What Explore says before any result: the task in words, and the method's objective."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from dalab.core.arrays import evenly_spaced
from dalab.plots.thumbnails import has_pictures, thumbnails
from dalab.reports.objective import objective, term_colors
from dalab.runs.result import Result
from dalab.runs.run import Run
from dalab.runtime.cache import remember

SIDE, SAMPLES, NAMED = 48, 12, 4  # a thumbnail's pixels; thumbnails in all; domains of one side


def show_task(run: Run) -> None:
    data, shown = run.data, [*run.sources[:NAMED], *run.targets[:NAMED]]
    count = min(4, max(1, SAMPLES // len(shown)))

    def named(name: str) -> str:
        domain, words = data[name], f"<b>{escape(name)}</b>"
        if not has_pictures(data):
            return words
        rows = [(domain, row) for row in evenly_spaced(len(domain), count)]
        strip = remember((domain.digest, count, "samples"), lambda: thumbnails(data, rows, SIDE))
        return f'{words} <img src="{strip}" alt="Samples of {escape(name)}">'

    def side(noun: str, names: Sequence[str]) -> str:
        more = f" and {len(names) - NAMED} more" if names[NAMED:] else ""
        title = "" if names[0].lower() == noun else f"{noun}{'s' * bool(names[1:])} "
        return f"the {title}{', '.join(map(named, names[:NAMED]))}{more}"

    what = f"{len(run.classes)} classes" if run.classes else "a number"
    sources, targets = side("source", run.sources), side("target", run.targets)
    st.html(f'<p class="task">Learn {what} from {sources}, to label {targets}.</p>')


def show_objective(result: Result) -> None:
    """Each main slider takes its term's colour."""
    run = result.run
    if not run.algorithm.declared("objective"):
        return
    rules = (
        f'[data-testid=stSidebar] [class*="st-key-{name}-"] {{ --term: {color}; }}'
        for name, color in term_colors(run.algorithm).items()
    )
    st.html(f"<style>{''.join(rules)}</style>")
    st.markdown(f"${objective(run, result.model.chosen_)}$", help=run.algorithm.declared("symbols"))
