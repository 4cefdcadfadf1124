"""A run is one frozen value. It is the cache key, the URL, the command and the Python snippet."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import mslex
import numpy as np
import pandas as pd

from dalab.active.classes import checked_answers
from dalab.autoda.estimator import AutoDA
from dalab.data import in_catalogue
from dalab.data.dataset import class_order
from dalab.errors import InputError, count_of, listed
from dalab.methods.base.adapter import Adapter
from dalab.methods.params import AUTO, Param, Value
from dalab.regression.adapted import AdaptedRegressor
from dalab.runs.estimators.columns import Columns
from dalab.runs.estimators.method import Method, MethodLike
from dalab.runs.estimators.wrapped import Wrapped
from dalab.runs.presets import default_method, has_preset, preset_note, preset_params
from dalab.runs.task import Task


@dataclass(frozen=True, eq=False)
class Run(Task):
    """A method on a task. `params` holds what differs from the defaults, or from the preset.

    `method` is an id, or any dalab, SKADA or scikit-learn estimator or its class; by default, the
    one that suits the data. Once the run is made it is the id, and `algorithm` has the rest.
    """

    method: MethodLike = ""
    params: Mapping[str, Value] = field(default_factory=dict)
    preset: bool = False
    answers: Mapping[int, Any] = field(default_factory=dict, kw_only=True)  # see `with_answers`
    algorithm: Method = field(default=None, repr=False, kw_only=True)  # type: ignore[assignment]

    def __post_init__(self) -> None:
        super().__post_init__()
        method, given = self.method, dict(self.params)
        if isinstance(method, str):
            method = self.algorithm if self.algorithm and method == self.algorithm.id else method
        algorithm = Method.of(default_method(self.data) if method == "" else method)
        object.__setattr__(self, "algorithm", algorithm.suited_to(self.kind))
        object.__setattr__(self, "method", self.algorithm.id)
        method = method.method if isinstance(method, AdaptedRegressor) else method
        if isinstance(method, Adapter) and self.algorithm.built_in:
            own = {name: getattr(method, name) for name in self.algorithm.defaults}
            given = {
                n: v for n, v in own.items() if v not in (None, self.algorithm.defaults[n])
            } | given
        checked = {name: self.parameter(name).check(name, value) for name, value in given.items()}
        defaults = self.defaults
        changed = {name: value for name, value in checked.items() if value != defaults[name]}
        object.__setattr__(self, "params", changed)
        given_answers = self.answers and checked_answers(self.answers, self.data, self.target_size)
        object.__setattr__(self, "answers", dict(given_answers))
        if self.answers or self.data.named:
            new = self.answered_classes.difference(self.data.labelled_classes)
            if (named := tuple(sorted(new, key=str))) != self.data.named:
                object.__setattr__(self, "data", replace(self.data, named=named))

    @property
    def answered_classes(self) -> frozenset[Any]:
        return frozenset(self.answers.values() if self.classes else ())

    def parameter(self, name: str) -> Param:
        declared = self.algorithm.parameters()
        if name not in declared:
            raise InputError(
                f"{self.algorithm.title} has no {name!r}. It has {', '.join(declared)}."
            )
        return declared[name]

    @property
    def defaults(self) -> dict[str, Value]:
        """Every parameter's value before `params` is applied."""
        defaults = dict(self.algorithm.defaults)
        if in_catalogue(self.data.id):  # the usual values were made for these, and suit a slider
            defaults |= {n: v for n, v in self.algorithm.usual.items() if defaults.get(n) == AUTO}
        if not isinstance(self.algorithm.prototype, Wrapped):
            unset = type(self.algorithm.prototype)  # what its author set stands
            defaults |= {
                n: v
                for n, v in self.data.method_defaults.get(self.method, self.data.defaults).items()
                if n in defaults and defaults[n] == getattr(unset, n, defaults[n])
            }
        return defaults | (preset_params(self.method, self.data.id) if self.preset else {})

    @property
    def settings(self) -> dict[str, Value]:
        return {**self.defaults, **self.params}

    @property
    def max_rounds(self) -> int:
        """An outside estimator fits in one round, whatever its own `max_iter` counts."""
        if isinstance(self.algorithm.prototype, Wrapped):
            return 1
        limit = self.settings.get("max_iter", 1)
        return 1 if isinstance(limit, str) else max(1, int(limit))

    @property
    def fit_key(self) -> tuple[object, ...]:
        """All that decides the fit."""
        return self.task_key, self.algorithm.key, tuple(self.settings.items()), self._columns

    @cached_property
    def _columns(self) -> Columns | None:
        """An estimator from outside reads the columns' names."""
        return Columns.of(self.data) if isinstance(self.algorithm.prototype, Wrapped) else None

    @property
    def key(self) -> tuple[object, ...]:
        """All that decides the result."""
        return *self.fit_key, tuple(sorted(self.answers.items()))

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Run) and self.key == other.key

    @property
    def notes(self) -> list[str]:
        """What must be said wherever this run's figures are shown."""
        notes = list(self.data.notes)
        if self.preset and has_preset(self.method, self.data.id):
            notes.append(preset_note(self.data.id))
        blank = {name: int((~self.data[name].labelled).sum()) for name in self.sources}
        if unused := [f"{count_of(rows, 'row')} of {name}" for name, rows in blank.items() if rows]:
            notes.append(f"Not used, because they have no label: {listed(unused)}.")
        sought = self.data.classes_in(self.targets)
        if unknown := [
            self.data.class_name(label)
            for label in sorted(sought - {*self.classes, *self.answers.values()}, key=class_order)
        ]:
            notes.append(
                f"The target has classes that no source has, so their rows count as wrong: "
                f"{listed(unknown)}."
            )
        if self.answers:
            notes.append(
                f"{count_of(len(self.answers), 'answer')} given. Answered rows are not scored."
            )
        if new := sorted(self.answered_classes - {*self.classes}, key=class_order):
            notes.append(f"New in the answers: {listed([self.data.class_name(c) for c in new])}.")
        if self.settings.get("pairing") == "row":
            notes.append(
                "Row pairing reads the rows' order, which in sorted files gives labels away."
            )
        return notes

    def estimator(self) -> Adapter:
        estimator = self.algorithm.build(self.settings)
        return estimator.set_params(columns=self._columns) if self._columns else estimator

    def set(self, **params: Value) -> Self:
        return replace(self, params={**self.params, **params})

    def parse(self, texts: Mapping[str, str]) -> Self:
        """The same as `set`, for values as typed."""
        return self.set(**{name: self.parameter(name).parse(name, t) for name, t in texts.items()})

    def on(self, sources: Sequence[str], targets: Sequence[str]) -> Self:
        """Another task. The answers stay with their targets."""
        other = replace(self, sources=sources, targets=targets, answers={})
        kept = {}
        for position, label in self.answers.items():
            domain, row = self.target_row(position)
            if (moved := other.position_of(domain.name, row)) is not None:
                kept[moved] = label
        return other.with_answers(kept) if kept else other

    def with_answers(self, answers: Mapping[int, Any] | pd.Series) -> Self:
        """The run with these labels for target rows, each by its position from 0. They are added
        to its own. None takes an answer back."""
        return replace(self, answers={**self.answers, **dict(answers.items())})

    def without_answers(self) -> Self:
        return replace(self, answers={}) if self.answers else self

    def with_target_labels(self) -> Self:
        """The run with each label in its targets' own files as an answer."""
        labels: dict[int, Any] = {}
        for name in self.targets:
            domain, span = self.data[name], self.target_span(name)
            if domain.y is not None:
                labels |= {span[row]: domain.y[row] for row in np.flatnonzero(domain.labelled)}
        if not labels:
            raise InputError("The target has no labels to learn from.")
        return replace(self, answers=labels | dict(self.answers))

    def using(self, method: MethodLike) -> Self:
        """Another method on the same task, with its own defaults or preset."""
        other = replace(self, method=method, params={})
        return self if other.algorithm.key == self.algorithm.key and not other.params else other

    def source_only(self, default_scaling: bool = False) -> Run:
        """The papers' 1-NN on the same task, with the features scaled alike, or as by default."""
        model = self.estimator()
        scaling = {} if default_scaling else {"preprocess": model.input_scaling}
        return self._baseline({**scaling, "random_state": model.random_state})

    def unadapted(self) -> Run:
        """The rung "Not adapted", whatever the method: the best model that the sources support."""
        return self._baseline({self.kind.model: "blend", "preprocess": "source"})

    def judge(self) -> Run:
        """AutoDA as it comes, whose probabilities say how likely this run's predictions are to be
        right."""
        seed = {name: value for name, value in self.params.items() if name == "random_state"}
        return replace(self, method=AutoDA, params=seed)

    def _baseline(self, params: Mapping[str, Value]) -> Run:
        """It is scored on the same rows, but learns nothing from the answers."""
        return Baseline(
            self.data, self.sources, self.targets, "source-only", params, answers=self.answers
        )

    @property
    def learns(self) -> bool:
        return bool(self.answers)

    def query(self) -> dict[str, list[str]]:
        """The run as a URL's query."""
        head = {"data": [self.data.id], "source": [*self.sources], "target": [*self.targets]}
        head |= {"method": [self.method]} | ({"preset": ["paper"]} if self.preset else {})
        return head | {name: [show(value)] for name, value in self.params.items()}

    def command(self, verb: str = "run", *extra: str) -> str:
        words = ["dalab", verb, *(self.data.origin or [self.data.id]), *self.data.reading.flags()]
        words += [word for name in self.sources for word in ("--source", name)]
        words += [word for name in self.targets for word in ("--target", name)]
        words += [
            "--method",
            self.algorithm.as_option,
            *(["--preset", "paper"] if self.preset else []),
        ]
        words += [word for n, v in self.params.items() for word in ("--set", f"{n}={show(v)}")]
        words += ["--answers", "answers.csv"] if self.answers else []
        return (mslex.join if sys.platform == "win32" else shlex.join)([*words, *extra])

    def python(self, last_line: str = "result = dalab.solve(run)", *others: Method) -> str:
        """`others` are further methods that the last line names."""
        options = f", {dict(self.params)!r}" if self.params else ""
        options += ", preset=True" if self.preset else ""
        task = f"{list(self.sources)!r}, {list(self.targets)!r}"
        taught = f"run = run.with_answers({self.answers!r})\n" if self.answers else ""
        origin = self.data.origin or (self.data.id,)
        loading = [repr(list(origin) if origin[1:] else origin[0])]
        loading += [f"{name}={value!r}" for name, value in self.data.reading.given().items()]
        modules = dict.fromkeys(["dalab", *(each.module for each in (self.algorithm, *others))])
        imports = "".join(f"import {module}\n" for module in modules if module)
        return (
            f"{imports}\ndata = dalab.load({', '.join(loading)})\n"
            f"run = dalab.Run(data, {task}, {self.algorithm.as_python}{options})\n"
            f"{taught}{last_line}"
        )


class Baseline(Run):
    """A run that only leaves its answered rows out of the scores."""

    learns = False

    @property
    def key(self) -> tuple[object, ...]:
        return *self.fit_key, tuple(sorted(self.answers))


def show(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:.12g}"
