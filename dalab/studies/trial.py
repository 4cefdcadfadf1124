"""One row of a study: a run, what is measured on it, and how the row is labelled."""

import base64
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from dalab.core.arrays import Array
from dalab.core.classifiers import NearestNeighbor
from dalab.data.kinds import LabelKind
from dalab.errors import InputError
from dalab.methods.base.adapter import Round
from dalab.runs.fit import new_fit, shared_fit
from dalab.runs.ladder import rung_name, scaled_rung
from dalab.runs.result import Result, result_of, solve_cached
from dalab.runs.run import Run, show
from dalab.runs.scores import reverse_score
from dalab.runtime.cache import remember

Outcome = dict[str, Any]


def rung_columns(kind: LabelKind) -> tuple[str, ...]:
    return f"not_adapted_{kind.score.name}", f"scaled_{kind.score.name}", "scaled_consistency"


def number_columns(kind: LabelKind) -> tuple[str, ...]:
    score = kind.score.name
    nearest = f"source_only_{score}", "source_only_consistency"
    return *(each.name for each in kind.scores), *nearest, "rounds", "seconds", *rung_columns(kind)


def curve_columns(kind: LabelKind) -> tuple[str, ...]:
    return f"{kind.score.name}_per_iteration", "changed_per_iteration"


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
        result, kind = result_of(self.run, fit(self.run, callback)), self.run.kind
        nearest_score, nearest_consistency = _scores(self.run.source_only())
        labels = _from_best_source(result) if self.best_source else result.predictions
        rungs, right = _ladder(result) if self.ladder else ({}, {})
        return rungs | {
            kind.score.name: result.truth.score(labels),
            kind.second.name: result.truth.second_score(labels),
            f"source_only_{kind.score.name}": nearest_score,
            "consistency": result.consistency,
            "source_only_consistency": nearest_consistency,
            kind.reverse.name: reverse_score(self.run, result.model) if self.reverse else None,
            "rounds": result.model.n_iter_,
            "seconds": result.seconds,
            f"{kind.score.name}_per_iteration": result.score_per_iteration,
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
            **{
                name: self.tags.get(name)
                for name in (*number_columns(run.kind), *curve_columns(run.kind))
            },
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
    """Each target's marks, as text."""
    marks, run = result.truth.marks(labels).astype(np.float32), result.run
    spans = map(run.target_span, run.targets)
    return [
        base64.b64encode(zlib.compress(marks[s.start : s.stop].tobytes(), 1)).decode()
        for s in spans
    ]


def marks_of(right: str) -> Array:
    return np.frombuffer(zlib.decompress(base64.b64decode(right)), np.float32).astype(float)


def _ladder(result: Result) -> tuple[Outcome, dict[str, list[str]]]:
    """The rungs' scores, and which rows they got right. The lowest needs labels."""
    run, rungs, scores = result.run, {}, Outcome()
    if result.score is not None:
        rungs["not_adapted"] = solve_cached(run.unadapted())
    if scaled := scaled_rung(run):
        rungs["scaled"] = scaled
        scores = {"scaled_rung": rung_name(scaled), "scaled_consistency": _scores(scaled.run)[1]}
    else:  # the run is that rung
        scores = {"scaled_rung": rung_name(result)}
    scores |= {f"{prefix}_{run.kind.score.name}": rung.score for prefix, rung in rungs.items()}
    return scores, {prefix: _right(rung, rung.predictions) for prefix, rung in rungs.items()}


def _scores(run: Run) -> tuple[float | None, float]:
    def measure() -> tuple[float | None, float]:
        result = solve_cached(run)
        return result.score, result.consistency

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
