"""A regularised least-squares classifier on an RBF kernel, through Nystrom features."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from dalab.core.arrays import Array, evenly_spaced
from dalab.core.quadratic import Quadratic
from dalab.runtime.parallel import stack_blocks, sum_blocks

# Keeps the landmarks' kernel positive definite in single precision, with duplicates too.
JITTER = 1e-4
STRIP = 200  # columns


def rbf(A: Array, B: Array) -> Array:
    """exp(-||a - b||^2 / 2) for each pair of rows."""
    K = A @ B.T
    K -= 0.5 * np.einsum("ij,ij->i", A, A)[:, None]
    K -= 0.5 * np.einsum("ij,ij->i", B, B)
    return np.exp(K, out=K)


@dataclass(frozen=True)
class Nystrom:
    """Features whose inner products approximate the kernel, exactly so on the landmarks."""

    landmarks: Array
    whitening: Array

    @classmethod
    def on(cls, Z: Array, n_landmarks: int) -> Nystrom:
        landmarks = Z[evenly_spaced(len(Z), n_landmarks)]
        precise = landmarks.astype(float)
        K = rbf(precise, precise) + JITTER * np.eye(len(landmarks))
        root = np.linalg.cholesky(K).T.astype(Z.dtype)  # unlike SciPy's, it lets other threads run
        return cls(landmarks, linalg.get_lapack_funcs("trtri", [root])(root)[0])

    def __call__(self, Z: Array) -> Array:
        def features(rows: slice) -> Array:
            K = rbf(Z[rows], self.landmarks)
            # The whitening is upper triangular, so from the right K can be overwritten.
            for end in range(K.shape[1], 0, -STRIP):
                strip = slice(max(0, end - STRIP), end)
                K[:, strip] = K[:, :end] @ self.whitening[:end, strip]
            return K

        return stack_blocks(features, len(Z))

    def classifier(self, weights: Array) -> KernelClassifier:
        return KernelClassifier(self.landmarks, self.whitening @ weights.astype(np.float32))


@dataclass(frozen=True)
class KernelClassifier:
    landmarks: Array
    coefficients: Array

    def scores(self, Z: Array) -> Array:
        return stack_blocks(lambda rows: rbf(Z[rows], self.landmarks) @ self.coefficients, len(Z))

    def predict(self, Z: Array) -> Array:
        return self.scores(Z).argmax(1)

    def predict_proba(self, Z: Array) -> Array:
        """The scores aim at 0 and 1, so a lead of a half should be near certainty."""
        scores = self.scores(Z).astype(float)
        odds = np.exp(10 * (scores - scores.max(1, keepdims=True)))
        return odds / odds.sum(1, keepdims=True)


class RowPenalty:
    """E + the graphs' penalties, where E counts the squared error on the source rows only."""

    def __init__(self, n_source: int, n: int, *graphs: sparse.csr_array) -> None:
        E = sparse.diags_array((np.arange(n) < n_source).astype(np.float32), format="csr")
        whole = sum(graphs, E)
        # It is symmetric, so half of it does the work.
        self._upper = sparse.triu(whole, 1, "csr") + sparse.diags_array(whole.diagonal() / 2)

    def on(self, features: Array) -> Quadratic:
        """The penalty on the rows' scores, as a form in the weights of the features."""
        upper = self._upper
        half = sum_blocks(lambda rows: features[rows].T @ (upper[rows] @ features), len(features))
        return Quadratic(dense=half + half.T)


def solve_weights(form: Quadratic, class_sums: Array) -> Array:
    """Minimise form(w) - 2 w' class_sums, one column of w a class. It may be indefinite."""
    M = form.matrix(class_sums.shape[1])
    M.flat[:: len(M) + 1] += max(0, 1e-5 - np.min(form.diagonal))
    return np.linalg.solve(M, class_sums.T)
