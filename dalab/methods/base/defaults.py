"""The values that "auto" stands for. They follow the data, and read no target label."""

import numpy as np

from dalab.core.arrays import evenly_spaced, sample_with_every_class
from dalab.core.axes import effective_dimensions
from dalab.core.proportions import mixture_proportions, rows_in_proportions
from dalab.core.two_sample import Discrepancy
from dalab.methods.base.problem import Problem

SAMPLE = 2000  # rows of each side
STIFF = 100  # times the usual ridge, which leaves a projection close to PCA
USUAL_ROWS, USUAL_CLASSES = 10_000, 70  # the most that the usual values were made for
# Variance that is spread over more dimensions is mostly noise, which the terms would fit.
FEW_DIMENSIONS, NOISIEST = 15, 20
MOSTLY_KEPT = 200  # features: twice the usual k


def follow(name: str, usual: float, problem: Problem, repels: bool) -> float:
    """The dimensions, ICDAV's weight of alignment or else a ridge, given its usual value."""
    if name == "n_components":
        return max(usual, problem.n_classes)  # C classes can span C directions
    # Between like domains, the terms would align nothing but sampling noise and class proportions.
    alike = problem.shared("alike", lambda: _alike(problem))
    if name == "gamma":
        return usual / STIFF if alike else usual
    if alike:
        return STIFF * usual
    # The terms are sums over rows and over classes, and the ridge is not.
    factor = max(1, len(problem.X) / USUAL_ROWS) * max(1, problem.n_classes / USUAL_CLASSES) ** 2
    # A projection sheds noisy directions, unless it keeps nearly all or a term rewards them.
    if problem.X.shape[1] <= MOSTLY_KEPT or repels:
        dimensions = problem.shared("dimensions", lambda: effective_dimensions(problem.X))
        factor = max(factor, min((dimensions / FEW_DIMENSIONS) ** 2, NOISIEST))
    return float(f"{usual * min(factor, STIFF):.1g}")


def _alike(problem: Problem) -> bool:
    """Whether scaling has left the domains the same, but for their class proportions."""
    rows = sample_with_every_class(problem.y, SAMPLE)
    source, y, target = problem.X[rows], problem.y[rows], problem.X[problem.target]
    deviation = np.sqrt(source.var(0).mean()) or 1
    source, target = source / deviation, target[evenly_spaced(len(target), SAMPLE)] / deviation
    if Discrepancy.between(source, target).alike:
        return True
    comparable = rows_in_proportions(y, mixture_proportions(source, y, target), len(target))
    return Discrepancy.between(source[comparable], target).alike
