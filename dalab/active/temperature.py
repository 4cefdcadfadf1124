"""Temperature scaling of class probabilities."""

import numpy as np
from scipy import optimize, special

from dalab.core.arrays import Array, evenly_spaced


def tempered(probabilities: Array, temperature: float) -> Array:
    """Above 1 they become more even, and below 1 more decided."""
    return special.softmax(
        np.log(probabilities + np.float32(1e-6)) / np.float32(temperature), axis=1
    )


def temperature_for(probabilities: Array, confidence: float) -> float:
    """The temperature at which the mean confidence is that one, or comes nearest to it."""
    by_confidence = np.argsort(probabilities.max(1))
    sample = probabilities[by_confidence[evenly_spaced(len(probabilities), 2000)]].astype(float)

    def gap(exponent: float) -> float:
        return abs(tempered(sample, np.exp(exponent)).max(1).mean() - confidence)

    return float(np.exp(optimize.minimize_scalar(gap, bounds=(-3, 4), options={"xatol": 1e-3}).x))
