"""What changed between the sources and a target. No target label is read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dalab.autoda.alternatives import Alternatives
from dalab.core.arrays import Array, evenly_spaced
from dalab.core.two_sample import energy_coefficient, kolmogorov_smirnov
from dalab.data.matrices import dense
from dalab.errors import InputError
from dalab.methods.base.problem import Problem, reduced
from dalab.runs.run import Run
from dalab.runs.scores import problem_of
from dalab.runtime.cache import remember
from dalab.runtime.parallel import own_threads
from dalab.shift import diagnosis
from dalab.shift.explanation import Explanation
from dalab.shift.reference import MAX_ROWS

KINDS = "none", "shares", "covariate", "offset", "deeper"  # from the simplest
EXPLANATIONS = {
    "none": "No shift",
    "shares": "Label shift",
    "offset": "An offset",
    "linear map": "A linear map",
}
ADVICE = {
    "none": "Do not adapt: a method could only fit noise. AutoDA leaves the classifier as it is.",
    "shares": "Reweight the classes, as AutoDA does. Methods that align the domains' means, such "
    "as TD-DDC, ICDAV and JDA, spread the target over classes that it lacks.",
    "offset": "Give each column the sources' mean and standard deviation, as AutoDA does. The "
    "other methods scale each domain separately, which does much the same.",
    "deeper": "With many features of one kind, rotations and projections can help: try AutoDA, "
    "TD-DDC and ICDAV. On a table of mixed columns they seldom do.",
}
FEW_ROWS = 50  # below this, the tests miss most shifts
COMPARED_ROWS, COMPARED_CELLS = 2000, 20_000_000  # of each side, for the columns' distributions


@dataclass(frozen=True, eq=False)
class Shift:
    """How one target differs from the run's sources."""

    run: Run
    target: str
    _problem: Problem
    _found: diagnosis.Diagnosis

    def __repr__(self) -> str:
        return f"Shift({self.target!r}, kind={self.kind!r})"

    @property
    def _id(self) -> int:
        return self.run.ids[self.target]

    @property
    def _explanation(self) -> Explanation:
        return self._found.explanations[self._id]

    @property
    def _rows(self) -> Array:
        return self._problem.X[self._problem.domains[self._id]]

    @property
    def kind(self) -> str:
        return self._explanation.kind

    @property
    def sentence(self) -> str:
        found = self._explanation
        if self.kind == "none":
            return "No shift: the target looks like more rows of the sources."
        if self.kind == "shares":
            return "Label shift: each class looks as before, but their proportions have changed."
        if self.kind == "offset":
            return "An offset: columns have moved or stretched, as with another instrument."
        if found.other_population:
            return "A deeper shift: the columns moved together, which points to other subjects."
        if found.tried.get("linear map", np.inf) <= 1:
            return "A deeper shift: the target is the sources, rotated or sheared."
        return "A deeper shift: neither label shift nor an offset explains the target."

    @property
    def advice(self) -> str:
        return ADVICE[self.kind]

    @property
    def notes(self) -> list[str]:
        notes = ["A change in what the labels mean cannot be seen without them."]
        if len(self._rows) < FEW_ROWS and self.kind != "deeper":
            notes.append(
                f"With fewer than {FEW_ROWS} rows the tests are weak, so the simplest "
                "explanation wins."
            )
        if self.kind == "deeper":
            notes.append("Under a deeper shift, the target's class proportions are a rough guess.")
        return notes

    @property
    def evidence(self) -> pd.DataFrame:
        """Each explanation that was tried. Its `discrepancy` is at most 1 if chance explains what
        is left of the shift."""
        tried = self._explanation.tried
        table = pd.DataFrame(
            {"discrepancy": tried.values()},
            pd.Index([EXPLANATIONS[name] for name in tried], name="explanation"),
        )
        return table.assign(fits=table.discrepancy <= 1)

    @cached_property
    def values(self) -> tuple[Array, Array]:
        """Rows of the sources and of the target in the files' own units: all, or a sample."""
        problem, X = self._problem, self.run.pack()[0]
        source, target = problem.order[problem.source], problem.order[problem.domains[self._id]]
        count = min(COMPARED_ROWS, COMPARED_CELLS // X.shape[1])
        source, target = (
            dense(X[rows[evenly_spaced(len(rows), count)]]) for rows in (source, target)
        )
        return source, target

    @cached_property
    def columns(self) -> pd.DataFrame:
        """The features, the most changed first. `change` is the largest gap between the two
        cumulative distributions, from 0 to 1; `position` is the feature's, from 0."""
        source, target = self.values
        means = {
            "source_mean": source.mean(0, dtype=float),
            "target_mean": target.mean(0, dtype=float),
        }
        table = pd.DataFrame(
            {"change": kolmogorov_smirnov(source, target), **means},
            pd.Index(self.run.data.feature_names, name="column"),
        ).assign(position=np.arange(source.shape[1]))
        gaps = np.abs(table.target_mean - table.source_mean) / (source.std(0) + 1e-30)  # break ties
        return table.iloc[np.lexsort((-gaps, -table.change))]

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each class's proportion in the sources, and its estimated one in the target."""
        data, found = self.run.data, self._explanation
        with own_threads():
            estimate = found.predict_proba(found.embed(self._rows[:MAX_ROWS])).mean(0)
        return pd.DataFrame(
            {"sources": np.bincount(self._problem.y) / len(self._problem.y), "target": estimate},
            pd.Index(map(data.class_name, self.run.classes), name="class"),
        )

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
        count = int(self.unfamiliar.sum())
        if not count:
            return "Every target row resembles some source class."
        return (
            f"{count:,} of the target's {len(self.unfamiliar):,} rows "
            f"{'resembles' if count == 1 else 'resemble'} no source class, and "
            f"{'is' if count == 1 else 'are'} flagged in the predictions."
        )

    def alternatives(self) -> Alternatives:
        return Alternatives.of(self._problem, self._found, self._id)

    def unfamiliar_among(self, X: Array) -> Array:
        """The same for any rows of this target."""
        rows = self._problem.scalers[0](reduced(X, self._problem.reduction))
        with own_threads():
            return diagnosis.unfamiliar(self._problem, self._found, self._id, rows)


def shifts(run: Run) -> list[Shift]:
    """One for each of the run's targets."""
    with own_threads():
        problem = problem_of(run, "source")
        found = remember((run.task_key, "diagnosis"), lambda: diagnosis.diagnose(problem))
    return [Shift(run, name, problem, found) for name in run.targets]


def diagnose(run: Run, target: str | None = None) -> Shift:
    """How a target differs from the sources: that one, or else the one of the deepest kind."""
    if target is None:
        return max(shifts(run), key=lambda shift: KINDS.index(shift.kind))
    name = run.data[target].name
    if name not in run.targets:
        raise InputError(
            f"{name} is not a target of this run. Choose from {', '.join(run.targets)}."
        )
    return shifts(run)[run.targets.index(name)]
