"""Feature scaling, fitted domain by domain so that it can be applied to later rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from dalab.core.arrays import Array, evenly_spaced, sample_with_every_class, unit
from dalab.core.columns import movable_columns
from dalab.core.kernel import Nystrom
from dalab.core.neighbors import neighborhoods
from dalab.core.precision import single
from dalab.core.proportions import label_shift_explains
from dalab.core.two_sample import near_distances
from dalab.runtime.parallel import stack_blocks, sum_blocks

RECIPES = (
    "auto",
    "balanced",
    "standardize",
    "source",
    "lifted",
    "pooled",
    "root",
    "center",
    "histogram",
    "unit",
    "rbf",
    "none",
)
# This many features whose ranges are within this factor of each other share a unit, as pixels do.
MANY_FEATURES, LIKE_RANGES = 30, 10
SAMPLE = 2000  # rows of each domain, from which "auto" decides
CLEAR_LEAD = 3  # standard errors
NEARER = 1.2  # times nearer the sources, for a domain to be scaled apart
FEWEST_ROWS = 10  # to estimate a domain's own mean and deviation


@dataclass(frozen=True)
class Scaler:
    """Shifts and stretches the features, then scales each row to length 1."""

    recipe: str
    shift: Array | None = None
    stretch: Array | float = 1.0
    kernel: Nystrom | None = None
    height: float = 0  # of one more feature, which keeps each row's distance from the centre
    rooted: Array | None = None  # the features that are replaced by their square root
    offsets: Array | None = None  # subtracted first, in double precision; `undo` leaves them out

    @classmethod
    def fit(cls, recipe: str, X: Array, span: Array) -> Scaler:
        """`span` is each feature's range over all domains."""
        if recipe in ("none", "unit"):
            return cls(recipe)
        rooted = X.min(0) >= 0 if recipe == "root" else None
        X = cls(recipe, rooted=rooted)._reshape(X)
        mean = X.mean(0, dtype=float)
        if recipe == "center":
            return cls(recipe, mean.astype(X.dtype))
        deviation = np.sqrt(sum_blocks(lambda r: ((X[r] - mean) ** 2).sum(0), len(X), 512) / len(X))
        varies = deviation > 1e-7 * np.abs(mean)
        if recipe == "balanced":  # as free of units as a z-score, but kinder to rare features
            deviation = np.sqrt(deviation * span)
        if recipe == "source":
            deviation, varies = np.where(varies, deviation, span), span > 1e-7 * np.abs(mean)
            if len(span) >= MANY_FEATURES and span.max() <= LIKE_RANGES * np.median(span):
                deviation = np.maximum(deviation, np.median(deviation))
        if recipe == "root":
            deviation = deviation**0.25 * np.ptp(X, axis=0).astype(float) ** 0.75
        stretch = (varies / np.where(varies, deviation, 1)).astype(X.dtype)
        mean = mean.astype(X.dtype)
        if recipe != "rbf":
            return cls(recipe, mean, stretch, rooted=rooted)
        stretch *= 2 / np.sqrt(max(1, int(varies.sum())))
        return cls(recipe, mean, stretch, Nystrom.on((X - mean) * stretch, 128))

    def __call__(self, X: Array) -> Array:
        X = single(X, self.offsets)
        if self.recipe == "none":
            return X
        if self.kernel:
            return unit(self.kernel((X - self.shift) * self.stretch))
        return stack_blocks(lambda rows: self._scale(X[rows]), len(X), 512)

    def _reshape(self, X: Array) -> Array:
        if self.rooted is not None:
            return np.sqrt(X.clip(0), out=X.copy(), where=self.rooted)
        return _row_normalized(X) if self.recipe == "histogram" else X

    def _scale(self, X: Array) -> Array:
        X = self._reshape(X)
        X = X if self.shift is None else (X - self.shift) * self.stretch
        if self.height:
            return unit(np.pad(X, ((0, 0), (0, 1)), constant_values=self.height))
        return X if self.recipe == "source" else unit(X)

    def undo(self, X: Array) -> Array:
        """The rows before the "source" recipe scaled them. A zero comes back exactly."""
        zero = self._scale(np.zeros((1, X.shape[1]), X.dtype))
        return (X - zero) / np.where(self.stretch, self.stretch, 1).astype(X.dtype)


