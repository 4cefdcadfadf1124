"""A method as a run sees it: its name, its parameters, and how to build its estimator."""

import inspect
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from textwrap import shorten
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from dalab.autoda.estimator import AutoDA
from dalab.data.kinds import NUMBERS, LabelKind
from dalab.errors import InputError
from dalab.methods.base.adapter import Adapter
from dalab.methods.base.inferred import infer
from dalab.methods.params import Param, Value
from dalab.regression.adapted import AdaptedRegressor, SourceOnlyRegressor
from dalab.regression.auto import AutoDARegressor
from dalab.regression.base import Regressor
from dalab.runs.estimators.fingerprint import fingerprint
from dalab.runs.estimators.frozen import Frozen
from dalab.runs.estimators.registry import METHODS, REGRESSORS, find_method
from dalab.runs.estimators.regressors import FrozenRegressor, WrappedRegressor
from dalab.runs.estimators.wrapped import Wrapped, adapts
from dalab.shift.source_only import SourceOnly

# An id, a class, an estimator, or a function that makes one.
MethodLike = Any

OWN = *METHODS.values(), *REGRESSORS.values()
MAIN_CONTROLS = 4
MINOR = {"coef0", "degree", "intercept_scaling", "max_iter", "tol"}  # seldom worth a main control
# Parameters that change no result, and names that a run's own fields have.
HIDDEN = {"copy", "memory", "n_jobs", "random_state", "verbose", "warm_start", "cache_size"}
PART_LISTS = {"estimators", "steps", "transformer_list", "transformers"}
RESERVED = {"data", "source", "target", "method", "preset", "preprocess", "task", "seed", "trial"}


