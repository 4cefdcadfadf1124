"""Moving a target back onto the sources, where its features were measured differently."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from dalab.core.arrays import Array, evenly_spaced
from dalab.core.neighbors import nearest
from dalab.runtime.parallel import gram

MAX_CORRELATED = 1200  # with more measured columns, their correlations are not looked at
NOISE = 0.01  # the variance added to each z-score before a covariance is inverted
OUTLIERS = 0.025  # the fraction of rows at each end
MATCHING_STEPS, MATCHED_ROWS = 30, 600


@dataclass(frozen=True)
class Affine:
    """(X - start) scale + end. `scale` is a factor for each column, or a matrix."""

    start: Array
    scale: Array
    end: Array

    def __call__(self, X: Array) -> Array:
        moved = X - self.start
        moved = moved * self.scale if self.scale.ndim == 1 else moved @ self.scale
        return (moved + self.end).astype(X.dtype)

    def inverse(self) -> Affine:
        scale = 1 / self.scale if self.scale.ndim == 1 else np.linalg.inv(self.scale)
        return Affine(self.end, scale, self.start)


def winsorized(X: Array, measured: Array) -> Array:
    """The measured columns with their outliers pulled in, so that a few rows decide no scale."""
    low, high = np.quantile(X, [OUTLIERS, 1 - OUTLIERS], axis=0).astype(X.dtype)
    return np.where(measured & (high > low), X.clip(low, high), X)


def match_columns(
    source: Array, target: Array, measured: Array, weights: Array | None = None
) -> Affine:
    """Gives the target's measured columns the weighted sources' mean and mean deviation."""
    weights = np.ones(len(source)) if weights is None else weights
    weights = (weights / weights.sum()).astype(source.dtype)
    start, end = target.mean(0), weights @ source
    own, wanted = np.abs(target - start).mean(0), weights @ np.abs(source - end)
    usable = measured & (own > 1e-3) & (wanted > 1e-3)
    scale = np.divide(wanted, own, out=np.ones(len(own)), where=usable)
    return Affine(start * measured, scale, end * measured)


def match_classes(source: Array, y: Array, other: Array, other_y: Array, measured: Array) -> Affine:
    """`match_columns` for rows that have labels, so that their class proportions are known."""
    size = max(y.max(), other_y.max()) + 1
    own, wanted = np.bincount(y, minlength=size), np.bincount(other_y, minlength=size)
    shared = own[other_y] > 0
    if not shared.any():
        return Affine(np.zeros(len(measured)), np.ones(len(measured)), np.zeros(len(measured)))
    return match_columns(source, other[shared], measured, wanted[y] / own[y])


def refine_scales(offset: Affine, source: Array, target: Array, measured: Array) -> Affine:
    """The scales under which the target is likeliest, for a Gaussian fitted to the sources.

    Where columns are correlated, as in spectra, that fixes their ratios far better than each
    column's own deviation does. Newton's method minimises d'Md / 2 - sum(log d).
    """
    if not 1 < measured.sum() <= MAX_CORRELATED:
        return offset
    M = linalg.inv(covariance(source[:, measured])) * covariance(offset(target)[:, measured])
    d = np.ones(len(M))
    for _ in range(8):
        step = linalg.solve(M + np.diag(d**-2), M @ d - 1 / d, assume_a="pos")
        d = np.maximum(d - step, d / 2)
    scale = offset.scale.copy()
    scale[measured] *= d / np.exp(np.log(d).mean())
    return Affine(offset.start, scale, offset.end)


def population_evidence(source: Array, target: Array) -> float:
    """The log likelihood ratio of two explanations of the gap between the means: it is drawn along
    the sources' own correlations, as when other subjects are measured; or column by column, as
    when the same subjects are measured differently."""
    columns = evenly_spaced(source.shape[1], MAX_CORRELATED)
    source, target = source[:, columns], target[:, columns]
    variances, axes = np.linalg.eigh(covariance(source))
    gap = (target.mean(0) - source.mean(0)) @ axes
    sampling = variances * (1 / len(source) + 1 / len(target))
    sizes = np.geomspace(1e-4, 100, 40)[:, None]
    along, across = (
        np.max(-0.5 * np.sum(np.log(total) + gap**2 / total, 1))
        for total in (sampling + sizes * variances, sampling + sizes)
    )
    return float(along - across)


def match_clouds(source: Array, target: Array) -> Affine:
    """A linear map for a few features: whiten both clouds, then rotate the target onto the sources
    by iterative closest points."""
    source, target = (X[evenly_spaced(len(X), MATCHED_ROWS)] for X in (source, target))
    colour, own_colour = (linalg.sqrtm(covariance(X)).real for X in (source, target))
    A = (target - target.mean(0)) @ linalg.inv(own_colour)
    B = (source - source.mean(0)) @ linalg.inv(colour)
    rotation = np.eye(A.shape[1])
    for _ in range(MATCHING_STEPS):
        forward, backward = nearest(B, A @ rotation)[:, 0], nearest(A @ rotation, B)[:, 0]
        rotation = linalg.orthogonal_procrustes(np.r_[A, A[backward]], np.r_[B[forward], B])[0]
    return Affine(target.mean(0), linalg.solve(own_colour, rotation @ colour), source.mean(0))


def covariance(X: Array) -> Array:
    return gram(X - X.mean(0)).astype(float) / len(X) + NOISE * np.eye(X.shape[1])
