"""The answers that AutoDA turned down. A few labelled target rows can speak for them."""

from dataclasses import dataclass

import numpy as np

from dalab.core.arrays import Array
from dalab.core.reduction import Reduction
from dalab.core.scaling import Scaler
from dalab.methods.base.problem import Problem, reduced
from dalab.shift import offset
from dalab.shift.diagnosis import Diagnosis
from dalab.shift.ensemble import Blend
from dalab.shift.explanation import MAX_ROWS
from dalab.shift.offset import Affine

NAMES = "its own choice", "no correction", "an offset", "centring each domain"
PRIOR = {True: 0.06, False: 0.3}  # of each against its own choice, by whether a test confirmed that


@dataclass(frozen=True)
class Candidates:
    """The baseline's classifier on one target: as it is, and moved in two ways."""

    reduction: Reduction | None
    scaler: Scaler
    blend: Blend
    moves: tuple[Affine, Affine]

    @classmethod
    def of(cls, problem: Problem, found: Diagnosis, target: int) -> "Candidates":
        source, rows = found.pooled.X, problem.X[problem.domains[target]][:MAX_ROWS]
        measured = offset.movable_columns(source, rows)
        matched = offset.match_columns(source, rows, measured, np.ones(len(source)))
        centred = Affine(rows.mean(0), np.ones(rows.shape[1]), source.mean(0))
        return cls(problem.reduction, problem.scalers[0], found.pooled.blend, (matched, centred))

    def __call__(self, X: Array) -> list[Array]:
        """Each one's probabilities, for rows as they are given."""
        Z = self.scaler(reduced(X, self.reduction))
        return [self.blend.predict_proba(rows) for rows in (Z, *(move(Z) for move in self.moves))]
