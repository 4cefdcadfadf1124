"""Points in the plane: a shape as the source, and a shifted sample of it as the target.

Settings, projects and links store a `Plane` by its id, so an id must always give the same points.
"""

import re
import string
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache

import numpy as np

from dalab.data.dataset import Dataset
from dalab.data.domain import Domain
from dalab.data.kinds import CLASSES, NUMBERS
from dalab.data.matrices import Array
from dalab.errors import InputError

PREFIX, DRAWN, CURVE = "plane:", "drawn", "curve"  # the curve's height is a number to predict
SHAPES = "blobs", "moons", "rings", "spirals", "checkerboard", "wave", CURVE, DRAWN
SECOND_SOURCES = "none", "good", "misleading"
POINTS, BATCHES = 300, 10  # in a domain; and the batches of as many, from which a target is picked
NEARNESS = 0.75  # how far a second source lies on the way from the source to the target

# A drawing is a string of marks. Each is three characters: its class, and its place on a grid.
DIGITS = string.ascii_letters + string.digits + "-_"
REACH, MOST_MARKS, DRAWN_CLASSES, POINTS_A_MARK = 3, 150, 4, 3

# A projection of two features can do little, so an RBF kernel maps them to more.
KERNEL_FEATURES = {"preprocess": "rbf"}
# These methods move or weigh the points themselves, and so work on the two features.
OWN_FEATURES = {
    method: {"preprocess": "source"}
    for method in ("coral", "linear-ot", "entropic-ot", "reweight", "source-only")
}


@dataclass(frozen=True)
class Slider:
    action: str
    term: str  # the field's name for that shift
    help: str
    low: float
    high: float
    step: float
    unit: str = ""

    @property
    def stops(self) -> list[float]:
        return np.arange(self.low, self.high + self.step / 2, self.step).round(6).tolist()


SLIDERS = {
    "rotate": Slider(
        "Rotate", "conditional shift", "Each class lies elsewhere: P(x | y) changes.",
        0, 180, 5, "°",
    ),
    "move": Slider(
        "Move", "location shift", "An offset in one feature, as from another instrument.",
        0, 1.5, 0.1,
    ),
    "stretch": Slider(
        "Stretch", "scale shift", "One feature is multiplied, as with other units.",
        1, 2.5, 0.1, "×",
    ),
    "noise": Slider(
        "Noise", "corruption", "Both features are measured less exactly.", 0, 0.8, 0.05
    ),
    "shares": Slider(
        "Class shares", "label shift",
        "All classes but the first become that much rarer: P(y) changes, and P(x | y) does not.",
        0, 90, 10, "%",
    ),
    "region": Slider(
        "One region", "covariate shift",
        "That much of the shape is left out, from the left: P(x) changes, and P(y | x) does not.",
        0, 80, 10, "%",
    ),
    "rule": Slider(
        "Rule", "concept shift",
        "That many points change class, from the top: P(y | x) changes, and P(x) does not.",
        0, 100, 10, "%",
    ),
}  # fmt: skip


