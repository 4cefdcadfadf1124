"""What changed between the sources and a target. No target label is read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from dalab.core.arrays import Array, evenly_spaced
from dalab.core.reduction import Reduction
from dalab.core.scaling import Scaler
from dalab.core.two_sample import energy_coefficient
from dalab.data.matrices import dense
from dalab.methods.base.problem import Problem, reduced
from dalab.runs.fit import Fit, shared_fit
from dalab.runs.moved_columns import compare_columns, probed
from dalab.runs.moved_words import moved_words
from dalab.runs.run import Run
from dalab.runtime.cache import remember
from dalab.runtime.parallel import own_threads
from dalab.shift import diagnosis, novelty, wording
from dalab.shift.explanation import FEW_ROWS
from dalab.shift.support import TAIL

SHOWN_COLUMNS = 6
COMPARED_ROWS, COMPARED_CELLS = 2000, 20_000_000  # of each side, for the columns' distributions


@dataclass(frozen=True, eq=False)
class Shift:
    """How one target differs from the run's sources."""

    run: Run
    target: str
    _problem: Problem
    _found: diagnosis.Diagnosis[Any, Any]

    TABLES: ClassVar[tuple[str, ...]] = "evidence", "columns", "words", "sources"

    if TYPE_CHECKING:  # each kind of label has these

        @property
        def source_score(self) -> float:
            """The ensemble's accuracy or RMSE, on source rows that it held out."""

        @property
        def estimate(self) -> tuple[float, float]:
            """A 90% range for AutoDA's on this target, before any answers."""

        def _differ(self, first: Array, second: Array) -> Array:
            """Which predictions are not the same."""

    def __repr__(self) -> str:
        return f"Shift({self.target!r}, kind={self.kind!r})"

    @property
    def _id(self) -> int:
        return self.run.ids[self.target]

    @property
    def _explanation(self) -> Any:
        return self._found.explanations[self._id]

    @property
    def _rows(self) -> Array:
        return self._problem.X[self._problem.domains[self._id]]

    @property
    def kind(self) -> str:
        return self._explanation.kind

    @property
    def rival(self) -> str:
        """Another kind that fits too, or ""."""
        return self._explanation.rival

    @property
    def is_confirmed(self) -> bool:
        """Whether the target passes the two-sample tests once corrected."""
        return self.kind in ("none", "shares", "offset") and not self.rival

    @property
    def sentence(self) -> str:
        return wording.sentence(self._explanation)

    @property
    def advice(self) -> str:
        return wording.ADVICE[self.run.kind.name][self.kind]

    def _derived[T](self, name: str, compute: Callable[[], T]) -> T:
        with own_threads():
            return remember((self.run.task_key, self._id, name), compute)

    @property
    def size(self) -> float:
        """A domain classifier's AUC: 0.5 for no shift, and 1 if it tells every row's side."""
        return self._derived("size", lambda: diagnosis.size(self._problem, self._found, self._id))

    @property
    def outside(self) -> float:
        """The fraction of the target's rows that lie outside the sources' support."""
        return self._explanation.coverage.outside

    @cached_property
    def _fit(self) -> Fit:
        return shared_fit(self.run.judge())

    @property
    def notes(self) -> list[str]:
        notes = ["A change in what the labels mean cannot be seen without them."]
        if len(self._rows) < FEW_ROWS and self.kind != "deeper":
            notes.append(
                f"With fewer than {FEW_ROWS} rows the tests are weak, so the simplest "
                "explanation wins."
            )
        return notes

    @property
    def evidence(self) -> pd.DataFrame:
        """Each explanation that was tried. Its `discrepancy` is at most 1 if chance explains what
        is left of the shift."""
        tried = self._explanation.tried
        table = pd.DataFrame(
            {"discrepancy": tried.values()},
            pd.Index([wording.NAMES[name] for name in tried], name="explanation"),
        )
        return table.assign(fits=table.discrepancy <= 1)

    @cached_property
    def _sampled(self) -> list[Array]:
        """The packed rows that stand for the sources and for the target."""
        problem, count = self._problem, COMPARED_CELLS // len(self.run.data.feature_names)
        sides = problem.order[problem.source], problem.order[problem.domains[self._id]]
        return [rows[evenly_spaced(len(rows), min(COMPARED_ROWS, count))] for rows in sides]

    @cached_property
    def values(self) -> tuple[Array, Array]:
        """Rows of the sources and of the target in the files' own units, with NaN for a missing
        cell: all, or a sample."""
        X, missing = self.run.pack()[0], self.run.missing()
        source, target = (
            dense(X[rows])
            if missing is None
            else np.where(dense(missing[rows]), np.nan, dense(X[rows]))
            for rows in self._sampled
        )
        return source, target

    @property
    def columns(self) -> pd.DataFrame:
        """The features, the most changed first. `change` is the largest gap between the two
        cumulative distributions, from 0 to 1, and `moved` whether it is large and beyond chance.
        `position` is the feature's, from 0. For sentences, see `words`."""
        table = self._derived("columns", lambda: compare_columns(*self.values))
        table = table.assign(position=table.index, moved=table.moved & (self.kind != "none"))
        table.index = pd.Index(self.run.data.feature_names, name="column")
        if encoder := self.run.data.encoder:
            table = table[: len(table) - encoder.text_width]
        gaps = np.abs(table.target_mean - table.source_mean) / (table.source_deviation + 1e-30)
        return table.iloc[np.lexsort((-gaps, -table.change, ~table.moved))]

    @cached_property
    def words(self) -> pd.DataFrame:
        """The words that tell the two sides' sentences apart, the clearest first: each one's share
        of the rows in the `sources` and in the `target`, and the `z` score of the difference."""
        return moved_words(self.run.data, self.run.sources, self.target)

    @property
    def reliance(self) -> tuple[float, Array]:
        """The fraction of the ensemble's predictions that random source values in the moved columns
        change: in all together, and in each of the first few."""
        moved = self.columns.query("moved").position.to_numpy()

        def probe() -> Array:
            source, target = (dense(self.run.pack()[0][rows]) for rows in self._sampled)
            groups, ensemble = [moved, *moved[:SHOWN_COLUMNS, None]], self._found.pooled.ensemble
            usual, *others = probed(
                lambda X: ensemble.predict(self.scaler(X)), source, target, groups
            )
            return np.array([self._differ(usual, other).mean() for other in others])

        changed = self._derived("reliance", probe)
        return float(changed[0]), changed[1:]

    @cached_property
    def sources(self) -> pd.DataFrame:
        """The sources, the nearest first. `distance` is the energy distance over its greatest
        possible value, and `trust` is AutoDA's in their labels."""
        X, domains = self._problem.X, self._problem.domains
        rows = {
            name: (energy_coefficient(X[domains[id_]], self._rows), self._found.trust[id_])
            for name, id_ in self.run.ids.items()
            if id_ > 0
        }
        table = pd.DataFrame.from_dict(rows, "index", columns=["distance", "trust"])
        return table.rename_axis("source").sort_values("distance")

    @cached_property
    def unfamiliar(self) -> Array:
        """For each of the target's rows, whether it resembles no source class."""
        return self.unfamiliar_among(self.run.data[self.target].X)

    @property
    def unfamiliar_sentence(self) -> str:
        count, what = int(self.unfamiliar.sum()), "class" if self.run.classes else "row"
        if not count:
            if what == "row":
                return "Apart from the shift of the whole target, no single row is unusual."
            return "Every target row resembles some source class."
        return (
            f"{count:,} of the target's {len(self.unfamiliar):,} rows "
            f"{'resembles' if count == 1 else 'resemble'} no source {what}, and "
            f"{'is' if count == 1 else 'are'} flagged in the predictions."
            + " So many may be of a class that the sources lack."
            * (what == "class" and count >= max(novelty.CLUSTER_ROWS, TAIL * len(self.unfamiliar)))
        )

    def unfamiliar_among(self, X: Array) -> Array:
        """The same for any rows of this target."""
        with own_threads():
            return novelty.unfamiliar(self._problem, self._found, self._id, self.scaler(X))

    @property
    def scaler(self) -> Callable[[Array], Array]:
        """From rows as they are given to the sources' z-scores."""
        return partial(_scaled, self._problem.scalers[0], self._problem.reduction)


def _scaled(scaler: Scaler, reduction: Reduction | None, X: Array) -> Array:
    return scaler(reduced(X, reduction))
