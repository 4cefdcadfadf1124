"""Each parameter is declared once. Validation, sliders, `--set`, sweeps and docs read it."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Annotated, Any, Literal

from dalab.core.scaling import RECIPES
from dalab.errors import InputError

Value = float | int | str
AUTO: Any = "auto"  # as a default; `fit` puts a number in its place before the method starts
LITERALS: dict[object, object] = {"none": None, "true": True, "false": False}


@dataclass(frozen=True)
class Param:
    """`low` and `high` bound the slider. Any value from `least` to `most` is valid.

    A "free" parameter takes whole numbers and fractions, and keeps them apart.
    """

    symbol: str
    label: str
    help: str
    scale: Literal["log", "linear", "count", "choice", "free"] = "log"
    low: float = 0.001
    high: float = 100
    least: float = 0
    most: float = 1e6
    words: tuple[str, ...] = ()
    main: bool = False  # shown up front
    literals: bool = False  # the words none, true and false stand for Python's own
    several: bool = False  # words can be joined by +; the first word stands for none of them

    @property
    def title(self) -> str:
        return f"{self.symbol} · {self.label}" if self.symbol else self.label

    @property
    def allowed(self) -> str:
        kind = "a whole number" if self.scale == "count" else "a number"
        numbers = (
            [] if self.scale == "choice" else [f"{kind} from {self.least:g} to {self.most:,.0f}"]
        )
        joined = ["several of them, joined by +"] if self.several else []
        return " or ".join([*numbers, *self.words, *joined])

    def steps(self) -> list[Value]:
        """The slider's stops: round numbers over the useful range."""
        if self.scale == "choice":
            return list(self.words)
        stops: list[float]
        if self.scale == "linear":
            stops = [round(self.low + (self.high - self.low) * i / 20, 6) for i in range(21)]
        elif self.scale == "log":
            stops = [float(f"{m}e{e}") for e in range(-12, 7) for m in (1, 2, 5)]
        else:
            stops = [*range(11), 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 200, 250]
            stops += [300, 400, 500, 600, 800, 1000, 1200, 1500, 2000, 3000, 4000]
        zero = [0.0] if self.scale == "log" and self.least == 0 else []
        return [*self.words, *zero, *(stop for stop in stops if self.low <= stop <= self.high)]

    def offers(self, value: Value) -> bool:
        """Whether its control reaches that valid value."""
        return isinstance(value, str) or self.low <= value <= self.high or value in self.steps()

    def check(self, name: str, value: object) -> Value:
        """The value as a plain Python one, or an InputError."""
        if self.literals and (value is None or isinstance(value, bool)):
            value = str(value).lower()
        if isinstance(value, str) and value in self.words:
            return value
        if isinstance(value, str) and self.several and {*value.split("+")} <= {*self.words}:
            return "+".join(w for w in self.words[1:] if w in value.split("+")) or self.words[0]
        if self.scale != "choice" and isinstance(value, Real) and not isinstance(value, bool):
            number = float(value)
            if math.isfinite(number) and self.least <= number <= self.most:
                if self.scale == "free" and isinstance(value, Integral):
                    return int(value)
                if self.scale != "count":
                    return number
                if isinstance(value, Integral) or number.is_integer():
                    return int(number)
        raise InputError(f"{name} must be {self.allowed}, not {value!r}.")

    def added(self, current: Value, value: Value) -> Value:
        """`value` in place of `current`, or beside it if the parameter takes several."""
        return f"{current}+{value}" if self.several else value

    def parse(self, name: str, text: str) -> Value:
        """The same for a value as typed."""
        text = text.strip().lower()
        value: Value = {word.lower(): word for word in self.words}.get(text, text)
        if value not in self.words:
            with suppress(ValueError):
                value = int(text) if text.removeprefix("-").isdecimal() else float(text)
        return self.check(name, value)

    def native(self, value: Value) -> object:
        """A checked value as the estimator takes it."""
        return LITERALS.get(value, value) if self.literals else value


def count(symbol: str, label: str, help: str, low: int, high: int, main: bool = False) -> Param:
    return Param(symbol, label, help, "count", low, high, least=1, main=main)


def choice(label: str, help: str, *words: str) -> Param:
    return Param("", label, help, "choice", words=words)


def choices(label: str, help: str, *words: str) -> Param:
    return Param("", label, help, "choice", words=words, several=True)


def fraction(symbol: str, label: str, help: str, *words: str) -> Param:
    return Param(symbol, label, help, "linear", 0, 1, most=1, words=words)


_DIMENSIONS = count("k", "dimensions", "How many directions the projection keeps.", 2, 300, True)
Components = Annotated[int, _DIMENSIONS]
FewComponents = Annotated[int, replace(_DIMENSIONS, words=(AUTO,))]
Ridge = Annotated[
    float,
    Param("λ", "ridge", "Larger values keep the projection closer to plain PCA.",
          words=(AUTO,), main=True),
]  # fmt: skip
Neighbors = Annotated[
    int,
    Param("p", "neighbours", "Links per sample in the graph.", "count", 1, 30, 1, 100, main=True),
]
Rounds = Annotated[
    int, Param("T", "rounds", "The most rounds of relabelling.", "count", 1, 30, 1, 1000)
]
Tolerance = Annotated[
    float,
    Param("", "tolerance", "Stop once no more than this fraction of the labels changes in a round.",
          low=0.001, high=0.05, most=1),
]  # fmt: skip
AxisCount = Annotated[
    int,
    Param(
        "",
        "principal axes",
        "The projection is sought among this many axes.",
        "count",
        50,
        2000,
        1,
        words=(AUTO,),
    ),
]
Kernel = Annotated[
    str,
    choice("kernel", "Linear puts the ridge on samples, primal on features.", "primal", "linear"),
]
_BALANCE = fraction(
    "η", "class balance", "Weight of the class gaps against the overall gap.", "auto"
)
Balance = Annotated[float | str, _BALANCE]
_LANDMARKS = Param(
    "", "landmarks", "Samples that stand for the kernel. More is slower and closer to exact.",
    "count", 100, 4000, 1, 10_000,
)  # fmt: skip
Landmarks = Annotated[int, _LANDMARKS]
SuitedLandmarks = Annotated[int, replace(_LANDMARKS, words=(AUTO,))]
Smoothness = Annotated[
    float, Param("ρ", "Laplacian", "Makes neighbouring samples agree on their class.")
]
KernelRidge = Annotated[
    float, Param("ζ", "classifier ridge", "Larger values give a smoother classifier.", high=10)
]
Preprocess = Annotated[
    str, choice("scaling", "How the features are scaled before the method sees them.", *RECIPES)
]
Seed = Annotated[
    int, Param("", "seed", "Decides ties, and which rows are sampled.", "count", 0, 10, 0, 2**32)
]
ClassifierKind = Annotated[
    str, choice("classifier", "Nearest neighbour, or logistic regression.", "1nn", "logistic")
]
Repulsion = Annotated[
    float, Param("μ", "repulsion", "Pushes unlike classes apart across domains.", high=1)
]
Mixture = Annotated[float | str, replace(_BALANCE, symbol="μ")]
