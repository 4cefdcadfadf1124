"""What all estimators share: the fitting loop, and labelling unseen rows."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any, ClassVar, Self, dataclass_transform, get_type_hints

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, validate_data

from dalab.core.arrays import Array
from dalab.core.axes import Axes
from dalab.core.classifiers import Classifier
from dalab.core.reduction import Rows
from dalab.errors import InputError
from dalab.methods.base import defaults
from dalab.methods.base.inferred import infer
from dalab.methods.base.inputs import as_labels, check_domains, encode_labels, infer_domains
from dalab.methods.base.problem import Problem, prepare_problem, reduced
from dalab.methods.base.skada_scorers import AsNetworkMixin
from dalab.methods.params import AUTO, Param, Preprocess, Seed, Value
from dalab.runtime.parallel import own_threads

# Maps scaled rows into the adapted space. The flag tells source rows from target rows.
Embedder = Callable[[Array, bool], Array]
_ROUTED = {"sample_domain": True, "allow_source": True}


def unchanged(X: Array, is_source: bool) -> Array:
    return X


@dataclass(frozen=True)
class Step:
    """What a method yields in each round."""

    embed: Embedder
    classifier: Any  # a `Classifier`, or for a regressor what predicts numbers
    labels: Array  # of the problem's target rows
    terms: dict[str, float] = field(default_factory=dict)
    eta: float | None = None
    report: Any = None  # becomes `report_`
    # By `sample_domain`, for the domains that `embed` and `classifier` do not serve:
    own_embeds: Mapping[int, Embedder] = field(default_factory=dict)
    own_classifiers: Mapping[int, Classifier] = field(default_factory=dict)
    classifies_input: bool = False  # the classifiers read the scaled rows, not the embedded ones
    calibrated: bool = False  # their probabilities were calibrated on held-out source rows
    values: Array | None = None  # a regressor's predictions; `labels` are then bins


@dataclass(frozen=True)
class Round:
    """One entry of `history_`."""

    number: int
    labels: Array  # the target rows' pseudo-labels or predicted values, in the caller's order
    changed: float | None  # the fraction of them that differs from the round before
    terms: dict[str, float]  # each weighted term of the objective
    eta: float | None
    embed: Embedder = field(repr=False)
    own_embeds: Mapping[int, Embedder] = field(default_factory=dict, repr=False)


@dataclass_transform(kw_only_default=True, eq_default=False)
class _Declared(ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator):
    """Turns a subclass's annotated attributes into its constructor's keywords."""

    def __init_subclass__(cls, **kwargs: Any) -> None:
        written = "__init__" in vars(cls)
        dataclass(cls, kw_only=True, repr=False, eq=False)
        if not written:  # the declarations would make the signature unreadable
            cls.__init__.__annotations__ = {}
        super().__init_subclass__(**kwargs)


class Adapter(AsNetworkMixin, _Declared):
    """An unsupervised domain adaptation classifier. A subclass writes `_steps`."""

    id: ClassVar[str]
    title: ClassVar[str]
    references: ClassVar[Sequence[str]] = ()
    # Each component's name, and the setting that switches it off.
    ablations: ClassVar[Mapping[str, Mapping[str, Value]]] = {}
    # The objective in LaTeX, where @name is a parameter and [[...]] is the term that it weighs.
    objective: ClassVar[str] = ""
    symbols: ClassVar[str] = ""  # what the objective's other letters stand for, in Markdown
    # What the Playground draws of it: "class means", "pairs", "graph", "transport" or "weights".
    mechanism: ClassVar[str] = ""
    # What a parameter that is left at "auto" comes to on most data.
    usual: ClassVar[Mapping[str, float]] = {}
    usual_axes: ClassVar[int] = 1024  # for n_axes="auto", unless k is larger
    fixed: ClassVar[Sequence[str]] = ()  # inherited parameters that have no effect on it
    repels: ClassVar[bool] = False  # whether a term pushes all unlike classes apart

    preprocess: Preprocess = "auto"
    random_state: Seed = 0

    __metadata_request__fit: ClassVar = {"sample_domain": True}
    __metadata_request__predict: ClassVar = _ROUTED
    __metadata_request__predict_proba: ClassVar = _ROUTED
    __metadata_request__transform: ClassVar = _ROUTED
    __metadata_request__score: ClassVar = _ROUTED | {"sample_weight": True}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Param]:
        """The declaration of each parameter, the method's own first. A plain one is inferred from
        its default, and left out if no control suits it."""
        hints, found = get_type_hints(cls, include_extras=True), {}
        for name, keyword in inspect.signature(cls).parameters.items():
            if name in cls.fixed:
                continue
            declared = [
                p for p in getattr(hints.get(name), "__metadata__", ()) if isinstance(p, Param)
            ]
            is_float = hints.get(name) is float and isinstance(keyword.default, int)
            default = float(keyword.default) if is_float else keyword.default
            if param := declared[0] if declared else infer(name, default):
                found[name] = param
        last = [name for name in ("preprocess", "random_state") if name in found]
        return {name: found[name] for name in [*(n for n in found if n not in last), *last]}

    @property
    def input_scaling(self) -> str:
        """The recipe that gives the space of round 0."""
        return self.preprocess

    @property
    def is_calibrated(self) -> bool:
        """Whether the fitted `predict_proba` was calibrated on held-out source rows."""
        return self._step.calibrated

    def _steps(self, problem: Problem) -> Iterator[Step]:
        """Yield each round's outcome. `fit` decides when to stop."""
        raise NotImplementedError

    def axis_count(self) -> int:
        n_axes = getattr(self, "n_axes", AUTO)
        k = getattr(self, "n_components", AUTO)
        return max(self.usual_axes, 0 if k == AUTO else k) if n_axes == AUTO else n_axes

    def _principal_axes(self, problem: Problem) -> Axes:
        return problem.axes(self.axis_count())

    def fit(
        self,
        X: Any,
        y: Any,
        sample_domain: Any = None,
        callback: Callable[[Round], bool | None] | None = None,
        missing: Any = None,
    ) -> Self:
        """Adapt from the rows where `sample_domain` is positive to those where it is negative.

        `y` is ignored on target rows. Without `sample_domain`, the rows labelled -1 are the target;
        if there are none, the sources stand in for it, which makes an ordinary classifier.
        `callback` gets each round, and stops the fit by returning True; meanwhile the estimator
        predicts as of that round. `missing` is a mask of the cells of `X` that were imputed, which
        AutoDA then takes for no sign of a shift.
        """
        method = self._checked()
        X = self._rows(X, reset=True)
        n_rows = X.shape[0]
        y = as_labels(y, n_rows)
        domain = (
            self._domains_of(y) if sample_domain is None else check_domains(sample_domain, n_rows)
        )
        if sample_domain is None and domain.min() > 0:
            X, y, domain = X[np.tile(np.arange(n_rows), 2)], np.r_[y, y], np.r_[domain, -domain]
            missing = None
        if domain.min() > 0 or domain.max() < 0:
            raise InputError(
                "A fit needs source rows (sample_domain above 0) and target rows (below 0)."
            )
        with own_threads():
            problem = self.prepare(X, y, domain, self.input_scaling, method.random_state, missing)
            method.classes_ = self.classes_
            self.chosen_ = {
                name: defaults.follow(name, usual, problem, method.repels)
                for name, usual in method.usual.items()
                if getattr(method, name) == AUTO
            }
            self.scalers_, self.reduction_ = dict(problem.scalers), problem.reduction
            self._iterate(method.set_params(**self.chosen_), problem, callback)
        self.transduction_ = self._of_all_rows(problem)[np.argsort(problem.order)][:n_rows]
        return self

    def prepare(
        self, X: Rows, y: Array, domain: Array, recipe: str, seed: int, missing: Any
    ) -> Problem:
        """The problem that a fit solves. It sets `classes_`."""
        self.classes_, codes = encode_labels(y, domain > 0)
        return prepare_problem(X, codes, domain, recipe, seed, missing)

    def _domains_of(self, y: Array) -> Array:
        return infer_domains(y)

    def _of_all_rows(self, problem: Problem) -> Array:
        return self.classes_[np.r_[problem.y, self._step.labels]]

    def _rounds(self, method: Adapter, problem: Problem) -> Iterator[Step]:
        return method._steps(problem)

    def _checked(self) -> Adapter:
        """A copy whose parameters are valid, plain values."""
        given = self.get_params(deep=False)
        if isinstance(self.random_state, np.random.RandomState):
            given["random_state"] = self.random_state.randint(2**31)
        elif self.random_state is None:
            given["random_state"] = 0
        method = copy(self)
        for name, param in self.parameters().items():
            setattr(method, name, param.native(param.check(name, given[name])))
        return method

    def _iterate(
        self, method: Adapter, problem: Problem, callback: Callable[[Round], bool | None] | None
    ) -> None:
        as_given = np.argsort(problem.order[problem.target])
        limit = getattr(method, "max_iter", None)
        self.history_: list[Round] = []
        self.stop_reason_ = "converged"
        previous = None
        for number, step in enumerate(islice(self._rounds(method, problem), limit), 1):
            changed = None if previous is None else float(np.mean(step.labels != previous))
            previous = step.labels
            labels = (self.classes_[step.labels] if step.values is None else step.values)[as_given]
            entry = Round(
                number, labels, changed, step.terms, step.eta, step.embed, step.own_embeds
            )
            self.history_, self.n_iter_ = [*self.history_, entry], number
            self._step, self.classifier_, self.report_ = step, step.classifier, step.report
            if callback and callback(entry):
                self.stop_reason_ = "callback"
                break
            if changed is not None and changed <= getattr(method, "tol", -1):
                break
            if number == limit:
                self.stop_reason_ = "max_iter"

    def transform(
        self,
        X: Any,
        sample_domain: Any = None,
        *,
        round: int | None = None,
        allow_source: bool = True,
    ) -> Array:
        """Rows in the adapted space. They count as target rows unless `sample_domain` is given.

        `round` picks the space of an earlier round; 0 is the scaled input. SKADA passes
        `allow_source` to this and to the methods below; source rows are always allowed.
        """
        return self._embed(X, sample_domain, round)

    def _embed(self, X: Any, sample_domain: Any, round: int | None) -> Array:
        """`transform`, whatever `set_output` says."""
        check_is_fitted(self)
        if round is not None and not 0 <= round <= self.n_iter_:
            raise InputError(f"round must be from 0 to {self.n_iter_}.")
        X = reduced(self._rows(X, reset=False), self.reduction_)
        entry = self.history_[round - 1 if round else -1]

        def adapt(rows: Array, domain: int) -> Array:
            if domain > 0 and domain not in self.scalers_:
                raise InputError(f"Source domain {domain} was not in the fit.")
            scaled = self.scalers_.get(domain, self.scalers_[0])(rows)
            embed = entry.own_embeds.get(domain, entry.embed)
            return scaled if round == 0 else embed(scaled, domain > 0)

        with own_threads():
            return by_domain(adapt, X, sample_domain)

    def fit_transform(self, X: Any, y: Any, sample_domain: Any = None) -> Array:
        self.fit(X, y, sample_domain)
        if sample_domain is None:
            domain = self._domains_of(as_labels(y, len(self.transduction_)))
            sample_domain = domain if domain.min() < 0 else None
        return self._embed(X, sample_domain, None)

    def predict(self, X: Any, sample_domain: Any = None, *, allow_source: bool = True) -> Array:
        """A class for each row."""
        codes = self._classify(X, sample_domain, lambda classifier, Z: classifier.predict(Z))
        return self.classes_[codes]

    def predict_proba(
        self, X: Any, sample_domain: Any = None, *, allow_source: bool = True
    ) -> Array:
        """A confidence for each row and each of `classes_`. It ranks rows; it is not calibrated."""
        return self._classify(X, sample_domain, lambda classifier, Z: classifier.predict_proba(Z))

    def _classify(
        self, X: Any, sample_domain: Any, ask: Callable[[Classifier, Array], Array]
    ) -> Array:
        check_is_fitted(self)
        Z = self._embed(X, sample_domain, 0 if self._step.classifies_input else None)
        own = self._step.own_classifiers
        return by_domain(lambda Z, id_: ask(own.get(id_, self.classifier_), Z), Z, sample_domain)

    def score(
        self,
        X: Any,
        y: Any,
        sample_domain: Any = None,
        sample_weight: Any = None,
        *,
        allow_source: bool = True,
    ) -> float:
        """The fraction of rows labelled as in `y`."""
        predicted = self.predict(X, sample_domain)
        return float(np.average(predicted == as_labels(y, len(predicted)), weights=sample_weight))

    @property
    def _n_features_out(self) -> int:
        check_is_fitted(self)
        scaled = self.scalers_[0](reduced(np.zeros((1, self.n_features_in_)), self.reduction_))
        return self.history_[-1].embed(scaled, False).shape[1]

    def _rows(self, X: Any, reset: bool) -> Rows:
        dtypes = [np.float64, np.float32]  # it is cast once large constants are subtracted
        return validate_data(self, X, reset=reset, dtype=dtypes, accept_sparse="csr")


def by_domain(work: Callable[[Array, int], Array], X: Array, sample_domain: Any) -> Array:
    """What `work` gives for each domain's rows, in their order. No domain is domain 0."""
    if sample_domain is None:
        return work(X, 0)
    domain = check_domains(sample_domain, X.shape[0])
    if domain.min() == domain.max():
        return work(X, domain[0])
    parts = np.concatenate([work(X[domain == id_], id_) for id_ in np.unique(domain)])
    return parts[np.argsort(np.argsort(domain, kind="stable"))]
