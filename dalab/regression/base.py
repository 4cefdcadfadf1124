"""What all regressors share. They run in the classifiers' fitting loop, on bins of the label."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import r2_score
from sklearn.utils import RegressorTags

from dalab.core.arrays import Array
from dalab.core.reduction import Rows
from dalab.errors import InputError
from dalab.methods.base.adapter import Adapter
from dalab.methods.base.problem import Problem, prepare_problem

BINS = 5


@dataclass(frozen=True)
class Function:
    predict: Callable[[Array], Array]


def bins_of(values: Array, source: Array) -> Array:
    """Each value's bin. Those of the `source` values are of about equal size, and none is empty."""
    count = min(BINS, max(2, len(source) // 3))
    ends = np.quantile(source, np.arange(1, count) / count, method="lower")
    return np.searchsorted(np.unique(np.minimum(ends, source[source < source.max()].max())), values)


def source_values(y: Array, is_source: Array) -> Array:
    """As floats, with 0 on the target's rows, from which nothing is read."""
    values = np.zeros(len(y))
    try:
        values[is_source] = y[is_source]
    except (TypeError, ValueError) as error:
        raise InputError(f"A regressor needs labels that are numbers: {error}.") from None
    if not np.isfinite(values).all():
        raise InputError("Some source rows have no label. Leave them out.")
    if np.ptp(values[is_source]) == 0:
        raise InputError("The sources' labels all have one value, which leaves nothing to learn.")
    return values


class Regressor(Adapter):
    """An unsupervised domain adaptation regressor. Its steps have `values`, and their
    `classifier` predicts numbers."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "regressor", None
        tags.regressor_tags = RegressorTags()
        return tags

    def prepare(
        self, X: Rows, y: Array, domain: Array, recipe: str, seed: int, missing: Any
    ) -> Problem:
        values = source_values(y, domain > 0)
        bins = np.where(domain > 0, bins_of(values, values[domain > 0]), -1)
        self.classes_ = np.arange(bins.max() + 1)
        return prepare_problem(X, bins, domain, recipe, seed, missing, values)

    def _domains_of(self, y: Array) -> Array:
        """Without `sample_domain`, the rows whose label is NaN are the target."""
        return np.where(y != y, -1, 1)

    def _of_all_rows(self, problem: Problem) -> Array:
        return np.r_[problem.values, self._step.values]

    def predict(self, X: Any, sample_domain: Any = None, *, allow_source: bool = True) -> Array:
        """A number for each row."""
        return self._classify(X, sample_domain, lambda regressor, Z: regressor.predict(Z))

    @property
    def predict_proba(self) -> Any:
        raise AttributeError("A regressor has no probabilities.")

    def score(
        self,
        X: Any,
        y: Any,
        sample_domain: Any = None,
        sample_weight: Any = None,
        *,
        allow_source: bool = True,
    ) -> float:
        """R², the coefficient of determination."""
        return float(r2_score(y, self.predict(X, sample_domain), sample_weight=sample_weight))
