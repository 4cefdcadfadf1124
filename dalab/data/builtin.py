"""Data that needs no download: distorted digits, and shifts in the plane."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from scipy import ndimage

from dalab.data.dataset import Dataset
from dalab.data.domain import Domain
from dalab.data.matrices import Array
from dalab.data.plane import KERNEL_FEATURES, Plane
from dalab.data.reviews import reviews
from dalab.data.spectra import two_spectrometers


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


def plane(name: str, shape: str, seed: int, **shifts: Any) -> Domain:
    return Domain(name, *Plane(shape, **shifts).points(seed))


SHIFTS = {"turned": ("rotate", 14), "moved": ("move", 0.35), "noisy": ("noise", 0.18)}


@cache
def moons() -> Dataset:
    domains = [
        plane("plain", "moons", 0),
        plane("noisy", "moons", 1, noise=0.1),
        plane("moved", "moons", 2, move=0.7),
        plane("turned", "moons", 3, rotate=30),
    ]
    about = "Two moons in the plane, with one kind of shift in each domain."
    return Dataset("moons", "Toy moons", _by_name(domains), about, defaults=KERNEL_FEATURES)


@cache
def blobs() -> Dataset:
    domains = [plane("plain", "blobs", 0), plane("unchanged", "blobs", 1)] + [
        plane(f"{kind} {level}", "blobs", 1, **{option: level * step})
        for kind, (option, step) in SHIFTS.items()
        for level in range(1, 5)
    ]
    about = "Three blobs in the plane: rotated, moved or noisy, each by four amounts."
    task = ("plain",), ("moved 3",)
    return Dataset(
        "blobs", "Toy blobs", _by_name(domains), about, defaults=KERNEL_FEATURES, usual=task
    )


@cache
def four_shifts() -> Dataset:
    def sample(name: str, seed: int, **shift: float) -> Domain:
        return plane(name, "blobs", seed, noise=0.1, **shift)

    many = [sample("lopsided", seed) for seed in (2, 3)]
    X, y = np.concatenate([d.X for d in many]), np.arange(600) % 3
    kept = (y == 0) | (np.arange(600) < 45)
    pool = np.concatenate([sample("central", seed).X for seed in (6, 7)])
    central = np.hypot(*pool.T) < 1
    domains = [
        sample("plain", 0),
        sample("same", 1),
        Domain("lopsided", X[kept], y[kept]),
        Domain("central", pool[central], y[central]),
        sample("moved", 4, move=1),
        sample("turned", 5, rotate=40),
    ]
    about = "Three blobs in the plane, with one target for each kind of shift."
    task = ("plain",), ("lopsided",)
    return Dataset(
        "four-shifts",
        "Kinds of shift",
        _by_name(domains),
        about,
        defaults=KERNEL_FEATURES,
        usual=task,
    )


@cache
def digit_traps() -> Dataset:
    def sorted_by_class(domain: Domain) -> Domain:
        return domain.take(np.concatenate([np.flatnonzero(domain.y == c)[:35] for c in range(10)]))

    data, random = digits(), np.random.default_rng(0)
    slanted = sorted_by_class(data["slanted"])
    bold, other = (data["bold"].take(rows) for rows in np.split(np.arange(449), [300]))
    domains = [
        sorted_by_class(data["clean"]),
        replace(other, name="mislabelled", y=random.integers(10, size=len(other))),
        bold,
        replace(bold.take(np.isin(np.asarray(bold.y), (0, 4, 7))), name="lopsided"),
        slanted,
        replace(slanted.take(random.permutation(len(slanted))), name="shuffled"),
    ]
    about = (
        "The same digits, arranged to make methods fail: sorted, mislabelled, or of three classes."
    )
    task = ("clean", "mislabelled"), ("bold",)
    return replace(
        data,
        id="digit-traps",
        title="Digit traps",
        domains=_by_name(domains),
        about=about,
        usual=task,
    )


def _by_name(domains: list[Domain]) -> dict[str, Domain]:
    return {domain.name: domain for domain in domains}


BUILT_IN: dict[str, tuple[str, Callable[[], Dataset]]] = {
    "digits": ("Distorted digits", digits),
    "digit-traps": ("Digit traps", digit_traps),
    "moons": ("Toy moons", moons),
    "blobs": ("Toy blobs", blobs),
    "four-shifts": ("Kinds of shift", four_shifts),
    "two-spectrometers": ("Two spectrometers", two_spectrometers),
    "toy-reviews": ("Product reviews", reviews),
}
