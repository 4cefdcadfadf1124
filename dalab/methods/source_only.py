"""No adaptation: the baseline that every method must beat."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from dalab.core.arrays import Array
from dalab.core.classifiers import Classifier, NearestNeighbor
from dalab.methods.base import Adapter, Step
from dalab.methods.params import choice
from dalab.methods.problem import Problem


def unchanged(X: Array, is_source: bool) -> Array:
    return X


def logistic(X: Array, y: Array) -> Classifier:
    from sklearn.linear_model import LogisticRegression

    # As strong a penalty as scikit-learn's default is on standardised features.
    spread = float(X.var(0, dtype=np.float64).mean())
    return LogisticRegression(C=1 / spread if spread else 1, max_iter=1000).fit(X, y)


class SourceOnly(Adapter):
    """Trains on the sources and labels the target as it is."""

    id = "source-only"
    title = "Source only"

    classifier: Annotated[
        str, choice("classifier", "Nearest neighbour, or logistic regression.", "1nn", "logistic")
    ] = "1nn"

    def _steps(self, problem: Problem) -> Iterator[Step]:
        train = NearestNeighbor if self.classifier == "1nn" else logistic
        classifier = train(problem.X[problem.source], problem.y)
        yield Step(unchanged, classifier, classifier.predict(problem.X[problem.target]))
