"""Detecting a column of later rows that is in other units than the fitted target's.

A unit multiplies, so the values are compared by the logarithms of their sizes. Zero is zero in most
units, and is left out. benchmarks/units.py measures the false alarms and the misses.
"""

import numpy as np
from scipy import special

from dalab.data.matrices import Array

FEW_ROWS = 10
LEVEL = 0.01  # of the t-tests on all columns together
LEAST_FACTOR = 2.1  # between the medians. Less may be drift, or a count's next value
OUTSIDE = 1 / 3  # of the rows. Under label shift, rows stay inside the fitted range
TAIL, TAIL_FACTOR = 0.02, 8  # a long tail hides a unit inside the range
TAILS = 1.5  # how many lengths of the fitted tail a single row may lie beyond it


def in_other_units(fitted: Array, later: Array, columns: int = 1) -> bool:
    """Whether a column's later values differ by more than label shift or outliers could explain,
    or chance among so many `columns`."""
    old, new = (np.log(np.abs(v[np.abs(v) > 0], dtype=float)) for v in (fitted, later))
    if not len(old) or not len(new):
        return False
    if np.median(new) < np.median(old):
        old, new = -old, -new
    gap = np.median(new) - np.median(old)
    if gap < np.log(LEAST_FACTOR):
        return False
    beyond = np.median(new) - old.max()
    if len(old) < FEW_ROWS or not np.ptp(old):  # the fitted range says little
        return bool(beyond > 2 * np.log(TAIL_FACTOR))
    error = old.std(ddof=1) * np.sqrt(1 / len(old) + 1 / len(new))
    if columns * special.stdtr(len(old) - 1, -gap / error) > LEVEL:
        return False
    if len(new) < FEW_ROWS:  # they may be outliers, the further out the longer the tail is
        least = np.log(TAIL_FACTOR) if 2 * len(old) < len(fitted) else np.log(LEAST_FACTOR) / 2
        tail = (old.max() - np.median(old)) * TAILS / np.sqrt(len(new))
        return bool(beyond > max(tail, least))
    in_tail = gap > np.log(TAIL_FACTOR) and np.median(new) > np.quantile(old, 1 - TAIL)
    return bool(in_tail or np.mean(new > old.max()) > OUTSIDE + 1 / np.sqrt(len(new)))
