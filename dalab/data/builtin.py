"""Data that needs no download: distorted digits, and shifts in the plane."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy import ndimage

from dalab.data.dataset import Array, Dataset, Domain


@cache
def digits() -> Dataset:
    from sklearn.datasets import load_digits

    images, labels = load_digits(return_X_y=True)
    enlarge = ndimage.zoom(np.eye(8), (2, 1), order=1)
    images = enlarge @ images.reshape(-1, 8, 8) @ enlarge.T / 16
    random = np.random.default_rng(0)

    def shear(batch: Array) -> Array:
        matrix = [[1, 0, 0], [0, 1, 0], [0, 0.45, 1]]
        return ndimage.affine_transform(batch, matrix, (0, 0, -0.45 * 7.5), order=1)

    distortions: dict[str, Callable[[Array], Array]] = {
        "clean": lambda batch: batch,
        "bold": lambda batch: ndimage.grey_dilation(batch, (1, 2, 3)),
        "noisy": lambda batch: batch + random.normal(0, 0.25, batch.shape),
        "slanted": shear,
    }
    parts = np.array_split(random.permutation(len(images)), len(distortions))
    domains = {
        name: Domain(name, distort(images[rows]).clip(0, 1).reshape(len(rows), -1), labels[rows])
        for (name, distort), rows in zip(distortions.items(), parts, strict=True)
    }
    about = (
        "Real handwritten digits (UCI, by Alpaydin and Kaynak, through scikit-learn), split four "
        "ways and distorted differently in each part."
    )
    return Dataset("digits", "Distorted digits", domains, about, picture=(16, 16, "C"))


def plane(
    name: str, shape: str, seed: int, turn: float = 0, move: float = 0, noise: float = 0
) -> Domain:
    """300 points in two moons or three blobs, turned by degrees, moved, and made noisier."""
    random = np.random.default_rng(seed)
    if shape == "moons":
        y, angle = np.arange(300) % 2, random.uniform(0, np.pi, 300)
        X = np.c_[np.cos(angle) - 0.5, np.sin(angle) - 0.25] * (1 - 2 * y)[:, None]
    else:
        y = np.arange(300) % 3
        X = np.c_[np.cos(2 * np.pi * y / 3), np.sin(2 * np.pi * y / 3)]
    X = X + random.normal(0, (0.08 if shape == "moons" else 0.25) + noise, X.shape)
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    return Domain(name, X @ [[cos, sin], [-sin, cos]] + [move, 0], y)


@cache
def toy(shape: str) -> Dataset:
    domains = [
        plane("plain", shape, 0),
        plane("noisy", shape, 1, noise=0.1),
        plane("moved", shape, 2, move=0.7),
        plane("turned", shape, 3, turn=40),
    ]
    about = "Points in the plane, with one kind of shift in each domain."
    # Two features leave a projection nothing to choose from, so a kernel supplies more.
    return Dataset(
        shape, f"Toy {shape}", {d.name: d for d in domains}, about, defaults={"preprocess": "rbf"}
    )


BUILT_IN: dict[str, tuple[str, Callable[[], Dataset]]] = {
    "digits": ("Distorted digits", digits),
    "moons": ("Toy moons", lambda: toy("moons")),
    "blobs": ("Toy blobs", lambda: toy("blobs")),
}
