"""The terms of the methods' objectives, as quadratic forms in a projection direction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array, class_means, evenly_spaced
from dalab.core.axes import Axes
from dalab.core.neighbors import hardest_pairs
from dalab.core.quadratic import Quadratic, squares
from dalab.runtime.parallel import gram, sum_blocks

# In a larger domain, the hardest-pair scatter is estimated from this many rows.
MAX_ANCHORS = 4096


@dataclass(frozen=True)
class Means:
    """All that the MMD terms need to know of a domain."""

    size: int
    overall: Array
    by_class: Array
    counts: Array  # all zero while there are no labels

    @classmethod
    def of(cls, X: Array, y: Array | None, n_classes: int) -> Means:
        if y is None:
            blank = np.zeros((n_classes, X.shape[1]))
            return cls(len(X), X.mean(0, dtype=float), blank, np.zeros(n_classes))
        by_class, counts = class_means(X, y, n_classes)
        return cls(len(X), counts @ by_class / len(X), by_class, counts)

    @property
    def sums(self) -> Array:
        return self.counts[:, None] * self.by_class


def ridge(weight: float) -> Quadratic:
    return Quadratic(diagonal=weight)


def variance(axes: Axes) -> Quadratic:
    """X'HX, the scatter about the mean."""
    # The mean explains at most all of some direction's energy. Rounding can make that more, and
    # the scatter negative.
    explained = len(axes.X) * np.sum(axes.mean**2 / (axes.energy + 1e-30))
    weight = len(axes.X) / max(1, explained * (1 + 1e-6))
    return Quadratic(diagonal=axes.energy) - squares(axes.mean, weight)


def marginal_mmd(source: Means, target: Means) -> Quadratic:
    """The squared gap between the domains' means."""
    return squares(source.overall - target.overall)


def conditional_mmd(source: Means, target: Means) -> Quadratic:
    """The squared gaps between the class means. A class that one side lacks is pulled to zero."""
    return squares(source.by_class - target.by_class) if target.counts.any() else Quadratic()


def balanced_mmd(source: Means, target: Means, eta: float = 0.5) -> dict[str, Quadratic]:
    """The two parts of X' fro((1 - eta) M0 + eta Mc) X. Without pseudo-labels, M0 stands alone."""
    eta = eta if target.counts.any() else 0.0
    first, second = (1 - eta) * len(source.counts), eta
    # The Frobenius norm follows from the inner products of the vectors e0 and ec.
    e0 = 1 / source.size + 1 / target.size
    ec = sum((d.counts > 0) / np.maximum(d.counts, 1) for d in (source, target))
    cross = sum((d.counts > 0) / d.size for d in (source, target))
    norm = np.sqrt(
        (first * e0) ** 2 + second**2 * np.sum(ec**2) + 2 * first * second * np.sum(cross**2)
    )
    return {
        "marginal MMD": first / norm * marginal_mmd(source, target),
        "conditional MMD": second / norm * conditional_mmd(source, target),
    }


def joint_mmd(source: Means, target: Means, mu: float) -> Quadratic:
    """X'(fro(Rsame) - mu fro(Rdiff))X: gaps between class means weighted by the class
    proportions."""
    eye = np.eye(len(source.counts))
    same = np.kron([[1, -1], [-1, 1]], eye)
    different = np.kron(np.eye(2), (len(eye) - 1) * eye) - np.kron(1 - np.eye(2), 1 - eye)
    lengths = np.concatenate([np.sqrt(d.counts) / d.size for d in (source, target)])
    same, different = (
        W / np.linalg.norm(lengths[:, None] * W * lengths) for W in (same, different)
    )
    weights, rotation = np.linalg.eigh(same - mu * different)
    sums = np.vstack([d.sums / d.size for d in (source, target)])
    return squares(rotation.T @ sums, weights)


def within_scatter(X: Array, y: Array, means: Means) -> Quadratic:
    """Sw, the scatter of rows about their class means."""
    return Quadratic(dense=gram(X - means.by_class.astype(X.dtype)[y]))


def between_scatter(means: Means) -> Quadratic:
    """Sb, the scatter of the class means about the overall mean."""
    return squares(means.by_class - means.overall, means.counts)


def class_separation(X: Array, y: Array, means: Means, rho: float) -> tuple[Quadratic, float]:
    """X'(Dsame - rho Ddiff)X within one domain, and that matrix's squared Frobenius norm."""
    m, sizes = means.size, means.counts
    diagonal, inside = m - rho * (m - sizes), m / np.maximum(sizes, 1)
    weights = (diagonal + inside).astype(X.dtype)[y, None]
    form = Quadratic(dense=sum_blocks(lambda rows: X[rows].T @ (weights[rows] * X[rows]), m))
    form += squares(means.overall, rho * m**2) - squares(means.by_class, (inside + rho) * sizes**2)
    return form, float(sizes @ (diagonal**2 + (sizes - 1) * inside**2 + (m - sizes) * rho**2))


def class_correlation(sources: Sequence[Means], target: Means) -> Quadratic:
    """Xs'KXt plus its transpose, summed over the sources. K pairs each class's rows at random."""
    paired = np.sum([s.by_class.T * np.minimum(s.counts, target.counts) for s in sources], 0)
    cross = paired.astype(np.float32) @ target.by_class.astype(np.float32)
    return Quadratic(dense=cross + cross.T)


def row_correlation(source: Array, target: Array) -> Quadratic:
    """Xs'KXt plus its transpose, where K pairs row i with row i."""
    cross = sum_blocks(lambda rows: source[rows].T @ target[rows], min(len(source), len(target)))
    return Quadratic(dense=cross + cross.T)


def pair_scatter(X: Array, Z: Array, y: Array) -> Array:
    """The scatter of each row of X against its farthest classmate, minus that against its
    nearest row of another class. The pairs are chosen in Z."""
    anchors = evenly_spaced(len(X), MAX_ANCHORS)
    farthest, nearest = hardest_pairs(Z, y, anchors)

    def scatter(rows: slice) -> Array:
        own = X[anchors[rows]]
        far, near = own - X[farthest[rows]], own - X[nearest[rows]]
        return far.T @ far - near.T @ near

    return len(X) / len(anchors) * sum_blocks(scatter, len(anchors))
