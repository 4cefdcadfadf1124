"""Feature scaling, fitted domain by domain so that it can be applied to later rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array, unit
from dalab.core.kernel import KernelMap
from dalab.core.parallel import stack_blocks, sum_blocks

RECIPES = (
    "balanced",
    "standardize",
    "pooled",
    "root",
    "center",
    "histogram",
    "unit",
    "rbf",
    "none",
)


@dataclass(frozen=True)
class Scaler:
    """Shifts and stretches the features, then scales each row to length 1."""

    recipe: str
    shift: Array | None = None
    stretch: Array | float = 1.0
    kernel: KernelMap | None = None
    rooted: Array | None = None  # the features that are replaced by their square root

    @classmethod
    def fit(cls, recipe: str, X: Array, span: Array) -> "Scaler":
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
        if recipe == "root":
            deviation = deviation**0.25 * np.ptp(X, axis=0).astype(float) ** 0.75
        stretch = (varies / np.where(varies, deviation, 1)).astype(X.dtype)
        mean = mean.astype(X.dtype)
        if recipe != "rbf":
            return cls(recipe, mean, stretch, rooted=rooted)
        stretch *= 2 / np.sqrt(max(1, varies.sum()))
        return cls(recipe, mean, stretch, KernelMap.on((X - mean) * stretch, 128))

    def __call__(self, X: Array) -> Array:
        if self.recipe == "none":
            return X
        if self.kernel:
            return unit(self.kernel((X - self.shift) * self.stretch))
        return stack_blocks(lambda rows: self._scale(X[rows]), len(X), 512)

    def _reshape(self, X: Array) -> Array:
        if self.rooted is not None:
            return np.sqrt(X.clip(0), out=X.copy(), where=self.rooted)
        return _shares(X) if self.recipe == "histogram" else X

    def _scale(self, X: Array) -> Array:
        X = self._reshape(X)
        return unit(X if self.shift is None else (X - self.shift) * self.stretch)


def fit_scalers(recipe: str, X: Array, domains: Mapping[int, slice]) -> dict[int, Scaler]:
    """A scaler for each domain. "pooled", "root" and "rbf" give all domains the same one."""
    span = X.max(0).astype(float) - X.min(0)
    if recipe in ("pooled", "root", "rbf"):
        return dict.fromkeys(domains, Scaler.fit(recipe, X, span))
    return {domain: Scaler.fit(recipe, X[rows], span) for domain, rows in domains.items()}


def _shares(X: Array) -> Array:
    totals = np.abs(X).sum(1, keepdims=True)
    return X / np.where(totals > 0, totals, 1)
