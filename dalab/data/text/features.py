"""From a sentence's long vector to a few features, which can stand beside other columns.

Each feature is scaled for a fit, so hundreds of weak ones would drown a table's few numbers. What
the sources' labels say of the text is therefore gathered into one score for each class, by ridge
regression (stacking). The leading singular vectors add what the text is about, whatever its label.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dalab.data.kinds import NUMBERS, LabelKind
from dalab.data.matrices import Array, Matrix
from dalab.data.tables.cells import Column
from dalab.data.text.column import Vectorizer, sentences_of

FOLDS = 5
RIDGE = 3.0  # for vectors of length 1; from 1 to 10, the accuracy moves by about a point
MAX_SCORES = 32
AXIS_ROWS = 4000


def outcomes(labels: Array, kind: LabelKind) -> Array:
    """What the scores predict: a centred indicator of each class, or of one out of two. Very many
    classes get random codes. A number is standardised."""
    if kind is NUMBERS:
        values = labels.astype(float)[:, None]
        return ((values - values.mean()) / (values.std() or 1)).astype(np.float32)
    classes, y = np.unique(labels.astype(str), return_inverse=True)
    codes = np.eye(len(classes))[:, int(len(classes) == 2) :]
    if len(classes) > MAX_SCORES:
        codes = np.random.default_rng(0).random((len(classes), MAX_SCORES)).round()
    return (codes[y] - codes[y].mean(0)).astype(np.float32)


def cross_fitted(vectors: Matrix, codes: Array, Y: Array) -> tuple[Array, Array]:
    """Row i has the vector `codes[i]` and the outcome `Y[i]`. Returns each row's scores from a fit
    that has not seen its sentence, and the mean weights of those fits."""
    from sklearn.linear_model import Ridge

    scores, weights = np.zeros_like(Y), np.zeros((vectors.shape[1], Y.shape[1]), np.float32)
    folds = np.unique(codes, return_inverse=True)[1] % FOLDS
    for held in (folds == fold for fold in range(FOLDS)):
        if not held.all():
            model = Ridge(RIDGE, fit_intercept=False, tol=1e-3).fit(vectors[codes[~held]], Y[~held])
            own = model.coef_.reshape(Y.shape[1], -1).T
            scores[held] = vectors[codes[held]] @ own
            weights += own / FOLDS
    return scores, weights


def leading_axes(vectors: Matrix, count: int) -> Array:
    from sklearn.utils.extmath import randomized_svd

    _, sizes, axes = randomized_svd(vectors, min(count, *vectors.shape), random_state=0)
    return axes[sizes > 1e-4 * sizes[0]].T


@dataclass(frozen=True, eq=False)
class TextFeatures:
    """A fitted map from sentences to features. An empty cell gets their mean."""

    vectorizer: Vectorizer
    weights: Array
    # The features of the sentences that it was fitted on. The sources' hold held-out scores.
    known: Mapping[str, int]
    values: Array  # with the empty cell's last

    @property
    def width(self) -> int:
        return self.values.shape[1]

    def __call__(self, column: Column) -> Array:
        cells, codes = sentences_of(column)
        return self.of_texts(cells)[codes]

    def of_texts(self, texts: Sequence[str]) -> Array:
        X = self.values[[self.known.get(text, -1) for text in texts]]
        if new := [i for i, text in enumerate(texts) if text and text not in self.known]:
            X[new] = self.vectorizer([texts[i] for i in new], lambda *_: None) @ self.weights
        return X
