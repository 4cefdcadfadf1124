"""A built-in data set with a number for the label: simulated spectra from two instruments."""

from functools import cache

import numpy as np

from dalab.data.dataset import Dataset
from dalab.data.domain import Domain
from dalab.data.kinds import NUMBERS

CHANNELS = np.linspace(0, 1, 100)
# Each substance's absorption bands: their places, widths and heights. The first is the analyte.
BANDS = (
    [(0.32, 0.04, 1.0), (0.71, 0.06, 0.6)],
    [(0.38, 0.07, 0.9), (0.85, 0.04, 0.7)],
    [(0.15, 0.05, 0.8), (0.64, 0.08, 0.9)],
)


def measured(name: str, rows: int, seed: int, other_instrument: bool = False) -> Domain:
    """Beer's law for mixtures of three substances, with scattering and noise."""
    random = np.random.default_rng(seed)
    places = CHANNELS + 0.004 * other_instrument
    pure = [sum(h * np.exp(-(((places - p) / w) ** 2) / 2) for p, w, h in each) for each in BANDS]
    amounts = random.uniform([5, 10, 10], [25, 40, 40], (rows, 3))
    X = amounts / 100 @ np.array(pure) * random.normal(1, 0.03, (rows, 1))
    X += random.normal(0.2, 0.02, (rows, 1)) + random.normal(0, 0.002, X.shape)
    if other_instrument:
        X = 1.05 * X + 0.04 * np.sin(22 * CHANNELS) + 0.05 * CHANNELS
    return Domain(name, X, amounts[:, 0].round(2))


@cache
def two_spectrometers() -> Dataset:
    domains = measured("lab", 240, 0), measured("plant", 160, 1, other_instrument=True)
    about = (
        "Simulated spectra of mixtures. The label is one substance's share, in percent. The "
        "plant's "
        "instrument has another baseline and gain, and its wavelengths are slightly off."
    )
    by_name = {domain.name: domain for domain in domains}
    return Dataset("two-spectrometers", "Two spectrometers", by_name, about, label_kind=NUMBERS)
