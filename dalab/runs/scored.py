"""What every fitted run has, whatever its kind of label."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from dalab.core.arrays import Array
from dalab.methods.base.adapter import Adapter
from dalab.runs.fit import Fit
from dalab.runs.run import Run, show
from dalab.runs.scores import twin_numbers
from dalab.runs.shift import Shift, shifts
from dalab.runs.truth import Truth
from dalab.runtime.cache import remember


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The target's labels reach only `truth`, and the scores that follow from it. A score of the
    other kind of label is None."""

    run: Run
    fit: Fit

    KEPT: ClassVar[tuple[str, ...]]  # all that later rows need, so that a pickle never fits again

    if TYPE_CHECKING:  # each kind of result has these

        @property
        def predictions(self) -> Array: ...
        @property
        def estimate(self) -> tuple[float, float] | None: ...
        @property
        def truth(self) -> Truth: ...
        @property
        def consistency(self) -> float: ...
        @property
        def order(self) -> Array:
            """The target rows, shuffled by their content."""

        @property
        def places(self) -> Array:
            """Coordinates in which near target rows are alike."""

        @property
        def doubt(self) -> Array:
            """Ranks the target rows by how much they deserve a look."""

        @property
        def certainty(self) -> dict[str, Array]:
            """The columns that say how sure each prediction is."""

        def predict_later(self, X: Array, target: int) -> Array:
            """For later rows of the target with that `sample_domain`."""

        def choose(self, pool: Array, answered: Array, count: int) -> list[int]:
            """The rows of the pool that are most worth asking about."""

    @property
    def accuracy(self) -> float | None:
        return None

    @property
    def second_score(self) -> float | None:
        """Balanced accuracy, or R²."""
        return self.truth.second_score(self.predictions)

    @property
    def rmse(self) -> float | None:
        return None

    @property
    def r2(self) -> float | None:
        return None

    @cached_property
    def score(self) -> float | None:
        """The accuracy or the RMSE, if the target has labels."""
        return self.truth.score(self.predictions)

    @cached_property
    def score_per_iteration(self) -> list[float | None] | None:
        scores = [self.truth.score(entry.labels) for entry in self.model.history_]
        return None if self.score is None else scores

    @property
    def model(self) -> Adapter:
        """The fitted estimator. It knows nothing of the run's answers."""
        return self.fit.model

    @property
    def seconds(self) -> float:
        return self.fit.seconds

    def with_run(self, run: Run) -> Result:
        """The same fit, for the run with other answers."""
        return type(self)(run, self.fit)

    def _derived[T](self, name: object, compute: Callable[[], T]) -> T:
        return remember((self.fit.id, name), compute, read_only=True)

    @cached_property
    def shifts(self) -> list[Shift]:
        return shifts(self.run)

    @property
    def is_explained(self) -> bool:
        """Whether the two-sample tests confirm an explanation of each target's shift."""
        return all(shift.is_confirmed for shift in self.shifts)

    @property
    def twins(self) -> Array:
        return self._derived("twins", lambda: twin_numbers(self.run))

    def __repr__(self) -> str:
        figures = ", ".join(f"{name.lower()} {value}" for name, value in self._figures().items())
        return f"<Result of {self.run.algorithm.title} on {self.run.task}: {figures}>"

    def _repr_html_(self) -> str:
        rows = self._figures() | {name: show(value) for name, value in self.run.params.items()}
        table = pd.Series(rows).to_frame().to_html(header=False)
        notes = "".join(f"<br><small>{escape(note)}</small>" for note in self.run.notes)
        return f"<b>{escape(self.run.algorithm.title)}</b>: {escape(self.run.task)}{table}{notes}"

    def _figures(self) -> dict[str, str]:
        figures, score = {}, self.run.kind.score
        if self.score is not None:
            figures[score.heading] = score.text(self.score)
        elif self.estimate:
            figures[f"Likely {score.title}"] = score.span(self.estimate)
        return figures | {"Rounds": str(self.model.n_iter_), "Seconds": f"{self.seconds:.2f}"}

    def __getstate__(self) -> dict[str, Any]:
        for name in self.KEPT:
            getattr(self, name)
        return vars(self)
