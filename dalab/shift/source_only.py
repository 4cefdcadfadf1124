"""No adaptation: the baseline that every method must beat."""

from collections.abc import Iterator
from typing import Annotated

from dalab.core.classifiers import Classifier, train
from dalab.methods.base.adapter import Adapter, Step, unchanged
from dalab.methods.base.problem import Problem
from dalab.methods.params import choice
from dalab.shift.diagnosis import reference


class SourceOnly(Adapter):
    """Trains on the sources and labels the target as it is."""

    id = "source-only"
    title = "Scaling only"
    references = (
        "T. Cover and P. Hart. Nearest neighbor pattern classification. IEEE Transactions on "
        "Information Theory 13(1), 1967.",
    )

    classifier: Annotated[
        str,
        choice(
            "classifier",
            "Nearest neighbour, logistic regression, or the ensemble of “Not adapted” (blend).",
            *("1nn", "logistic", "blend"),
        ),
    ] = "1nn"

    def _steps(self, problem: Problem) -> Iterator[Step]:
        classifier: Classifier
        if self.classifier == "blend":
            classifier = reference(problem).ensemble
        else:
            classifier = train(self.classifier, problem.X[problem.source], problem.y)
        labels = classifier.predict(problem.X[problem.target])
        yield Step(unchanged, classifier, labels, calibrated=self.classifier == "blend")
