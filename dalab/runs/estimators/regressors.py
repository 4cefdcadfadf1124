"""A scikit-learn or SKADA regressor as a dalab method."""

from collections.abc import Iterator
from dataclasses import replace

from dalab.methods.base.adapter import Adapter, Step
from dalab.methods.base.problem import Problem
from dalab.regression.base import Regressor, bins_of
from dalab.runs.estimators.frozen import Frozen
from dalab.runs.estimators.wrapped import Wrapped


class WrappedRegressor(Wrapped, Regressor):
    def _rounds(self, method: Adapter, problem: Problem) -> Iterator[Step]:
        assert problem.values is not None
        for step in method._steps(problem):
            yield replace(step, labels=bins_of(step.labels, problem.values), values=step.labels)


class FrozenRegressor(Frozen, WrappedRegressor):
    pass
