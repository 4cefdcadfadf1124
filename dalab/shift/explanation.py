"""The simplest explanation of how a target differs from the sources, and the labels under it."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from dalab.core.arrays import Array, evenly_spaced, sample_with_every_class
from dalab.core.proportions import rows_in_proportions
from dalab.core.two_sample import BLUR, Discrepancy, distance_discrepancy, near_distances
from dalab.shift import offset
from dalab.shift.ensemble import Ensemble
from dalab.shift.label_shift import estimate_proportions, proportion_discrepancy, reweighted
from dalab.shift.offset import Affine

MAX_ROWS = 5000  # of each side
# A linear map can be told only where classes form clusters of their own.
DISTINCT_CLASSES = 0.9  # held-out accuracy
# So many proportions, fitted to fewer rows, can pass for any shift.
MANY_CLASSES, ROWS_A_CLASS = 70, 20
MAPPED_FEATURES = 8
MOST_CONFIDENCE = 0.8  # in an offset that does not fit
STRONG_EVIDENCE = 3  # a log likelihood ratio: 20 to 1
FAMILIAR = 2.5  # target rows this many times as far from the sources as source rows are


@dataclass(frozen=True)
class Explanation:
    """`correction` moves the target's rows to where `ensemble` labels them, under their
    `proportions`. If it fits only in part, `unmoved` labels the rows as given, with the
    `unmoved_weight`."""

    kind: str  # "none", "shares", "offset" or "deeper"
    tried: dict[str, float]  # each explanation's discrepancy; up to 1, it fits
    ensemble: Ensemble
    proportions: Array
    correction: Affine | None = None
    unmoved_weight: float = 0.0
    unmoved: Ensemble | None = None
    other_population: bool = False  # an offset was ruled out on that ground

    def embed(self, X: Array, is_source: bool = False) -> Array:
        return X if is_source or self.correction is None else self.correction(X)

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


@dataclass(frozen=True)
class Reference:
    """A sample of the sources as z-scores, with the classifier that they support."""

    X: Array
    y: Array
    ensemble: Ensemble
    own_distances: Array  # as `distances` gives, among themselves

    @classmethod
    def of(cls, X: Array, y: Array) -> "Reference":
        rows = sample_with_every_class(y, MAX_ROWS)
        return cls(X[rows], y[rows], Ensemble.fit(X, y), near_distances(X[rows]))

    def discrepancy(self, target: Array, proportions: Array | None = None) -> float:
        rows = (
            slice(None)
            if proportions is None
            else rows_in_proportions(self.y, proportions, len(target))
        )
        return Discrepancy.between(self.X[rows], target).worst

    def discrepancy_in_place(self, target: Array, proportions: Array | None = None) -> float:
        """The same with a fourth test, which tells more from few rows: the target's rows should lie
        as near to the sources as the sources' own do."""
        weights = None if proportions is None else (proportions / self.ensemble.proportions)[self.y]
        distances = self.distances(target[evenly_spaced(len(target), 1000)])
        farther = distance_discrepancy(self.own_distances, weights, distances)
        return max(self.discrepancy(target, proportions), farther)

    def distances(self, X: Array) -> Array:
        """Each row's mean distance to its nearest source rows."""
        return near_distances(self.X, X)

    def novelty(self, target: Array) -> float:
        """How far the target's rows lie from the sources': 1 is as far as their own."""
        rows = target[evenly_spaced(len(target), 1000)]
        return float(self.distances(rows).mean() / self.own_distances.mean())


def explain_in_place(source: Reference, target: Array, skip: Collection[str] = ()) -> Explanation:
    """No shift, or else label shift. If neither fits, the kind is "deeper" so far."""
    ensemble, target = source.ensemble, target[evenly_spaced(len(target), MAX_ROWS)]
    probabilities = ensemble.predict_proba(target)
    proportions = estimate_proportions(probabilities, ensemble.proportions)
    likelihood_ratio = proportion_discrepancy(
        probabilities, ensemble.proportions, proportions, len(source.y)
    )
    tried = {"none": max(source.discrepancy_in_place(target), likelihood_ratio)}
    if tried["none"] <= 1:
        return Explanation("none", tried, ensemble, ensemble.proportions)
    classes = len(proportions)
    if "shares" not in skip and (classes <= MANY_CLASSES or len(target) >= ROWS_A_CLASS * classes):
        tried["shares"] = source.discrepancy_in_place(target, proportions)
        if tried["shares"] <= 1 < likelihood_ratio:
            return Explanation("shares", tried, ensemble, proportions)
    return Explanation("deeper", tried, ensemble, ensemble.proportions)


def explain_by_moving(
    pooled: Reference, source: Reference, target: Array, so_far: Explanation, skip: Collection[str]
) -> Explanation:
    """An offset, or else a deeper shift. `pooled` holds the sources
    as they are, and `source` the same once moved onto each other."""
    ensemble, target = source.ensemble, target[evenly_spaced(len(target), MAX_ROWS)]
    measured = offset.movable_columns(source.X, target)
    if not measured.any():
        return so_far
    tamed = offset.winsorized(source.X, measured), offset.winsorized(target, measured)
    moved = offset.match_columns(*tamed, measured)
    moved = offset.refine_scales(moved, *tamed, measured)
    tried = so_far.tried | {"offset": source.discrepancy(moved(target))}
    before = pooled.novelty(target)
    if before < FAMILIAR and source is pooled:
        evidence = offset.population_evidence(source.X[:, measured], target[:, measured])
        if evidence > STRONG_EVIDENCE:
            return replace(so_far, tried=tried, other_population=True)

    if tried["offset"] <= 1:
        return Explanation("offset", tried, ensemble, ensemble.proportions, moved)

    after, distinct = source.novelty(moved(target)), ensemble.accuracy >= DISTINCT_CLASSES
    if distinct and "rotation" not in skip and measured.all() and len(measured) <= MAPPED_FEATURES:
        rotated = offset.match_clouds(source.X, target)
        tried["linear map"] = source.discrepancy(rotated(target))
        if tried["linear map"] <= 1:
            return Explanation("deeper", tried, ensemble, ensemble.proportions, rotated)

    # Nothing fits. The offset counts for as much of the target's novelty as it removes.
    removed = (before - after) / max(before - 1, BLUR)
    if removed <= 0:
        return replace(so_far, tried=tried)
    unmoved_weight = 1 - MOST_CONFIDENCE * min(removed, 1)
    return Explanation(
        "deeper", tried, ensemble, ensemble.proportions, moved, unmoved_weight, pooled.ensemble
    )
