"""Columns of later rows that do not look like the fitted target's."""

import numpy as np

from dalab.data.matrices import Array

OUTSIDE = 0.8  # the share of rows beyond the fitted range
FACTOR = 8  # between two sizes, which no mix of classes explains
FEW_ROWS = 10


def range_mismatch(fitted: Array, later: Array) -> str:
    """How one column's later values differ, if by more than other class shares could explain."""
    later = later[~np.isnan(later)]
    low, high = fitted.min(), fitted.max()
    if not len(later) or low == high:
        return ""
    margin = (high - low) * (0 if min(len(later), len(fitted)) >= FEW_ROWS else 1)
    odd = np.mean((later < low - margin) | (later > high + margin)) >= OUTSIDE
    # Zero is zero in most units, and in a column of many zeros the rest tells the size.
    sizes = [np.abs(values[values != 0]) for values in (fitted, later)]
    if min(map(len, sizes)) >= FEW_ROWS:
        (small, usual, large), own = np.quantile(sizes[0], [0.02, 0.5, 0.98]), np.median(sizes[1])
        odd |= own < min(small, usual / FACTOR) or own > max(large, usual * FACTOR)
    if not odd:
        return ""
    return f"runs from {later.min():.4g} to {later.max():.4g}, but was {low:.4g} to {high:.4g}"
