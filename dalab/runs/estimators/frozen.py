"""A user's finished model as a dalab method."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from dalab.core.arrays import Array
from dalab.core.reduction import Reduction
from dalab.data.matrices import dense
from dalab.data.tables.spelling import key_of
from dalab.errors import InputError, listed
from dalab.methods.base.adapter import Step, unchanged
from dalab.methods.base.problem import Problem
from dalab.runs.estimators.columns import Columns, encodes_categories
from dalab.runs.estimators.wrapped import Wrapped


class Frozen(Wrapped):
    """Labels the target with a fitted model, which reads the rows as they are given."""

    def _steps(self, problem: Problem) -> Iterator[Step]:
        classes = self.classes_ if problem.values is None else None
        model = _Model(self.estimator.estimator, self.columns, classes)
        yield Step(unchanged, model, model.predict(self._given[problem.order[problem.target]]))

    def _reads_given_rows(self, reduction: Reduction | None) -> bool:
        return True


@dataclass(frozen=True)
class _Model:
    """The user's model, with its classes numbered as the sources' are."""

    model: Any
    columns: Columns | None
    classes: Any  # None for a regressor

    def predict(self, X: Array) -> Array:
        if self.classes is None:
            return self._call("predict", X).astype(float).ravel()
        labels, positions = np.unique(self._call("predict", X), return_inverse=True)
        return self._numbers(labels)[positions]

    def predict_proba(self, X: Array) -> Array:
        one_hot = np.eye(len(self.classes))
        if not hasattr(self.model, "predict_proba"):
            return one_hot[self.predict(X)]
        return self._call("predict_proba", X) @ one_hot[self._numbers(self.model.classes_)]

    def _numbers(self, labels: Array) -> Array:
        exact = {label: number for number, label in enumerate(self.classes.tolist())}
        loose = {key_of(str(label)): number for label, number in exact.items()}
        found = {each: exact.get(each, loose.get(key_of(str(each)))) for each in labels.tolist()}
        if unknown := [label for label, number in found.items() if number is None]:
            raise InputError(
                f"The frozen model has classes that no source has: {listed(unknown)}. "
                f"The sources have {listed(list(exact))}."
            )
        return np.array(list(found.values()))

    def _call(self, name: str, X: Array) -> Array:
        names = getattr(self.model, "feature_names_in_", None)
        if self.columns and names is not None:
            X = self.columns.named(dense(X), names, encodes_categories(self.model))
        try:
            return np.asarray(getattr(self.model, name)(X))
        except (ValueError, KeyError) as error:
            advice = "If dalab left one out, keep it (keep_columns=)."
            if self.columns and self.columns.texts:
                advice += (
                    f" The sentences in {listed(self.columns.texts)} became features. To leave "
                    'them out, choose "none" (text_model=).'
                )
            raise InputError(
                f"The frozen model cannot read these columns: {str(error).strip()} {advice}"
            ) from error
