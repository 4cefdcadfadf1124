"""Alternative corrections that AutoDA rejected. Labelled target rows can bring them back."""

from dataclasses import dataclass

from dalab.core.arrays import Array
from dalab.core.columns import movable_columns
from dalab.core.reduction import Reduction
from dalab.core.scaling import Scaler
from dalab.methods.base.problem import Problem, reduced
from dalab.shift import offset
from dalab.shift.diagnosis import Diagnosis
from dalab.shift.ensemble import Ensemble
from dalab.shift.offset import Affine
from dalab.shift.reference import MAX_ROWS

NAMES = "no correction", "an offset correction"


def prior_weights(confirmed: bool) -> list[float]:
    """Of each against AutoDA's own choice, which the two-sample tests `confirmed` or did not."""
    return [0.1 if confirmed else 0.6] * len(NAMES)


@dataclass(frozen=True)
class Alternatives:
    """The sources' ensemble on one target: as it is, and with its offset removed."""

    reduction: Reduction | None
    scaler: Scaler
    ensemble: Ensemble
    correction: Affine

    @classmethod
    def of(cls, problem: Problem, found: Diagnosis, target: int) -> Alternatives:
        source, rows = found.pooled.X, problem.X[problem.domains[target]][:MAX_ROWS]
        correction = offset.match_columns(source, rows, movable_columns(source, rows))
        return cls(problem.reduction, problem.scalers[0], found.pooled.ensemble, correction)

    def __call__(self, X: Array) -> list[Array]:
        """Each one's probabilities, for rows as they are given."""
        Z = self.scaler(reduced(X, self.reduction))
        return [self.ensemble.predict_proba(rows) for rows in (Z, self.correction(Z))]
