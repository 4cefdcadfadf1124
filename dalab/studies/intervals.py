"""95% intervals for an accuracy and for a paired difference, of one run or of a mean over runs.

For one accuracy it is Clopper and Pearson's interval. One difference leaves out zero just where
the exact McNemar test rejects. The target's rows are the sample: a row that several runs score,
under other sources or seeds, is one observation.
"""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import betainc, stdtrit

from dalab.core.arrays import Array
from dalab.data.kinds import CLASSES, LabelKind

# For each target domain, a run's value on each row. It is NaN where the row is not scored.
Marks = Mapping[Hashable, Array]
TAIL = 0.025


def accuracy_interval(runs: Sequence[Marks]) -> tuple[float, float]:
    """A row's value is 1 if the run got it right, and otherwise 0."""
    values, weights = _rows(runs)
    return _lower(values, weights, 0), 1 - _lower(1 - values, weights, 0)


def difference_interval(runs: Sequence[Marks]) -> tuple[float, float]:
    """A row's value is 1 if it was gained, -1 if it was lost, and otherwise 0."""
    values, weights = _rows(runs)
    return _lower(values, weights, -1), -_lower(-values, weights, -1)


def mean_interval(runs: Sequence[Marks]) -> tuple[float, float]:
    """For values without bounds, such as a row's share of an RMSE: Student's interval."""
    values, weights = _rows(runs)
    weights = weights / weights.sum()
    mean, freedom = weights @ values, max(1, len(values) - 1)
    error = np.sqrt(np.sum((weights * (values - mean)) ** 2) * len(values) / freedom)
    margin = -stdtrit(freedom, TAIL) * error
    return float(mean - margin), float(mean + margin)


def score_interval(runs: Sequence[Marks], kind: LabelKind) -> tuple[float, float]:
    if kind is CLASSES:
        return accuracy_interval(runs)
    low, high = mean_interval(runs)
    return max(0.0, low), high


def paired_interval(runs: Sequence[Marks], kind: LabelKind) -> tuple[float, float]:
    return (difference_interval if kind is CLASSES else mean_interval)(runs)


def _rows(runs: Sequence[Marks]) -> tuple[Array, Array]:
    """Each scored row's mean value, and its weight in the sum of the runs' means."""
    sums: dict[Hashable, Array] = {}
    for run in runs:
        scored = sum(np.isfinite(marks).sum() for marks in run.values())
        for domain, marks in run.items():
            part = np.stack([np.nan_to_num(marks), np.isfinite(marks)]) / scored
            sums[domain] = sums.get(domain, 0) + part
    totals, weights = np.concatenate([*sums.values()], axis=1)
    return totals[weights > 0] / weights[weights > 0], weights[weights > 0]


def _lower(values: Array, weights: Array, worst: float) -> float:
    """Gaffke's bound: the lower quantile of the mean under exponential weights, once one more row
    has the worst value.

    The weighted sums above and below a mean are each taken as the gamma variable with their mean
    and variance, which is exact where each side has one value.
    """
    values, weights = np.r_[values, worst], np.r_[weights, weights.max()]

    def excess(mean: float) -> float:
        """The probability below that mean, less the tail's."""
        terms = weights * (values - mean)
        above, below = terms[terms > 0], -terms[terms < 0]
        if not above.size or not below.size:
            return (0 if above.size else 1) - TAIL
        up, down = (side @ side / side.sum() for side in (above, below))  # the gammas' scales
        return betainc(above.sum() / up, below.sum() / down, down / (up + down)) - TAIL

    if values.max() == worst:
        return float(worst)
    # The test at zero decides the sign.
    return float(brentq(excess, *((0, 1) if excess(0) < 0 else (worst, 0))))
