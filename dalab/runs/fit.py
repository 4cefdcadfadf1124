"""A run's fitted estimator. Answers do not change it, so runs that differ in them share one."""

import time
import uuid
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace

from sklearn.utils._param_validation import InvalidParameterError

from dalab.core import reduction
from dalab.core.arrays import Array
from dalab.errors import InputError
from dalab.methods.base.adapter import Adapter, Round
from dalab.runs.estimators.importing import missing_import
from dalab.runs.run import Run
from dalab.runtime import memory
from dalab.runtime.cache import is_remembered, keep, remember, sharing

Callback = Callable[[Round], bool | None]


@dataclass(frozen=True)
class Fit:
    model: Adapter
    seconds: float
    id: str = field(default_factory=lambda: uuid.uuid4().hex)  # keys what is derived from it


def bytes_needed(X: reduction.Rows, classes: int, estimator: Adapter) -> int:
    """The copies of the rows, their coordinates, their scores, and the square matrices."""
    rows, features = X.shape
    if reduction.is_wide(X):
        features = reduction.AXES + reduction.KEPT_COLUMNS
    side = min(rows, features)
    axes, landmarks = min(estimator.axis_count(), side), getattr(estimator, "n_landmarks", None)
    landmarks = min(rows, landmarks) if isinstance(landmarks, int) else 0
    by_row = 12 * features + 12 * axes + 6 * landmarks + 16 * classes
    squares = 8 * side**2 + 48 * (axes**2 + landmarks**2) + 100 * classes**2
    return rows * by_row + 8 * features * axes + squares


def new_fit(run: Run, callback: Callback | None = None, model: Adapter | None = None) -> Fit:
    """`model` is the run's estimator, for a callback that wants to ask it."""
    X, y, sample_domain = run.pack()
    model, mask = run.estimator() if model is None else model, run.missing()
    with memory.reserved(bytes_needed(X, len(run.classes), model)), sharing():
        start = time.perf_counter()
        try:
            model.fit(X, y, sample_domain, callback, **({} if mask is None else {"missing": mask}))
        except ImportError as error:
            raise missing_import(run.algorithm.title, error) from error
        except InvalidParameterError as error:
            raise InputError(f"{run.algorithm.as_option}: {error}") from error
        return Fit(model, time.perf_counter() - start)


def shared_fit(run: Run, callback: Callback | None = None) -> Fit:
    """From memory, if it is there. `callback` must not stop the fit, unless by raising."""
    return _own(remember((run.fit_key, "fit"), lambda: new_fit(run, callback)))


def target_probabilities(run: Run, fit: Fit) -> Array:
    return remember(
        (fit.id, "uncalibrated"),
        lambda: fit.model.predict_proba(*run.target_rows()),
        read_only=True,
    )


def share(run: Run, fit: Fit) -> None:
    if fit.model.stop_reason_ != "callback":
        keep((run.fit_key, "fit"), _own(fit))


def is_fitted(run: Run) -> bool:
    return is_remembered((run.fit_key, "fit"))


def _own(fit: Fit) -> Fit:
    """A copy, so that whoever fits its estimator again changes nobody else's."""
    return replace(fit, model=copy(fit.model))
