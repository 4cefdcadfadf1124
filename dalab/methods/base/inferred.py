"""Controls for parameters that were not declared, from their defaults and from scikit-learn's
constraints on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from dalab.errors import InputError
from dalab.methods.params import Param, Value

HUGE = 1e15
SPAN = 100  # a slider runs from this many times below the default to as many above


@dataclass(frozen=True)
class Inferred(Param):
    default: float | None = None
    intervals: tuple[Any, ...] = ()  # of scikit-learn's: a valid number lies in one of them

    @property
    def allowed(self) -> str:
        return (
            " or ".join([*map(str, self.intervals), *self.words])
            if self.intervals
            else super().allowed
        )

    def steps(self) -> list[Value]:
        # A parameter that takes both counts and fractions is offered in the kind of its default.
        fractions = self.scale == "log" or isinstance(self.default, float)
        plain = Param("", "", "", "log" if fractions else "count", self.low, self.high, least=-HUGE)
        numbers = {float(stop) if fractions else int(stop) for stop in plain.steps()}
        if self.default is not None:
            numbers = {-stop for stop in numbers} if fractions and self.default < 0 else numbers
            numbers.add(self.default)
        return [*self.words, *sorted(filter(self._is_valid, numbers))]

    def offers(self, value: Value) -> bool:
        return value in self.steps() or super().offers(value)

    def check(self, name: str, value: object) -> Value:
        checked = super().check(name, value)
        if not isinstance(checked, str) and not self._is_valid(checked):
            raise InputError(f"{name} must be {self.allowed}, not {value!r}.")
        return checked

    def _is_valid(self, number: float) -> bool:
        satisfied = (interval.is_satisfied_by(number) for interval in self.intervals)
        return not self.intervals or number == self.default or any(satisfied)


def infer(name: str, default: object, constraints: Sequence[Any] = ()) -> Param | None:
    """None if no control suits the parameter."""
    if isinstance(default, bool):
        return Param("", name, "", "choice", words=("false", "true"), literals=True)
    options = [w for c in constraints for w in sorted(getattr(c, "options", ()), key=str)]
    words = list(dict.fromkeys(word for word in [*options, default] if isinstance(word, str)))
    takes_none = None in constraints and "none" not in words
    words += ["none"] * takes_none
    intervals = tuple(c for c in constraints if hasattr(c, "closed"))
    whole = [interval.type is Integral for interval in intervals]
    param = Inferred(
        "", name, "", least=-HUGE, most=HUGE, words=tuple(words), main=True, literals=takes_none,
        intervals=intervals,
    )  # fmt: skip
    if isinstance(default, Real) and math.isfinite(default):
        if isinstance(default, Integral) and (any(whole) or not whole):
            scale: Any = "count" if all(whole) else "free"
            high = max(10, 10 * int(default))
            return replace(
                param, scale=scale, low=min(1, int(default)), high=high, default=int(default)
            )
        size = abs(float(default)) or 1 / SPAN
        scale = "free" if any(whole) else "log"
        return replace(
            param, scale=scale, low=size / SPAN, high=size * SPAN, default=float(default)
        )
    if not isinstance(default, str) and not (default is None and takes_none):
        return None
    if not intervals:
        return (
            Param("", name, "", "choice", words=param.words, literals=takes_none)
            if words[1:]
            else None
        )
    return replace(param, scale="free", low=1) if any(whole) else param
