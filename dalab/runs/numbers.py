"""A fitted run whose labels are numbers: its predictions, their intervals and its scores."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from dalab.core.arrays import Array
from dalab.regression.correction import DRAWN_ROWS, LEVEL, Posterior, most_informative, rmse_range
from dalab.regression.learner import Learner
from dalab.runs.fit import shared_fit
from dalab.runs.scored import Result
from dalab.runs.scores import content_order
from dalab.runs.shift import NumberShift
from dalab.runs.truth import NumberTruth
from dalab.runtime.parallel import own_threads


@dataclass(frozen=True)
class Part:
    """One target, whose rows have these positions among all targets'."""

    span: slice
    learner: Learner
    order: Array  # of its rows, by their content


class NumberResult(Result):
    shifts: list[NumberShift]  # type: ignore[assignment]

    KEPT = "shifts", "parts", "posteriors", "margins", "estimate"

    @cached_property
    def parts(self) -> list[Part]:
        def prepare() -> list[Part]:
            with own_threads():
                return [self._part(shift) for shift in self.shifts]

        return self._derived("parts", prepare)

    def _part(self, shift: NumberShift) -> Part:
        run, rows = self.run, self.run.target_span(shift.target)
        span, order = slice(rows.start, rows.stop), content_order(run)
        order = order[(order >= span.start) & (order < span.stop)] - span.start
        predictors = [partial(_predict, self.model, run.ids[shift.target])]
        predictors += shift.rejected() if run.algorithm.diagnoses else []  # type: ignore[arg-type]
        own, X = self.model.history_[-1].labels[span], run.data[shift.target].X
        learner = Learner.of(
            shift.kind, shift.residuals, predictors, shift.scaler, X, own, order[:DRAWN_ROWS]
        )
        return Part(span, learner, order)

    def _answered(self, part: Part) -> tuple[Array, Array]:
        """Its answered rows, and their answers."""
        rows = np.array(
            [p for p in sorted(self.run.answers) if part.span.start <= p < part.span.stop], int
        )
        return rows - part.span.start, np.array([self.run.answers[p] for p in rows.tolist()], float)

    @cached_property
    def posteriors(self) -> list[Posterior]:
        def teach() -> list[Posterior]:
            used = slice(None if self.run.learns else 0)
            return [
                part.learner.taught(*(each[used] for each in self._answered(part)))
                for part in self.parts
            ]

        return self._derived((self.run.key, "posteriors"), teach)

    @cached_property
    def predictions(self) -> Array:
        """A number for each target row, in the input's order."""
        values = self.model.history_[-1].labels
        if not self.run.learns:
            return values
        values = values.copy()
        for part, posterior in zip(self.parts, self.posteriors, strict=True):
            if len(self._answered(part)[0]):
                values[part.span] = posterior.predict(
                    part.learner.features, part.learner.candidates
                )
        values[list(self.run.answers)] = list(self.run.answers.values())
        return values

    def predict_later(self, X: Array, target: int) -> Array:
        if self.run.learns and len(self._answered(part := self.parts[-target - 1])[0]):
            return part.learner.later(self.posteriors[-target - 1], X)
        return _predict(self.model, target, X)

    @cached_property
    def _errors(self) -> list[Array]:
        """For each target: draws of the errors on some unanswered rows. AutoDA, taught by the same
        answers, says what the truth may be."""
        run = self.run
        judge = self if run.judge() == run else NumberResult(run.judge(), shared_fit(run.judge()))
        errors = []
        for part, posterior in zip(judge.parts, judge.posteriors, strict=True):
            rows = part.order[~np.isin(part.order, self._answered(part)[0])][:DRAWN_ROWS]
            rows, learner = rows if len(rows) else part.order[:DRAWN_ROWS], part.learner
            truths = posterior.draws(learner.features[rows], learner.candidates[:, rows])
            errors.append(truths - self.predictions[part.span][rows])
        return errors

    @cached_property
    def margins(self) -> list[float]:
        """For each target: half the width of a 90% interval."""
        return [float(np.quantile(np.abs(errors), LEVEL)) for errors in self._errors]

    @cached_property
    def interval(self) -> tuple[Array, Array]:
        """The low and the high end for each target row. An answered row has its answer."""
        margins = np.repeat(self.margins, [len(self.run.data[name]) for name in self.run.targets])
        margins[list(self.run.answers)] = 0
        return self.predictions - margins, self.predictions + margins

    @cached_property
    def estimate(self) -> tuple[float, float] | None:
        """A 90% range for the RMSE on the rows that were not answered, if there are any."""
        left = [len(part.order) - len(self._answered(part)[0]) for part in self.parts]
        if not any(left):
            return None
        return rmse_range(np.average([np.mean(errors**2, 1) for errors in self._errors], 0, left))

    @property
    def order(self) -> Array:
        return self._derived("order", lambda: content_order(self.run))

    @property
    def places(self) -> Array:
        return np.concatenate([part.learner.features[:, :3] for part in self.parts])

    @property
    def certainty(self) -> dict[str, Array]:
        return dict(zip(("low", "high"), self.interval, strict=True))

    @cached_property
    def doubt(self) -> Array:
        """How far each prediction lies from that of the sources' ensemble."""
        plain = shared_fit(self.run.unadapted()).model.history_[-1].labels
        return np.abs(self.predictions - plain) + 1e-9 * np.abs(plain - plain.mean())

    def choose(self, pool: Array, answered: Array, count: int) -> list[int]:
        """Each target has its own error, and so its own block of features."""

        def features(rows: Array) -> Array:
            blocks = []
            for part in self.parts:
                own = (rows >= part.span.start) & (rows < part.span.stop)
                blocks.append(part.learner.features[(rows - part.span.start) * own] * own[:, None])
            return np.hstack(blocks)

        return pool[most_informative(features(pool), features(answered), count)].tolist()

    @cached_property
    def truth(self) -> NumberTruth:
        return NumberTruth.of(self.run)

    @property
    def rmse(self) -> float | None:
        return self.score

    @property
    def rmse_per_iteration(self) -> list[float | None] | None:
        return self.score_per_iteration

    @property
    def r2(self) -> float | None:
        return self.second_score

    @cached_property
    def consistency(self) -> float:
        """Agreement with AutoDA's predictions, which are the best guess without labels: 1 for the
        same, and a half if they differ by the sources' deviation."""
        _, y, domain = self.run.pack()
        ours, theirs = (
            fit.model.history_[-1].labels for fit in (self.fit, shared_fit(self.run.judge()))
        )
        return float(1 / (1 + np.sqrt(np.mean((ours - theirs) ** 2) / y[domain > 0].var())))


def _predict(model: Any, target: int, X: Array) -> Array:
    return model.predict(X, np.full(X.shape[0], target))
