"""A run's fitted estimator. Answers do not change it, so runs that differ in them share one."""

import time
import uuid
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace

from dalab.cache import is_remembered, keep, remember
from dalab.methods.base import Adapter, Round
from dalab.runs.run import Run

Callback = Callable[[Round], bool | None]


@dataclass(frozen=True)
class Fit:
    model: Adapter
    seconds: float
    id: str = field(default_factory=lambda: uuid.uuid4().hex)  # keys what is derived from it


def new_fit(run: Run, callback: Callback | None = None) -> Fit:
    X, y, sample_domain = run.pack()
    start = time.perf_counter()
    model = run.estimator().fit(X, y, sample_domain, callback, missing=run.missing())
    return Fit(model, time.perf_counter() - start)


def shared_fit(run: Run, callback: Callback | None = None) -> Fit:
    """From memory, if it is there. `callback` must not stop the fit, unless by raising."""
    return _own(remember((run.fit_key, "fit"), lambda: new_fit(run, callback)))


def share(run: Run, fit: Fit) -> None:
    if fit.model.stop_reason_ != "callback":
        keep((run.fit_key, "fit"), _own(fit))


def is_fitted(run: Run) -> bool:
    return is_remembered((run.fit_key, "fit"))


def _own(fit: Fit) -> Fit:
    """A copy, so that whoever fits its estimator again changes nobody else's."""
    return replace(fit, model=copy(fit.model))
