"""The simplest explanation of how a target differs from the sources, and the labels under it."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from dalab.core.arrays import Array, evenly_spaced
from dalab.core.columns import movable_columns
from dalab.core.two_sample import BLUR
from dalab.shift import label_shift, offset
from dalab.shift.clusters import return_to_clusters
from dalab.shift.ensemble import Ensemble
from dalab.shift.label_shift import reweighted
from dalab.shift.offset import Affine
from dalab.shift.reference import Reference
from dalab.shift.support import Coverage

MOST_OUTSIDE = 0.25  # of a target's rows, for the sources to cover it
FEW_ROWS = 50  # below this, the tests miss most shifts, and that fraction is mostly chance
# A linear map can be told only where classes form clusters of their own.
DISTINCT_CLASSES = 0.9  # held-out accuracy
# So many proportions, fitted to fewer rows, can pass for any shift.
MANY_CLASSES, ROWS_A_CLASS = 70, 20
MAPPED_FEATURES = 8
STRONG_EVIDENCE = 3  # a log likelihood ratio of 20 to 1, or as many standard errors
FAMILIAR = 2.5  # target rows this many times as far from the sources as source rows are
MOST_CONFIDENCE = 0.8  # in an offset that does not fit


@dataclass(frozen=True)
class Finding:
    """The kind of a target's shift, whatever the labels. `correction` moves its rows back."""

    kind: str  # "none", "shares", "covariate", "offset" or "deeper"
    tried: dict[str, float]  # each explanation's discrepancy; up to 1, it fits
    coverage: Coverage  # of the rows as given
    _: KW_ONLY
    correction: Affine | None = None
    unmoved_weight: float = 0.0  # of the rows as given, if the correction fits only in part
    other_population: bool = False  # an offset was ruled out on that ground

    @property
    def rival(self) -> str:
        """Another kind that fits, and would label the rows otherwise. Mostly there is none."""
        others = {"covariate", "offset"} - {self.kind}
        return next((kind for kind in others if self.tried.get(kind, np.inf) <= 1), "")

    def embed(self, X: Array, is_source: bool = False) -> Array:
        return X if is_source or self.correction is None else self.correction(X)


@dataclass(frozen=True)
class Explanation(Finding):
    """`ensemble` labels the corrected rows, under their `proportions`. If the correction fits only
    in part, `unmoved` labels the rows as given."""

    ensemble: Ensemble
    proportions: Array
    unmoved: Ensemble | None = None
    knows_gaps: bool = False  # the ensemble was trained with the target's missing cells

    def predict_proba(self, Z: Array) -> Array:
        """Z holds rows as `embed` gives them."""
        probabilities = reweighted(
            self.ensemble.predict_proba(Z), self.proportions / self.ensemble.proportions
        )
        if self.correction is None or self.unmoved is None:
            return probabilities
        in_place = self.unmoved.predict_proba(self.correction.inverse()(Z))
        return (1 - self.unmoved_weight) * probabilities + self.unmoved_weight * in_place

    def predict(self, Z: Array) -> Array:
        return self.predict_proba(Z).argmax(1)


def explain_in_place(source: Reference, target: Array, skip: Collection[str] = ()) -> Explanation:
    """No shift, label shift or covariate shift. If none fits, the kind is "deeper" so far."""
    ensemble, coverage = source.ensemble, source.support.coverage(target)
    probabilities, usual = ensemble.predict_proba(target), ensemble.proportions
    proportions = label_shift.estimate_proportions(probabilities, usual)
    changed = label_shift.proportion_discrepancy(probabilities, usual, proportions, len(source.y))
    uncovered = coverage.outside / MOST_OUTSIDE
    surely_uncovered = uncovered * (min(len(target), len(source.y)) >= FEW_ROWS)
    farther = source.support.discrepancy(coverage)
    tried = {"none": max(source.discrepancy(target), farther, changed, surely_uncovered)}
    if tried["none"] <= 1:
        return Explanation("none", tried, coverage, ensemble, usual)
    classes, ratios = len(proportions), proportions / usual
    if "shares" not in skip and (classes <= MANY_CLASSES or len(target) >= ROWS_A_CLASS * classes):
        tried["shares"] = tried["none"]
        if changed > 1:
            tried["shares"] = max(
                source.discrepancy(target, proportions),
                source.support.discrepancy(coverage, ratios[source.y]),
                label_shift.residual_discrepancy(
                    (source.checked, target), (source.held_out @ ratios, probabilities @ ratios)
                ),
            )
        if tried["shares"] <= 1:
            return Explanation("shares", tried, coverage, ensemble, proportions)
    kind = "covariate" if uncovered <= 1 else "deeper"
    return Explanation(kind, tried | {"covariate": uncovered}, coverage, ensemble, usual)


def explain_by_moving(
    source: Reference, target: Array, so_far: Explanation, novelty: float, skip: Collection[str]
) -> Explanation:
    """An offset, if it explains the target better than leaving it in place does. `source` holds
    the sources once moved onto each other, and `novelty` is the target's before any move."""
    ensemble = source.ensemble
    measured = movable_columns(source.X, target)
    if not measured.any():
        return so_far
    tamed = offset.winsorized(source.X, measured), offset.winsorized(target, measured)
    moved = offset.match_columns(*tamed, measured)
    moved = offset.refine_scales(moved, *tamed, measured)
    tried = so_far.tried | {"offset": source.discrepancy(moved(target))}
    stays = replace(so_far, tried=tried)
    moves = replace(stays, ensemble=ensemble, proportions=ensemble.proportions, correction=moved)
    covered = so_far.kind == "covariate"

    def novelty_after(move: Affine) -> float:
        return source.support.novelty(source.support.coverage(move(target)))

    def restores(move: Affine) -> bool:
        if novelty_after(move) >= novelty:
            return False
        columns = evenly_spaced(measured.sum(), offset.MAX_CORRELATED)
        rows = [X[:, measured][:, columns] for X in (source.X, target, move(target))]
        return return_to_clusters(rows[0], source.y, *rows[1:]) > STRONG_EVIDENCE

    if tried["offset"] <= 1 and covered and not (so_far.coverage.displaced or restores(moved)):
        return stays
    if novelty < FAMILIAR and ensemble is so_far.ensemble:
        evidence = offset.population_evidence(source.X[:, measured], target[:, measured])
        if evidence > STRONG_EVIDENCE:
            return replace(stays, other_population=True)
    if tried["offset"] <= 1:
        return replace(moves, kind="offset")

    distinct = ensemble.accuracy >= DISTINCT_CLASSES
    if distinct and "rotation" not in skip and measured.all() and len(measured) <= MAPPED_FEATURES:
        rotated = offset.match_clouds(source.X, target)
        if not covered or restores(rotated):
            tried["linear map"] = source.discrepancy(rotated(target))
            if tried["linear map"] <= 1:
                return replace(moves, kind="deeper", correction=rotated)
    # If most rows are in place, the others may be of a new class.
    if covered or source.support.holds_most(so_far.coverage):
        return stays

    # Nothing fits. The offset counts for as much of the target's novelty as it removes.
    removed = (novelty - novelty_after(moved)) / max(novelty - 1, BLUR)
    if removed <= 0:
        return stays
    weight = 1 - MOST_CONFIDENCE * min(removed, 1)
    return replace(moves, unmoved_weight=weight, unmoved=so_far.ensemble)