@dataclass(frozen=True)
class Plane:
    shape: str
    rotate: float = 0
    move: float = 0
    stretch: float = 1
    noise: float = 0
    shares: float = 0
    region: float = 0
    rule: float = 0
    second: str = "none"
    marks: str = ""

    @property
    def changes(self) -> dict[str, float | str]:
        """All that differs from the plain shape."""
        values = ((each, getattr(self, each.name)) for each in fields(self)[1:])
        return {each.name: value for each, value in values if value != each.default}

    @property
    def id(self) -> str:
        parts = (f"{k}={v if isinstance(v, str) else f'{v:g}'}" for k, v in self.changes.items())
        return PREFIX + ",".join([self.shape, *parts])

    @property
    def title(self) -> str:
        shifts = (f"{k} {v:g}{SLIDERS[k].unit}" for k, v in self.changes.items() if k in SLIDERS)
        second = [f"{self.second} second source"] * (self.second != "none")
        return f"Playground: {', '.join([self.shape, *shifts, *second])}"

    @classmethod
    def parse(cls, id_: str) -> Plane:
        shape, *parts = id_.removeprefix(PREFIX).split(",")
        if shape not in SHAPES:
            raise InputError(f"No shape is named {shape!r}. Choose from {', '.join(SHAPES)}.")
        pairs = (part.partition("=")[::2] for part in parts)
        return cls(shape, **{name: _value(name, text) for name, text in pairs})  # type: ignore[arg-type]

    def shifted(self, name: str, value: float | str) -> Plane:
        """With another value in one field."""
        return replace(self, **{name: value})  # type: ignore[arg-type]

    def marked(self, places: Sequence[Sequence[float]], label: int) -> Plane:
        """With more marks in its drawing, as far as there is room."""
        cells = np.rint((np.reshape(places, (-1, 2)) / REACH + 1) / 2 * (len(DIGITS) - 1))
        cells = cells.clip(0, len(DIGITS) - 1).astype(int)
        marks = "".join(f"{label}{DIGITS[x]}{DIGITS[y]}" for x, y in cells)
        return replace(self, marks=(self.marks + marks)[: 3 * MOST_MARKS])

    def points(self, seed: int) -> tuple[Array, Array]:
        """A sample with the shifts applied, and its classes."""
        X, spread, errors, y, luck = _pool(self.shape, self.marks, seed)
        if not len(y):
            return X, y
        kept = (y == y.min()) | (luck >= self.shares / 100)
        across = X[:, 0] + spread * errors[:, 0]
        kept &= across >= np.quantile(across, self.region / 100)
        rows = np.flatnonzero(kept)[: len(y) // BATCHES]
        classes, plain = np.unique(y), X[rows] + spread * errors[rows]
        changed = plain[:, 1].argsort().argsort() >= len(rows) * (1 - self.rule / 100)
        y = classes[(np.searchsorted(classes, y[rows]) + changed) % len(classes)]
        X = (X[rows] + (spread + self.noise) * errors[rows]) * [self.stretch, 1]
        if self.shape == CURVE:  # it has no classes, and its rule is its height
            X, y = X - np.outer(changed, [0, 1]), np.zeros_like(y)
        cos, sin = np.cos(np.radians(self.rotate)), np.sin(np.radians(self.rotate))
        return X @ [[cos, sin], [-sin, cos]] + [self.move, 0], y

    def sources(self) -> dict[str, tuple[Array, Array]]:
        """The plain shape and, near the target, a second source. A misleading one has its labels
        shuffled."""
        plain = Plane(self.shape, marks=self.marks)
        sources = {"source": plain.points(0)}
        if self.second != "none":
            near = plain
            for name in "rotate", "move", "stretch", "noise":
                start, end = getattr(plain, name), getattr(self, name)
                near = near.shifted(name, start + NEARNESS * (end - start))
            X, y = near.points(2)
            if self.second == "misleading" and self.shape == CURVE:
                X = np.c_[X[:, 0], np.random.default_rng(0).permutation(X[:, 1])]
            elif self.second == "misleading":
                y = np.random.default_rng(0).permutation(y)
            sources["second"] = X, y
        return sources

    def target(self) -> tuple[Array, Array]:
        return self.points(1)

    @property
    def is_task(self) -> bool:
        """A drawing needs two classes."""
        return self.shape != DRAWN or len({*self.marks[::3]}) > 1

    def dataset(self) -> Dataset:
        if not self.is_task:
            raise InputError("The drawing needs points of two classes.")
        sources = self.sources()
        parts = sources | {"target": self.target()}
        if self.shape == CURVE:
            parts = {name: (X[:, :1], X[:, 1]) for name, (X, _) in parts.items()}
        return Dataset(
            self.id,
            self.title,
            {name: Domain(name, X, y) for name, (X, y) in parts.items()},
            "Points in the plane, made in the Playground.",
            defaults=KERNEL_FEATURES,
            method_defaults=OWN_FEATURES,
            usual=(tuple(sources), ("target",)),
            label_kind=NUMBERS if self.shape == CURVE else CLASSES,
        )


def _value(name: str, text: str) -> float | str:
    if slider := SLIDERS.get(name):
        if (
            re.fullmatch(r"[0-9]+(\.[0-9]{1,3})?", text)
            and slider.low <= float(text) <= slider.high
        ):
            return float(text)
        raise InputError(f"{name} goes from {slider.low:g} to {slider.high:g}, not {text!r}.")
    if name == "second" and text in SECOND_SOURCES:
        return text
    if name == "marks" and re.fullmatch(
        rf"([0-{DRAWN_CLASSES - 1}][\w-]{{2}}){{0,{MOST_MARKS}}}", text, re.ASCII
    ):
        return text
    raise InputError(
        f"{f'{name}={text}'[:40]!r} is no setting of the Playground's data. It takes "
        f"{', '.join(SLIDERS)}, and second={' or '.join(SECOND_SOURCES[1:])}."
    )


@lru_cache(64)
def _pool(shape: str, marks: str, seed: int) -> tuple[Array, float, Array, Array, Array]:
    """Places on the shape, its usual noise, standard errors, classes, and a lot for each point."""
    random, batches = np.random.default_rng(seed), []
    for _ in range(BATCHES):
        X, y, spread = _on_shape(shape, marks, random)
        batches.append((X, random.standard_normal(X.shape), y))
    X, errors, y = map(np.concatenate, zip(*batches, strict=True))
    return X, spread, errors, y, random.random(len(y))


def _on_shape(shape: str, marks: str, random: np.random.Generator) -> tuple[Array, Array, float]:
    def polar(radius: Array | float, angle: Array) -> Array:
        return np.c_[radius * np.cos(angle), radius * np.sin(angle)]

    if shape == DRAWN:
        cells = np.array([[DIGITS.index(c) for c in marks[i::3]] for i in (1, 2)]).T
        X, y = (2 * cells / (len(DIGITS) - 1) - 1) * REACH, np.array([*marks[::3]], int)
        return X.repeat(POINTS_A_MARK, 0), y.repeat(POINTS_A_MARK), 0.07
    y = np.arange(POINTS) % (3 if shape == "blobs" else 2)
    if shape == "blobs":
        return polar(1, 2 * np.pi * y / 3), y, 0.25
    if shape == "checkerboard":
        X = random.uniform(0, 3, (POINTS, 2))
        return 0.85 * (X - 1.5), X.astype(int).sum(1) % 2, 0.02
    if shape == CURVE:
        x = random.uniform(-1.6, 1.6, POINTS)
        height = 0.7 * np.sin(2.2 * x) + 0.3 * x
        return np.c_[x, height], (height < 0).astype(int), 0.06
    if shape == "wave":
        x, gap = random.uniform([-1.8, 0.1], [1.8, 0.8], (POINTS, 2)).T
        return np.c_[x, 0.6 * np.sin(2 * x) + gap * (1 - 2 * y)], y, 0.05
    angle = random.uniform(0, np.pi, POINTS)
    if shape == "moons":
        return (polar(1, angle) - [0.5, 0.25]) * (1 - 2 * y)[:, None], y, 0.08
    if shape == "rings":
        return polar(0.6 + 0.75 * y, 2 * angle), y, 0.09
    along = np.sqrt(angle / np.pi)  # so that the arms are evenly filled
    return polar(0.15 + 1.35 * along, np.pi * (2 * along + y)), y, 0.06