@dataclass(frozen=True, eq=False)
class Method:
    id: str
    title: str
    prototype: Adapter
    reference: str = ""  # "module:name", if it is from outside and can be imported
    binned: bool = False  # the prototype runs on bins of a number, inside an `AdaptedRegressor`

    @classmethod
    def of(cls, given: MethodLike) -> Method:
        """Text only ever names one of dalab's own methods."""
        if isinstance(given, Method):
            return given
        if isinstance(given, str):
            return _built_in(find_method(given))
        if isinstance(given, AdaptedRegressor):
            return replace(cls.of(given.method), binned=True)
        if isinstance(given, BaseEstimator):
            method = cls._of_estimator(given)
            return _built_in(type(given)) if type(given) in OWN else method
        if isinstance(given, type) and given in OWN:
            return _built_in(given)
        if not callable(given):
            raise InputError(
                f"A {type(given).__name__} is no classifier or regressor, so it is no method."
            )
        reference = f"{given.__module__}:{getattr(given, '__qualname__', '')}"
        try:
            inspect.signature(given).bind()
        except TypeError as error:
            raise InputError(f"{reference} cannot be made without arguments: {error}.") from None
        return cls.referred_to(given(), reference)

    @classmethod
    def referred_to(cls, estimator: Any, reference: str) -> Method:
        """An estimator as its author set it. One of dalab's own then stands beside the original."""
        method = replace(cls._of_estimator(estimator), reference=reference)
        return method.told_apart() if type(estimator) in OWN else method

    @classmethod
    def _of_estimator(cls, given: Any) -> Method:
        if not isinstance(given, BaseEstimator) or not (
            is_classifier(given) or is_regressor(given) or adapts(given)
        ):
            raise InputError(
                f"A {type(given).__name__} is no classifier or regressor, so it is no method."
            )
        name = _name(given)
        if isinstance(given, FrozenEstimator):
            if not _is_fitted(given.estimator):
                raise InputError(
                    f"The {_name(given.estimator)} in a FrozenEstimator must be fitted."
                )
            title = f"{_name(given.estimator)}, frozen"
            return cls(f"Frozen{_name(given.estimator)}", title, Frozen(estimator=deepcopy(given)))
        if _is_fitted(given) and not _is_fitted(clone(given)):
            raise InputError(
                f"This {name} is already fitted, and a run would fit it again. To use it as it is, "
                "pass sklearn.frozen.FrozenEstimator(model). To train it on the sources, pass "
                "sklearn.clone(model)."
            )
        if isinstance(given, Adapter):
            own, name = vars(type(given)), type(given).__name__
            id_ = own["id"] if own.get("id", "") not in ("", *METHODS) else name
            return cls(id_, own.get("title", name), clone(given))
        if not hasattr(given, "predict"):
            raise InputError(f"{name} cannot predict. Put it in a pipeline with a classifier.")
        return cls(name, name, Wrapped(estimator=clone(given)))

    def suits(self, kind: LabelKind) -> bool:
        """Whether it can predict that kind of label."""
        if isinstance(self.prototype, Wrapped):
            final = self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator
            return not (is_classifier if kind is NUMBERS else is_regressor)(_unwrapped(final))
        if kind is NUMBERS:
            return self.built_in or not isinstance(self.prototype, AutoDA | SourceOnly)
        return not (self.binned or isinstance(self.prototype, Regressor))

    def suited_to(self, kind: LabelKind) -> Method:
        """The method in its form for that kind of label."""
        if not self.suits(kind):
            raise InputError(
                f"{self.title} cannot predict a {kind.name}, which this label is read as. Choose a "
                f"{kind.model}, or say what the label is (label_kind=)."
            )
        own = self.prototype
        if kind is not NUMBERS or self.binned or isinstance(own, Regressor):
            return self
        if isinstance(own, Wrapped):
            wrapper = FrozenRegressor if isinstance(own, Frozen) else WrappedRegressor
            return replace(self, prototype=wrapper(estimator=own.estimator))
        if self.built_in:
            return _built_in(REGRESSORS.get(self.id, type(own)), self.id not in REGRESSORS)
        return replace(self, binned=True)

    def told_apart(self) -> Method:
        """Under the name that its author gave it, beside others of its class."""
        name = self.reference.partition(":")[2]
        return replace(self, id=self.reference, title=f"{self.title} ({name})")

    def is_named(self, name: str) -> bool:
        """Whether saved settings mean this method by that name, with or without `told_apart`."""
        return name in (self.id, self.reference, _name(self.estimator))

    @property
    def built_in(self) -> bool:
        return not self.reference and type(self.prototype) in OWN

    @property
    def module(self) -> str:
        return self.reference.partition(":")[0]

    @property
    def as_option(self) -> str:
        return self.reference or self.id

    @property
    def as_python(self) -> str:
        if self.built_in:
            return repr(self.id)
        return self.reference.replace(":", ".") or repr(self.estimator)

    @property
    def estimator(self) -> Any:
        """As its author gave it."""
        return self.prototype.estimator if isinstance(self.prototype, Wrapped) else self.prototype

    @property
    def adapts(self) -> bool:
        if isinstance(self.prototype, Wrapped):
            return not isinstance(self.prototype, Frozen) and adapts(self.prototype.estimator)
        return not isinstance(self.prototype, SourceOnly | SourceOnlyRegressor)

    @property
    def diagnoses(self) -> bool:
        """Whether it chooses its correction by the diagnosis, and reports on that."""
        return isinstance(self.prototype, AutoDA | AutoDARegressor)

    @property
    def ablations(self) -> Mapping[str, Mapping[str, Value]]:
        return self.prototype.ablations

    @property
    def usual(self) -> Mapping[str, float]:
        return self.prototype.usual

    def declared(self, name: str) -> str:
        """Its `objective`, `symbols` or `mechanism`. A subclass's may differ from its parent's, so
        only the class's own counts."""
        return vars(type(self.prototype)).get(name, "")

    @cached_property
    def key(self) -> str:
        """Tells it from every other method, as its code stood when it was first asked for."""
        return self.fingerprint()

    def fingerprint(self) -> str:
        """The same, as the code stands now."""
        return self.id if self.built_in else fingerprint(self.prototype)

    def summary(self) -> str:
        return (type(self.estimator).__doc__ or "").strip().partition("\n")[0]

    def parameters(self) -> dict[str, Param]:
        return {name: param for name, (_, param) in self._declared.items()}

    @cached_property
    def defaults(self) -> dict[str, Value]:
        values = self.prototype.get_params()
        return {name: p.check(name, values[path]) for name, (path, p) in self._declared.items()}

    def given_values(self) -> dict[str, str]:
        """Each parameter of the estimator and of its parts, as text. A part shows as its class."""
        given = self.estimator
        given = given.estimator if isinstance(given, FrozenEstimator) else given
        return {
            name: _written(value)
            for name, value in given.get_params().items()
            if name.rpartition("__")[2] not in PART_LISTS
        }

    def build(self, settings: Mapping[str, Value]) -> Adapter:
        values = {path: p.native(settings[name]) for name, (path, p) in self._declared.items()}
        built = clone(self.prototype).set_params(**values)
        return (
            AdaptedRegressor(method=built, random_state=built.random_state)
            if self.binned
            else built
        )

    @cached_property
    def _declared(self) -> dict[str, tuple[str, Param]]:
        """Each parameter, with its name in the prototype's `set_params`."""
        declared = {name: (name, param) for name, param in self.prototype.parameters().items()}
        if self.binned:
            declared.pop("classifier", None)
        if not isinstance(self.prototype, Wrapped):
            return declared
        if isinstance(self.prototype, Frozen):  # nothing may change what it predicts
            return {"random_state": declared["random_state"]}
        inner = _parameters_of(self.prototype.estimator)
        shared = {name: declared[name] for name in ("preprocess", "random_state")}
        return {name: (f"estimator__{name}", param) for name, param in inner.items()} | shared


