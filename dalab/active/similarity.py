"""How alike two target rows are, for the purpose of carrying an answer from one to the other."""

from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array, unit
from dalab.core.axes import centred_directions
from dalab.core.kernel import rbf

AXES = 32
CLIP = 4  # deviations, so that a few far rows set no distance
FLOOR = 0.02  # added to a probability before its logarithm
EVERYWHERE = 0.1  # the weight of a constant kernel, which shifts the class shares
# The weight and the width, in median distances, of the RBF kernel on each view.
KERNELS = {"position": (0.4, 0.5), "relevant": (0.3, 0.6), "opinion": (0.3, 0.7)}

Views = dict[str, Array]


@dataclass(frozen=True)
class Similarity:
    """A sum of RBF kernels on three views of a row: its position on the leading axes, the same
    with the axes weighted by how well they tell the classes apart, and the fit's opinion of it."""

    centre: Array
    stretch: Array | None  # None for a projection, whose rows count by their direction
    basis: Array
    relevance: Array
    medians: dict[str, float]

    @classmethod
    def of(cls, Z: Array, chances: Array, projected: bool) -> "Similarity":
        """From a sample of the target's rows in the adapted space, and the fit's probabilities."""
        centre, deviation = Z.mean(0), Z.std(0)
        stretch = None if projected else 1 / np.where(deviation > 0, deviation, np.inf)
        scaled = _scaled(Z, centre, stretch)
        basis = centred_directions(scaled, 2 * AXES)[0][:, :AXES]
        position = scaled @ basis
        position = position - position.mean(0)
        sizes = chances.sum(0) + 1e-9
        between = sizes @ (chances.T @ position / sizes[:, None]) ** 2 / len(Z)
        relevance = np.sqrt(between) / (position.var(0) + 1e-9 + 0.1 * position.var(0).mean())
        views = cls(centre, stretch, basis, relevance, dict.fromkeys(KERNELS, 1.0))(Z, chances)
        medians = {name: _median_distance(view) for name, view in views.items()}
        return cls(centre, stretch, basis, relevance, medians)

    def __call__(self, Z: Array, chances: Array) -> Views:
        position = _scaled(Z, self.centre, self.stretch) @ self.basis
        views = {
            "position": position,
            "relevant": position * self.relevance,
            "opinion": np.log1p(chances / FLOOR),
        }
        return {name: (v / self.medians[name]).astype(np.float32) for name, v in views.items()}


def kernel(first: Views, second: Views) -> Array:
    total = np.full((len(first["position"]), len(second["position"])), EVERYWHERE)
    for name, (weight, width) in KERNELS.items():
        total += weight * rbf(first[name].astype(float) / width, second[name].astype(float) / width)
    return total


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
