"""A scikit-learn or SKADA estimator as a dalab method."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import sklearn
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from dalab.core.arrays import Array
from dalab.core.classifiers import Classifier
from dalab.core.reduction import Reduction, dense
from dalab.methods.base.adapter import Adapter, Embedder, Step, by_domain, unchanged
from dalab.methods.base.problem import Problem
from dalab.methods.params import Preprocess
from dalab.runs.estimators.columns import Columns, check_reads_numbers, encodes_categories


def adapts(estimator: Any) -> bool:
    """Whether the estimator, or a part of it, takes `sample_domain`."""
    parts = [estimator, *estimator.get_params().values()]
    return any(
        type(part).__module__.startswith("skada") or has_fit_parameter(part, "sample_domain")
        for part in parts
        if isinstance(part, BaseEstimator)
    )


class Wrapped(Adapter):
    """Fits an estimator that takes `sample_domain` on all rows, and any other on the sources.

    It gets the rows in an order that their content decides, with the user's classes and, if
    `columns` names them, as a DataFrame.
    """

    id = "wrapped"
    title = "Wrapped"

    estimator: Any = None
    columns: Columns | None = None
    preprocess: Preprocess = "none"

    def fit(self, X: Any, *args: Any, **options: Any) -> Self:
        check_reads_numbers(self.estimator)
        self._given = X
        try:
            return super().fit(X, *args, **options)
        finally:
            del self._given

    def _reads_given_rows(self, reduction: Reduction | None) -> bool:
        """Unscaled rows keep their double precision."""
        return self.preprocess == "none" and not reduction

    def _classify(
        self, X: Any, sample_domain: Any, ask: Callable[[Classifier, Array], Array]
    ) -> Array:
        if not self._reads_given_rows(self.reduction_):
            return super()._classify(X, sample_domain, ask)
        own, X = self._step.own_classifiers, self._rows(X, reset=False)
        return by_domain(lambda X, id_: ask(own.get(id_, self.classifier_), X), X, sample_domain)

    def _steps(self, problem: Problem) -> Iterator[Step]:
        as_given = self._reads_given_rows(problem.reduction)
        X = (dense(self._given[problem.order]) if as_given else problem.X).astype(float)
        estimator = clone(self.estimator)
        # The seed is added to the estimator's own, so that seed 0 leaves it as it was written.
        seeds = {
            name: (value if isinstance(value, int) else 0) + self.random_state
            for name, value in estimator.get_params().items()
            if name.rpartition("__")[2] == "random_state"
        }
        classes = None if problem.values is not None else _classes_for(estimator, self.classes_)
        y: Any = problem.values if classes is None else classes[problem.y]
        fitted = _Fitted(
            estimator.set_params(**seeds), adapts(estimator), classes, self._framing(problem)
        )
        if fitted.adapts:
            y = np.r_[y, np.full(len(X) - len(y), np.nan if classes is None else -1)]
            with sklearn.config_context(enable_metadata_routing=True):
                estimator.fit(X, y, sample_domain=problem.sample_domain)
        else:
            estimator.fit(fitted.frame(X[problem.source]), y)
        views = {id_: _View(fitted, id_) for id_ in problem.domains}
        labels = [views[id_].predict(X[rows]) for id_, rows in problem.targets.items()]
        first_target = views[next(iter(problem.targets))]
        embeds: dict[int, Embedder] = dict(views) if _can_transform(problem, views) else {}
        yield Step(
            first_target if embeds else unchanged,
            first_target,
            np.concatenate(labels),
            own_embeds=embeds,
            own_classifiers=views,
            classifies_input=True,
        )

    def _framing(self, problem: Problem) -> Callable[[Array], Any]:
        """How rows are handed over. Scaled ones no longer hold categories."""
        if not self.columns or adapts(self.estimator) or problem.reduction:
            return np.asarray
        if self.preprocess == "none" and encodes_categories(self.estimator):
            return self.columns.as_given
        same_width = problem.X.shape[1] == len(self.columns.features)
        return self.columns.as_numbers if same_width else np.asarray


def _classes_for(estimator: Any, classes: Array) -> Array:
    """The user's own, or numbers from 0 where the estimator could not take them: XGBoost takes no
    others, and SKADA takes whole numbers with -1 for the target."""
    parts = [estimator, *estimator.get_params().values()]
    whole = classes.dtype.kind in "iuf" and not (classes % 1).any()
    if any(type(part).__module__.startswith("xgboost") for part in parts):
        return np.arange(len(classes))
    if adapts(estimator):
        return classes.astype(int) if whole and -1 not in classes else np.arange(len(classes))
    return classes.astype(str) if classes.dtype.kind == "f" and not whole else classes


@dataclass(frozen=True)
class _Fitted:
    estimator: Any
    adapts: bool
    classes: Any  # as the estimator knows them; None for a regressor
    frame: Callable[[Array], Any]


@dataclass(frozen=True)
class _View:
    """The fitted estimator, on rows of one domain."""

    fitted: _Fitted
    domain: int

    def __call__(self, X: Array, is_source: bool) -> Array:
        estimator = self.fitted.estimator
        transformer = estimator[:-1] if isinstance(estimator, Pipeline) else estimator
        return np.asarray(self._call(transformer, "transform", X), np.float32)

    def predict(self, X: Array) -> Array:
        predicted = self._call(self.fitted.estimator, "predict", X)
        if self.fitted.classes is None:
            return np.asarray(predicted, float).ravel()
        return pd.Index(self.fitted.classes).get_indexer(predicted)

    def predict_proba(self, X: Array) -> Array:
        if hasattr(self.fitted.estimator, "predict_proba"):
            ranks = np.argsort(np.argsort(self.fitted.classes))  # its columns are in its own order
            return np.asarray(self._call(self.fitted.estimator, "predict_proba", X))[:, ranks]
        return np.eye(len(self.fitted.classes))[self.predict(X)]

    def _call(self, estimator: Any, name: str, X: Array) -> Any:
        method, X = getattr(estimator, name), dense(X).astype(float)
        if not self.fitted.adapts:
            return method(self.fitted.frame(X))
        offered = {"sample_domain": np.full(len(X), self.domain), "allow_source": True}
        with sklearn.config_context(enable_metadata_routing=True):
            if isinstance(estimator, Pipeline):
                taken = estimator.get_metadata_routing().consumes(name, offered)
            else:
                taken = {*offered} & {*inspect.signature(method).parameters}
            return method(X, **{key: offered[key] for key in taken})


def _can_transform(problem: Problem, views: dict[int, _View]) -> bool:
    """Only a trial tells: SKADA's adapters for weights have a `transform` that gives no rows."""
    try:
        samples = [
            views[id_](problem.X[rows][:2], id_ > 0) for id_, rows in problem.domains.items()
        ]
    except Exception:
        return False
    return all(Z.ndim == 2 and Z.shape[1] == samples[0].shape[1] for Z in samples)