_made: dict[object, Method] = {}  # each holds what it has worked out about its parameters


def _built_in(kind: type[Adapter], binned: bool = False) -> Method:
    if (kind, binned) not in _made:
        _made[kind, binned] = Method(kind.id, kind.title, kind(), binned=binned)
    return _made[kind, binned]


def _is_fitted(estimator: Any) -> bool:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        return False
    return True


def _name(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        return "+".join(_name(step) for _, step in estimator.steps if hasattr(step, "fit"))
    return type(_unwrapped(estimator)).__name__.removesuffix("Adapter") or "Adapter"


def _written(value: Any) -> str:
    if isinstance(value, BaseEstimator):
        return _name(value)
    if isinstance(value, float):
        return f"{value:.12g}"
    return shorten(str(getattr(value, "__name__", value)), 40, placeholder="…")


def _unwrapped(step: Any) -> Any:
    """SKADA puts each step of a pipeline inside a selector."""
    return step.base_estimator if type(step).__module__ == "skada.base" else step


def _parameters_of(estimator: Any) -> dict[str, Param]:
    """Controls for the plain parameters of an estimator and of its parts, in their own order."""
    values = estimator.get_params()
    params: dict[str, Param] = {}
    for path in dict.fromkeys(name.rpartition("__")[0] for name in values):
        owner = _unwrapped(values[path] if path else estimator)
        for own_name in inspect.signature(type(owner)).parameters:
            name = f"{path}__{own_name}" if path else own_name
            if name not in values or own_name in HIDDEN or name in RESERVED:
                continue
            constraints = getattr(owner, "_parameter_constraints", {}).get(own_name)
            label = f"{_name(owner)} {own_name}" if path else name
            param = infer(label, values[name], constraints if isinstance(constraints, list) else [])
            if param:
                room = sum(each.main for each in params.values()) < MAIN_CONTROLS
                params[name] = replace(param, main=param.main and room and own_name not in MINOR)
    return params
