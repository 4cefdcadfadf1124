"""Detecting a column of later rows that is in other units than the fitted target's."""

import numpy as np

from dalab.data.matrices import Array

OUTSIDE = 0.8  # this fraction of rows outside the fitted range is suspicious
FACTOR = 8  # label shift cannot explain medians that differ by this factor
FEW_ROWS = 10


def range_mismatch(fitted: Array, later: Array) -> str:
    """How a column's later values differ, if by more than label shift could explain."""
    later = later[~np.isnan(later)]
    low, high = fitted.min(), fitted.max()
    if not len(later) or low == high:
        return ""
    margin = (high - low) * (0 if min(len(later), len(fitted)) >= FEW_ROWS else 1)
    odd = np.mean((later < low - margin) | (later > high + margin)) >= OUTSIDE
    # Zero is zero in most units, and in a column of many zeros the other values show the scale.
    sizes = [np.abs(values[values != 0]) for values in (fitted, later)]
    if min(map(len, sizes)) >= FEW_ROWS:
        (small, usual, large), own = np.quantile(sizes[0], [0.02, 0.5, 0.98]), np.median(sizes[1])
        odd |= own < min(small, usual / FACTOR) or own > max(large, usual * FACTOR)
    if not odd:
        return ""
    return f"runs from {later.min():.4g} to {later.max():.4g}, but was {low:.4g} to {high:.4g}"
