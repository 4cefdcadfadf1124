"""Scores that need no target labels, for choosing among settings."""

from dataclasses import dataclass

import numpy as np
from sklearn.base import clone

from dalab.core.arrays import Array, class_means, spread
from dalab.core.axes import principal_axes
from dalab.core.neighbors import neighborhoods
from dalab.core.parallel import gram, own_threads, product
from dalab.memo import Memo
from dalab.methods.base import Adapter
from dalab.methods.problem import encode_labels, pose
from dalab.study.run import Run

MAX_ROWS = 5000  # of each side
_judges = Memo(megabytes=256, entries=32)


@dataclass(frozen=True)
class _Judge:
    """A task's scaled input, prepared for scoring any labelling of its target."""

    classes: Array
    sources: Array
    y: Array
    target: Array
    target_rows: Array
    near: Array
    inverse: Array  # (Xt'Xt + I)^-1, for ridge regression
    leverage: Array

    @classmethod
    def of(cls, run: Run) -> "_Judge":
        X, y, domain = run.data.pack(run.sources, run.targets)
        classes, codes = encode_labels(y, domain > 0)
        X = np.ascontiguousarray(X, np.float32)
        problem = pose(X, codes, domain, str(run.settings["preprocess"]), 0)
        n = len(problem.y)
        source, target = spread(n, MAX_ROWS), n + spread(len(X) - n, MAX_ROWS)
        Z = principal_axes(problem.X[np.r_[source, target]], 256).X
        Zs, Zt = Z[: len(source)], Z[len(source) :]
        inverse = np.linalg.inv(gram(Zt) + np.eye(Z.shape[1]))
        leverage = np.einsum("ij,ij->i", product(Zt, inverse), Zt)
        near = neighborhoods(problem.X[target], 3)[:, 1:]
        rows = problem.order[target] - n
        return cls(classes, Zs, problem.y[source], Zt, rows, near, inverse, leverage)

    def score(self, predictions: Array) -> float:
        labels = np.searchsorted(self.classes, predictions[self.target_rows])
        means, counts = class_means(self.target, labels, len(self.classes))
        chance = np.sum((counts / len(labels)) ** 2)
        if chance == 1:
            return 0.0
        smooth = (np.mean(labels[self.near] == labels[:, None]) - chance) / (1 - chance)
        weights = self.inverse @ (means.T * counts)
        left_out = product(self.target, weights)
        left_out[np.arange(len(labels)), labels] -= self.leverage
        learnable = np.mean(left_out.argmax(1) == labels)
        returns = np.mean(product(self.sources, weights).argmax(1) == self.y)
        return float(np.cbrt(max(smooth, 0) * learnable * returns))


def consistency(run: Run, predictions: Array) -> float:
    """The geometric mean of three checks on the predictions, all in the scaled input.

    Do neighbouring target rows share a label, beyond chance? Can a ridge classifier learn the
    labels, by leave-one-out? Does that classifier then label the sources correctly?
    """
    plain = Run(run.data, run.sources, run.targets, "source-only")
    with own_threads():
        return _judges.get(plain.key, lambda: _Judge.of(plain)).score(predictions)


def reverse_accuracy(run: Run, model: Adapter) -> float:
    """Adapt back from the predicted target to the sources, and score on the sources' labels."""
    X, y, domain = run.data.pack(run.sources, run.targets)
    guesses = model.transduction_
    if len(set(guesses[domain < 0])) == 1:
        return float(np.mean(y[domain > 0] == guesses[-1]))
    back = clone(model).fit(X, guesses, sample_domain=-domain)
    return float(np.mean(back.transduction_[domain > 0] == y[domain > 0]))
