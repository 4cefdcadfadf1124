"""Any of dalab's methods as a regressor, and the regressors that adapt nothing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from dalab.autoda.estimator import AutoDA
from dalab.core.arrays import Array, evenly_spaced
from dalab.errors import InputError
from dalab.methods import MEDA, TDDDC
from dalab.methods.base.adapter import Adapter, Step, unchanged
from dalab.methods.base.problem import Problem
from dalab.methods.params import AUTO, choice
from dalab.methods.projection import Projector
from dalab.regression import learners
from dalab.regression.base import Function, Regressor, bins_of
from dalab.regression.diagnosis import reference
from dalab.shift.source_only import SourceOnly

MAX_ROWS = 5000


def quick_regressor(Z: Array, values: Array, weights: Array | None = None) -> Function:
    """Ridge or kernel ridge, whichever has the lower leave-one-out error. With weights, ridge."""
    rows = evenly_spaced(len(Z), MAX_ROWS)
    Z, values = Z[rows].astype(float), values[rows]
    if weights is not None:
        return Function(learners.ridge(Z, values, weights[rows])[1])
    fits: list[learners.Fitted] = [learners.ridge(Z, values), learners.kernel_ridge(Z, values)]
    return Function(min(fits, key=lambda fit: np.sum((fit[0] - values) ** 2))[1])


class AdaptedRegressor(Regressor):
    """Runs one of dalab's methods, and predicts numbers by a regressor in its adapted space.

    Where the method needs classes, it gets five quantile bins of the sources' labels. This is
    dalab's extension: the methods' papers treat classification only.
    """

    id = "adapted"
    title = "Adapted regressor"
    fixed = ("preprocess", "random_state")  # the method's own count

    method: Any = None

    @property
    def input_scaling(self) -> str:
        """Scaling each domain apart would erase a real difference between their labels. A
        projection scales rows to length 1, so theirs are lifted first."""
        if self.method.preprocess != AUTO:
            return self.method.preprocess
        return "lifted" if isinstance(self.method, Projector | TDDDC | MEDA) else "source"

    def axis_count(self) -> int:
        return self.method.axis_count()

    def _checked(self) -> Adapter:
        if not isinstance(self.method, Adapter) or isinstance(self.method, Regressor | AutoDA):
            raise InputError("method must be one of dalab's methods, such as dalab.TDDDC().")
        return self.method._checked()

    def _rounds(self, method: Adapter, problem: Problem) -> Iterator[Step]:
        assert problem.values is not None
        for step in method._steps(problem):
            weights = None
            if method.mechanism == "weights":  # reported in the caller's order
                weights = step.report[problem.order[problem.source].argsort().argsort()]
            source = step.embed(problem.X[problem.source], True)
            regressor = quick_regressor(source, problem.values, weights)
            values = regressor.predict(step.embed(problem.X[problem.target], False))
            yield replace(step, classifier=regressor, values=values)


class SourceOnlyRegressor(Regressor):
    """Trains on the sources and predicts the target as it is."""

    id = SourceOnly.id
    title = SourceOnly.title

    regressor: Annotated[
        str,
        choice(
            "regressor",
            "Linear or kernel ridge, or the ensemble of “Not adapted” (blend).",
            *("ridge", "blend"),
        ),
    ] = "ridge"

    def _steps(self, problem: Problem) -> Iterator[Step]:
        assert problem.values is not None
        regressor: Any
        if self.regressor == "blend":
            regressor = reference(problem).ensemble
        else:
            regressor = quick_regressor(problem.X[problem.source], problem.values)
        values = regressor.predict(problem.X[problem.target])
        yield Step(unchanged, regressor, bins_of(values, problem.values), values=values)
