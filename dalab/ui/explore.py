"""The parts of the Explore page, in the order in which their results arrive."""

import time
from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from dalab.data.kinds import CONSISTENCY, LabelKind, Score
from dalab.errors import count_of
from dalab.methods.base.adapter import Round
from dalab.plots import replay, umap_process
from dalab.plots.bars import change_bars
from dalab.plots.embedding import LAYOUTS
from dalab.plots.plane import PLANE, axis_names, places
from dalab.plots.rounds import progress_curve
from dalab.plots.scatter import HEIGHT
from dalab.reports.decisions import decisions
from dalab.reports.outlook import likely
from dalab.reports.verdict import Verdict, further_figures, headline, verdict
from dalab.runs.fit import is_fitted
from dalab.runs.ladder import NOT_ADAPTED, SCALED, best, ladder, rung_name, scaled_rung
from dalab.runs.points import points_of
from dalab.runs.result import Result, solve_cached
from dalab.runs.run import Run
from dalab.runtime.cache import keep, recall, remember
from dalab.studies.designs import part_trials
from dalab.studies.engine import evaluate
from dalab.ui import answers
from dalab.ui.charts import chart
from dalab.ui.inspection import picked, picker
from dalab.ui.internals import Place
from dalab.ui.text import literal, show_notes
from dalab.ui.work import frames_of, picture

Report = Callable[[float, str], object]

# Seconds between redraws during a fit. More often would slow the fit down.
REDRAW = 0.7
LOW_HEIGHT, LINE = 230, 22  # pixels of the pictures above a question, and of a line of text
JUDGED = f"The method is judged against this or “{NOT_ADAPTED}”, whichever is better."


def meaning(name: str, kind: LabelKind) -> str:
    """Of a figure in the first row."""
    return {
        "Target accuracy": "The share of target samples labelled correctly. "
        "The fit never sees their labels.",
        "Target RMSE": "The root mean squared error on the target, in the label's units. Less is "
        "better. The fit never sees the target's labels.",
        SCALED: f"Each domain is scaled by its own statistics, and {kind.nearest_words}. {JUDGED}",
        kind.nearest: f"All domains are scaled alike, and {kind.nearest_words}. {JUDGED}",
        NOT_ADAPTED: f"The best {kind.model} that the sources support, used as it is. It is "
        "the same for every method.",
        likely(
            kind
        ): f"A range that holds the {kind.score.title} nine times in ten. Answering rows "
        "narrows it.",
    }[name]


def reporter(place: Place) -> Report:
    """Shows progress there, but seldom: each update costs the browser a redraw."""
    shown = -REDRAW

    def report(done: float, text: str) -> None:
        nonlocal shown
        if time.monotonic() - shown > REDRAW:
            place.progress(done, text)
            shown = time.monotonic()

    return report


def rung_at_hand(run: Run, nearest: Result) -> Result:
    """The best rung, short of waiting for the ensemble, which can take seconds."""
    if nearest.score is None:
        return nearest
    if is_fitted(run.unadapted()):
        return best(ladder(run))
    return scaled_rung(run) or nearest


def fit_live(run: Run, rung: Result, curve: Place | None, report: Report) -> Result:
    """Fit the run, drawing its rounds as they arrive."""
    history: list[Round] = []
    drawn = time.monotonic()

    def on_round(entry: Round) -> None:
        nonlocal drawn
        history.append(entry)
        rounds = max(run.max_rounds, entry.number)  # a subclass may set no limit
        report(entry.number / rounds, f"Round {entry.number} of {rounds}")
        if curve and time.monotonic() - drawn > REDRAW and entry.number < rounds:
            with curve:
                figure = progress_curve(history, rung, rounds)
                chart(figure, "accuracy-per-iteration", key=f"round-{entry.number}")
            drawn = time.monotonic()

    return solve_cached(run, on_round)


def show_curve(result: Result, rung: Result, key: str = "") -> None:
    history, taught = result.model.history_, result.score if result.run.answers else None
    figure = progress_curve(history, rung, len(history), taught=taught)
    chart(figure, "accuracy-per-iteration", key)


def show_scores(result: Result) -> None:
    """The result and the rung below it. `VerdictPlaces` adds the lowest."""

    kind = result.run.kind

    def figures() -> dict[str, str]:
        rung = None if result.score is None else scaled_rung(result.run)
        return headline(result) | (
            {rung_name(rung): kind.score.text(rung.score or 0)} if rung else {}
        )

    for name, value in remember((result.run.key, "headline"), figures).items():
        st.metric(name, value, help=meaning(name, kind), width="content")


def said(result: Result) -> tuple[Verdict, dict[str, str]]:
    key = result.run.key, result.run.data.id, result.run.algorithm.title, "verdict"
    return remember(key, lambda: (verdict(result), further_figures(result)))


