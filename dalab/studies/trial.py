"""One row of a study: a run, what is measured on it, and how the row is labelled."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dalab.core.arrays import Array
from dalab.core.classifiers import NearestNeighbor
from dalab.errors import InputError
from dalab.methods.base.adapter import Round
from dalab.runs.fit import new_fit, shared_fit
from dalab.runs.ladder import rung_name, scaled_rung
from dalab.runs.result import Result, solve_cached
from dalab.runs.run import Run, show
from dalab.runs.scores import reverse_accuracy
from dalab.runtime.cache import remember

Outcome = dict[str, Any]

SCORES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "consistency": "consistency",
    "reverse_accuracy": "reverse accuracy",
}
RUNGS = "not_adapted_accuracy", "scaled_accuracy", "scaled_consistency"
NUMBERS = (*SCORES, "source_only_accuracy", "source_only_consistency", "rounds", "seconds", *RUNGS)
CURVES = "accuracy_per_iteration", "changed_per_iteration"
# The other columns that a sweep is read by.
COLUMNS = (
    "data",
    "task",
    "sources",
    "target",
    "method",
    "title",
    "settings",
    "trial",
    "seed",
    "right",
    "scaled_rung",
    "error",
    "notes",
)


@dataclass(frozen=True)
class Trial:
    run: Run
    tags: Mapping[str, Any] = field(default_factory=dict)
    reverse: bool = False  # also do reverse validation
    best_source: bool = False  # label from the one source that scores best on the target's labels
    ladder: bool = False  # also score the rungs below the run

    @property
    def key(self) -> tuple[object, ...]:
        return self.run.key, self.reverse, self.best_source, self.ladder

    @property
    def figure(self) -> str:
        """Trials that share it make one figure: a mean over seeds, or the best of the sources."""
        tags = {name: value for name, value in self.tags.items() if name not in ("trial", "seed")}
        return repr({"data": self.run.data.id, "task": self.run.task} | tags)

    def measure(self, callback: Callable[[Round], bool | None] | None = None) -> Outcome:
        """The scores, as plain values."""
        fit = shared_fit if self.run.answers else new_fit  # the next answer needs the same fit
        result = Result(self.run, fit(self.run, callback))
        nearest_accuracy, nearest_consistency = _scores(self.run.source_only())
        labels = _from_best_source(result) if self.best_source else result.predictions
        rungs, right = _ladder(result) if self.ladder else ({}, {})
        return rungs | {
            "accuracy": result.truth.accuracy(labels),
            "balanced_accuracy": result.truth.balanced_accuracy(labels),
            "source_only_accuracy": nearest_accuracy,
            "consistency": result.consistency,
            "source_only_consistency": nearest_consistency,
            "reverse_accuracy": reverse_accuracy(self.run, result.model) if self.reverse else None,
            "rounds": result.model.n_iter_,
            "seconds": result.seconds,
            "accuracy_per_iteration": result.accuracy_per_iteration,
            "changed_per_iteration": [entry.changed for entry in result.model.history_],
            "right": right | {"run": _right(result, labels)},
        }

    def row(self, outcome: Outcome) -> dict[str, Any]:
        run = self.run
        notes = run.notes
        if self.best_source:
            notes.append("The source was chosen by accuracy on the target.")
        return {
            "data": run.data.id,
            "task": run.task,
            "sources": "+".join(run.sources),
            "target": "+".join(run.targets),
            "method": run.method,
            "title": run.algorithm.title,
            "settings": " ".join(f"{name}={show(value)}" for name, value in run.params.items()),
            **self.tags,
            # A swept parameter named `rounds` or `seconds` takes that column.
            **{name: self.tags.get(name) for name in (*NUMBERS, *CURVES)},
            "scaled_rung": None,
            "error": "",
            **{name: value for name, value in outcome.items() if name not in self.tags},
            # For paired comparisons: by run or rung, and then by target, which rows were right.
            "right": {
                whose: dict(zip(run.targets, marks, strict=True))
                for whose, marks in outcome.get("right", {}).items()
            },
            "notes": "\n".join(notes),
        }


def _right(result: Result, labels: Array) -> list[str]:
    """Each target's rows as "01-0...", where a dash is a row that is not scored."""
    codes = np.nan_to_num(result.truth.marks(labels) + ord("0"), nan=ord("-"))
    text, run = codes.astype(np.uint8).tobytes().decode(), result.run
    return [text[span.start : span.stop] for span in map(run.target_span, run.targets)]


def marks_of(right: str) -> Array:
    codes = np.frombuffer(right.encode(), np.uint8)
    return np.where(codes == ord("-"), np.nan, codes == ord("1"))


def _ladder(result: Result) -> tuple[Outcome, dict[str, list[str]]]:
    """The rungs' scores, and which rows they got right. The lowest needs labels."""
    run, rungs, scores = result.run, {}, Outcome()
    if result.accuracy is not None:
        rungs["not_adapted"] = solve_cached(run.unadapted())
    if scaled := scaled_rung(run):
        rungs["scaled"] = scaled
        scores = {"scaled_rung": rung_name(scaled), "scaled_consistency": _scores(scaled.run)[1]}
    else:  # the run is that rung
        scores = {"scaled_rung": rung_name(result)}
    scores |= {f"{prefix}_accuracy": rung.accuracy for prefix, rung in rungs.items()}
    return scores, {prefix: _right(rung, rung.predictions) for prefix, rung in rungs.items()}


def _scores(run: Run) -> tuple[float | None, float]:
    def measure() -> tuple[float | None, float]:
        result = solve_cached(run)
        return result.accuracy, result.consistency

    return remember((run.key, "scores"), measure)


def _from_best_source(result: Result) -> Array:
    if result.accuracy is None:
        raise InputError("Choosing the best source needs the target's labels.")
    X, y, domain = result.run.pack()
    Z = np.asarray(result.model.transform(X, domain))
    candidates = [
        NearestNeighbor(Z[domain == id_], y[domain == id_]).predict(Z[domain < 0])
        for id_ in np.unique(domain[domain > 0])
    ]
    return max(candidates, key=lambda labels: result.truth.right(labels).sum())


def notes_of(table: pd.DataFrame) -> list[str]:
    """The distinct notes of a study's rows."""
    return list(
        dict.fromkeys(line for notes in table.notes.unique() for line in notes.splitlines())
    )
