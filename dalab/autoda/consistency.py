"""Checks of predicted target labels that need no true ones."""

from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array, class_means, evenly_spaced
from dalab.core.neighbors import neighborhoods
from dalab.runtime.parallel import gram, product
from dalab.shift.trust import cohens_kappa

MAX_ROWS = 5000  # of each side


@dataclass(frozen=True)
class Checks:
    smooth: float  # do neighbouring target rows share a label, beyond chance?
    learnable: float  # can a ridge classifier learn the labels, by leave-one-out?
    returning: float  # does that classifier label the sources correctly?


@dataclass(frozen=True)
class LabelChecker:
    """Centred sources and target, prepared for checking any labelling of the target."""

    sources: Array
    y: Array
    target: Array
    rows: Array  # the target rows that it looks at
    near: Array
    inverse: Array  # (Xt'Xt + I)^-1
    leverage: Array

    @classmethod
    def of(cls, Xs: Array, y: Array, Xt: Array) -> LabelChecker:
        source, rows = evenly_spaced(len(Xs), MAX_ROWS), evenly_spaced(len(Xt), MAX_ROWS)
        Xt = Xt[rows]
        inverse = np.linalg.inv(gram(Xt) + np.eye(Xt.shape[1]))
        leverage = np.einsum("ij,ij->i", product(Xt, inverse), Xt)
        return cls(Xs[source], y[source], Xt, rows, neighborhoods(Xt, 3)[:, 1:], inverse, leverage)

    def __call__(self, labels: Array) -> Checks:
        labels = labels[self.rows]
        if labels.min() == labels.max():
            return Checks(0.0, 0.0, float(np.mean(self.y == labels[0])))
        means, counts = class_means(self.target, labels, labels.max() + 1)
        weights, intercept = self.inverse @ (means.T * counts), counts / len(labels)
        left_out = product(self.target, weights) + intercept * (1 - self.leverage)[:, None]
        left_out[np.arange(len(labels)), labels] -= self.leverage
        return Checks(
            cohens_kappa(np.mean(labels[self.near] == labels[:, None]), labels, labels),
            cohens_kappa(np.mean(left_out.argmax(1) == labels), labels, labels),
            float(np.mean((product(self.sources, weights) + intercept).argmax(1) == self.y)),
        )