class VerdictPlaces:
    """The lowest rung, and the verdict. They can take seconds, so their places are kept while the
    pictures are drawn."""

    def __init__(self, result: Result, scores: Place, remarks: Place) -> None:
        self.result, self.shown = result, False
        self.metric = scores.empty() if result.score is not None else None
        self.words, self.notes = scores.empty(), remarks.empty()
        if is_fitted(result.run.unadapted()):
            self.fill()
        else:
            self._draw("…", f"Fitting “{NOT_ADAPTED}”…", [])

    def fill(self) -> None:
        if self.shown:
            return
        result, baseline = self.result, solve_cached(self.result.run.unadapted())
        found, figures = said(result)
        words = f":orange[{literal(found.finding)}]" if found.warning else literal(found.finding)
        notes = [found.detail] if found.detail else []
        notes += [f"{name}: {value}." for name, value in figures.items()]
        self._draw(result.run.kind.score.text(baseline.score or 0), words, notes)
        self.shown = True

    def _draw(self, accuracy: str, words: str, notes: list[str]) -> None:
        result, rounds = self.result, self.result.model.n_iter_
        if self.metric:
            self.metric.metric(
                NOT_ADAPTED, accuracy, help=meaning(NOT_ADAPTED, result.run.kind), width="content"
            )
        cost = f"({count_of(rounds, 'round')} in {result.seconds:.2f} s)".replace(" ", "\N{NBSP}")
        self.words.markdown(f"{words} :gray[{cost}]", width="stretch")
        with self.notes:
            show_notes([*notes, *decisions(result), *result.run.notes])


def picture_height(run: Run) -> int:
    """What a preset changed takes a line of the screen."""
    return HEIGHT - LINE * run.preset


def show_embeddings(
    result: Result, nearest: Result, kind: str, by: str, panel: str, report: Report
) -> None:
    if kind != "umap" or umap_process.ready():
        with suppress(umap_process.Stopped):
            _show_embeddings(result, nearest, kind, by, panel, report)
            return
    _show_embeddings(result, nearest, "pca", by, panel, report)
    _await_umap()


def _show_embeddings(
    result: Result, nearest: Result, kind: str, by: str, panel: str, report: Report
) -> None:
    run = result.run

    def progress(done: float) -> None:
        report(done, f"Drawing {LAYOUTS[kind]}")

    if panel == "replay":
        points = points_of(run, replay.MAX_POINTS)
        if kind == PLANE:  # the points stay, and only their pseudo-labels change
            frames = [places(result, points)] * (result.model.n_iter_ + 1)
            names = axis_names(run.data)
        else:
            frames = frames_of(result, kind, replay.MAX_POINTS, progress)
            names = [f"{LAYOUTS[kind]} {i}" for i in (1, 2)]
        chart(replay.replay(result, nearest, points, frames, by, names), "replay")
        return
    ringed = answers.rings(result, points_of(run), panel == "answer")
    if panel == "answer" and by == "class":  # a true class would give the answer away
        by = "prediction"
    height = LOW_HEIGHT if panel == "answer" else picture_height(run)
    figure = picture(result, kind, by, progress, picked(run), ringed, height)
    chart(figure, "embeddings", on_pick=picker(run, "samples"))


@st.fragment(run_every=1)
def _await_umap() -> None:
    if umap_process.ready():
        st.rerun()
    st.caption("UMAP is starting, which takes up to a minute the first time. PCA stands in.")


def ablation(result: Result, report: Report, meanwhile: Callable[[], None]) -> dict[str, float]:
    """What leaving out each part changes. `meanwhile` runs while the fits use the other cores."""
    run, measure = result.run, _ablated_score(result)
    score = measure.name
    if (changes := recall((run.key, "ablation"))) is not None:
        meanwhile()
        return changes
    table = evaluate(
        part_trials(run),
        progress=lambda now: report(now.done / now.total, "Ablating"),
        meanwhile=meanwhile,
    )
    scores = {row.variant: getattr(row, score) for row in table.itertuples() if not row.error}
    if rung := scaled_rung(run) if result.score is None else best(ladder(run)):
        scores[rung_name(rung)] = getattr(rung, score)
    changes = {name: measure.difference(v, getattr(result, score)) for name, v in scores.items()}
    if not any(row.error for row in table.itertuples()):
        keep((run.key, "ablation"), changes)
    return changes


def _ablated_score(result: Result) -> Score:
    return CONSISTENCY if result.score is None else result.run.kind.score


def show_ablation(result: Result, place: Place, report: Report, first: Callable[[], None]) -> None:
    """`first` draws the rest of the page."""
    changes = ablation(result, report, first)
    with place:
        if result.run.algorithm.adapts:
            title = "Ablation: leaving each part out"
            chart(change_bars(changes, title, _ablated_score(result)), "ablation")
        else:
            st.caption("Choose a method in the sidebar to adapt, and to see what its parts add.")
