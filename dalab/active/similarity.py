"""The kernel by which one row's answer bears on other target rows."""

from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array, unit
from dalab.core.axes import centred_directions
from dalab.core.kernel import rbf

AXES = 32
CLIP = 4  # standard deviations, so that a few outliers do not set the distances
FLOOR = 0.02  # added to a probability before its logarithm
WIDTHS = {"position": 1 / 3, "prediction": 1 / 2}  # of the RBF kernels, in median distances
CONSTANT = 0.2  # the part of the kernel by which an answer bears on every row

Views = dict[str, Array]


@dataclass(frozen=True)
class Similarity:
    """The mean of two RBF kernels: on a row's principal components in the adapted space, and on
    its predicted log-probabilities."""

    centre: Array
    stretch: Array | None  # None for a projection, whose rows count by their direction
    basis: Array
    widths: dict[str, float]

    @classmethod
    def of(cls, Z: Array, probabilities: Array, projected: bool) -> Similarity:
        """From a sample of the target's rows in the adapted space."""
        centre, deviation = Z.mean(0), Z.std(0)
        stretch = None if projected else 1 / np.where(deviation > 0, deviation, np.inf)
        basis = centred_directions(_scaled(Z, centre, stretch), 2 * AXES)[0][:, :AXES]
        views = cls(centre, stretch, basis, {})(Z, probabilities)
        return cls(
            centre, stretch, basis, {n: WIDTHS[n] * _median_distance(v) for n, v in views.items()}
        )

    def __call__(self, Z: Array, probabilities: Array) -> Views:
        """The rows as `kernel` takes them."""
        views = {
            "position": _scaled(Z, self.centre, self.stretch) @ self.basis,
            "prediction": np.log1p(probabilities / FLOOR),
        }
        return {
            name: (v / self.widths.get(name, 1)).astype(np.float32) for name, v in views.items()
        }


def kernel(first: Views, second: Views) -> Array:
    local = np.mean([rbf(first[n].astype(float), second[n].astype(float)) for n in first], 0)
    return CONSTANT + (1 - CONSTANT) * local


def _scaled(Z: Array, centre: Array, stretch: Array | None) -> Array:
    if stretch is None:
        return unit(Z - centre)
    return ((Z - centre) * stretch.astype(Z.dtype)).clip(-CLIP, CLIP)


def _median_distance(view: Array) -> float:
    """Between rows that differ, among a sample of pairs."""
    gaps = [np.linalg.norm(view - np.roll(view, step, 0), axis=1) for step in range(1, 9)]
    distances = np.concatenate(gaps)
    apart = distances[distances > 1e-3 * distances.max()]
    return float(np.median(apart)) if len(apart) else 1.0