def fit_scalers(recipe: str, X: Array, y: Array, domains: Mapping[int, slice]) -> dict[int, Scaler]:
    """A scaler for each domain. `y` labels the sources, whose rows come first."""
    span = X.max(0).astype(float) - X.min(0)
    if recipe == "auto":
        return _follow_the_data(X, y, domains, span)
    if recipe == "source":
        return dict.fromkeys(domains, Scaler.fit(recipe, X[: len(y)], span))
    if recipe == "lifted":
        common = Scaler.fit("source", X[: len(y)], span)
        height = _twice_the_length(common(X[evenly_spaced(len(y), SAMPLE)]))
        return dict.fromkeys(domains, replace(common, recipe="pooled", height=height))
    if recipe in ("pooled", "root", "rbf"):
        return dict.fromkeys(domains, Scaler.fit(recipe, X, span))
    return {domain: Scaler.fit(recipe, X[rows], span) for domain, rows in domains.items()}


def _follow_the_data(
    X: Array, y: Array, domains: Mapping[int, slice], span: Array
) -> dict[int, Scaler]:
    """The sources' z-scores for all, if class proportions explain every gap between the domains'
    means or, with few features, if scaling apart would bring no domain nearer. Otherwise
    "balanced", for each domain that has the rows for it."""
    common, rows = Scaler.fit("source", X[: len(y)], span), sample_with_every_class(y, SAMPLE)
    source = common(X[rows])
    # The targets come first, as the likeliest to differ. A lone source is not held against itself.
    others = [X[own] for own in reversed([*domains.values()]) if own != slice(0, len(y))]
    samples = (common(other[evenly_spaced(len(other), SAMPLE)]) for other in others)
    if all(_stays(source, y[rows], sample) for sample in samples):
        scalers = dict.fromkeys(domains, replace(common, recipe="pooled"))
        height = _height(source, y[rows], presumed=True)
    else:
        scalers = {
            id_: Scaler.fit("balanced", X[own] if len(X[own]) >= FEWEST_ROWS else X, span)
            for id_, own in domains.items()
        }
        id_, own = next(iter(domains.items()))
        rows = sample_with_every_class(y[own], SAMPLE)
        source = (X[rows] - scalers[id_].shift) * scalers[id_].stretch
        height = _height(source, y[rows], presumed=X.shape[1] < MANY_FEATURES)
    return {id_: replace(scaler, height=height) for id_, scaler in scalers.items()}


def _stays(source: Array, y: Array, other: Array) -> bool:
    """Both are in the sources' z-scores."""
    if other.shape[1] < MANY_FEATURES and len(other) >= FEWEST_ROWS:
        # Categories and constant columns are no evidence of another instrument.
        movable = movable_columns(source, other) & (np.ptp(other, axis=0) > 0)
        apart = np.where(movable, Scaler.fit("source", other, np.ptp(other, axis=0))(other), other)
        before, after = (near_distances(source, X).mean() for X in (other, apart))
        if before <= NEARER * after:
            return True
    return label_shift_explains(source, y, other)


def _height(X: Array, y: Array, presumed: bool) -> float:
    """Twice the rows' usual length, at which scaling them to length 1 hardly bends their distances;
    or 0, which keeps their directions alone. What is `presumed` stands, unless 1-NN on the sources
    does clearly better the other way."""
    X, y = (A[evenly_spaced(len(y), SAMPLE // 2)] for A in (X, y))
    whole, direction = (y[neighborhoods(Z, 1)[:, -1]] == y for Z in (X, unit(X)))
    lead = (whole.sum() - direction.sum()) / np.sqrt(max(1, np.sum(whole != direction)))
    keep_lengths = lead > (-CLEAR_LEAD if presumed else CLEAR_LEAD)
    return _twice_the_length(X) if keep_lengths else 0.0


def _twice_the_length(X: Array) -> float:
    return 2 * float(np.sqrt(np.mean(np.sum(X**2, 1))))


def _row_normalized(X: Array) -> Array:
    totals = np.abs(X).sum(1, keepdims=True)
    return X / np.where(totals > 0, totals, 1)
