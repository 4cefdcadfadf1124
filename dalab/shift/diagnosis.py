"""What can be learnt about a problem before adapting: which sources to trust, the classifier that
they support, and how each target differs from them. Fits of one problem share all of it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import xxhash

from dalab.core.arrays import Array, evenly_spaced, unit
from dalab.core.columns import movable_columns
from dalab.core.two_sample import BLUR, critical_gap, mean_gaps
from dalab.methods.base.problem import Problem
from dalab.shift import offset
from dalab.shift.domain_classifier import separability
from dalab.shift.explanation import Explanation, Finding, explain_by_moving, explain_in_place
from dalab.shift.offset import Affine
from dalab.shift.reference import MAX_ROWS, Reference, Sample, blanked
from dalab.shift.trust import source_trust

LEAST_TRUST = 0.25
MANY_MISSING = 0.2  # of a column's cells


@dataclass(frozen=True)
class Diagnosis[E: Finding = Explanation, R: Sample = Reference]:
    """All by `sample_domain`."""

    trust: dict[int, float]
    dropped: list[int]
    explanations: dict[int, E]
    alignment: dict[int, Affine]  # of the sources with each other, if a target was moved onto them
    pooled: R  # the trusted sources as they are
    aligned: R  # and under `alignment`


def reference(problem: Problem, dropped: Collection[int] = ()) -> Reference:
    return of_sources(problem, dropped, problem.y, Reference.of)


def of_sources[T](
    problem: Problem, dropped: Collection[int], labels: Array, fit: Callable[[Array, Array], T]
) -> T:
    """What `fit` makes of the trusted sources. It is shared with their other targets too."""

    def by_content() -> T:
        rows = np.r_[*problem.sources_but(dropped).values()]
        X, y = problem.X[rows], labels[rows]
        content = xxhash.xxh3_128_digest(X.data), xxhash.xxh3_128_digest(y.data), X.shape
        return problem.memo((fit.__qualname__, content), lambda: fit(X, y))

    return problem.shared((fit.__qualname__, *dropped), by_content)


def diagnose(problem: Problem, skip: Collection[str] = ()) -> Diagnosis:
    """`problem` is scaled by the "source" recipe. `skip` names AutoDA's parts to leave out."""
    trust, dropped = trusted(problem, skip)
    pooled, explanations = reference(problem, dropped), {}
    alignment: dict[int, Affine] = {}
    for id_ in problem.targets:
        key = id_, *dropped, *(part in skip for part in ("shares", "offset", "rotation"))
        found = problem.shared(("explained", key), partial(_explain, problem, id_, dropped, skip))
        alignment |= _moves(problem, dropped) if found.correction else {}
        explanations[id_] = found
    aligned = _aligned(problem, alignment) if alignment else pooled
    return Diagnosis(dict(trust), dropped, explanations, alignment, pooled, aligned)


def trusted(problem: Problem, skip: Collection[str]) -> tuple[dict[int, float], list[int]]:
    """The trust in each source, and the sources to leave out."""
    trust = problem.shared("trust", lambda: _trust(problem))
    return trust, [] if "source trust" in skip else _untrusted(problem, trust)


def size(problem: Problem, found: Diagnosis[Any, Any], target: int) -> float:
    given, _, missing = comparable(problem, target)
    return separability(blanked(found.pooled.X, missing), given)


def comparable(problem: Problem, id_: int) -> tuple[Array, Array, Array]:
    """A sample of the target to test in place, the same to move, and the cells to blank in the
    sources. Where a column's share of missing cells differs, each side is given the other's too, so
    that they count as no shift."""
    rows = _sample(problem, id_)
    target = problem.X[rows]
    if problem.missing is None:
        return target, target, np.zeros((1, target.shape[1]), bool)
    theirs = problem.missing[evenly_spaced(len(problem.y), MAX_ROWS)].toarray()
    own = problem.missing[rows].toarray()
    uneven = np.abs(mean_gaps(theirs, own)) > critical_gap(target.shape[1])
    # In place, an imputed cell stands at the sources' mean, which is 0.
    in_place = target * ~(own | np.resize(theirs & uneven, target.shape))
    return in_place, blanked(target, theirs & uneven), own & uneven


def _explain(problem: Problem, id_: int, dropped: list[int], skip: Collection[str]) -> Explanation:
    given, target, own = comparable(problem, id_)
    gaps = own & (own.mean(0) >= MANY_MISSING)
    pooled = (
        _trained_with(gaps, problem, id_, dropped) if gaps.any() else reference(problem, dropped)
    )
    pooled = pooled.with_missing(own)
    found = explain_in_place(pooled, given, skip)
    if found.kind not in ("none", "shares") and "offset" not in skip:
        moves, novelty = _moves(problem, dropped), pooled.support.novelty(found.coverage)
        aligned = _aligned(problem, moves).with_missing(own) if moves else pooled
        found = explain_by_moving(aligned, target, found, novelty, skip)
    return replace(found, knows_gaps=bool(gaps.any()) and found.ensemble is pooled.ensemble)


def _trained_with(gaps: Array, problem: Problem, id_: int, dropped: list[int]) -> Reference:
    """The sources' ensemble, had they the gaps of that target's sample. Otherwise it takes an
    imputed mean for a measurement, and favours the classes in the middle."""
    rows = np.r_[*problem.sources_but(dropped).values()]
    X, target = problem.X[rows], problem.X[_sample(problem, id_)]
    imputed = (target * gaps).sum(0) / gaps.sum(0).clip(1)
    # Such a cell is met at the target's mean or, once moved, at the sources'.
    low, high = np.minimum(imputed, 0) - BLUR, np.maximum(imputed, 0) + BLUR
    noise = np.random.default_rng(0).uniform(low, high, X.shape).astype(X.dtype)
    trained = Reference.of(np.where(np.resize(gaps, X.shape), noise, X), problem.y[rows])
    return replace(trained, support=reference(problem, dropped).support)


def _sample(problem: Problem, id_: int) -> Array:
    span = problem.domains[id_]
    return span.start + evenly_spaced(span.stop - span.start, MAX_ROWS)


def _moves(problem: Problem, dropped: list[int]) -> dict[int, Affine]:
    return problem.shared(("moves", *dropped), partial(_source_offsets, problem, dropped))


def _source_offsets(problem: Problem, dropped: list[int]) -> dict[int, Affine]:
    """Each source's offset from the largest, class for class. Empty if chance explains them all."""
    kept, X, y = problem.sources_but(dropped), problem.X, problem.y
    if len(kept) == 1:
        return {}
    largest = max(kept.values(), key=lambda rows: rows.stop - rows.start)
    moves, differ = {}, False
    for id_, rows in kept.items():
        samples = (X[own][evenly_spaced(len(X[own]), MAX_ROWS)] for own in (largest, rows))
        measured = movable_columns(*samples)
        moves[id_] = offset.match_classes(X[largest], y[largest], X[rows], y[rows], measured)
        differ |= np.abs(mean_gaps(X[rows], moves[id_](X[rows]))).max() > critical_gap(X.shape[1])
    return moves if differ else {}


def _aligned(problem: Problem, moves: dict[int, Affine]) -> Reference:
    def fit() -> Reference:
        moved = [move(problem.X[problem.domains[id_]]) for id_, move in moves.items()]
        labels = [problem.y[problem.domains[id_]] for id_ in moves]
        return Reference.of(np.concatenate(moved), np.concatenate(labels))

    return problem.shared(("aligned", *moves), fit)


def _trust(problem: Problem) -> dict[int, float]:
    ids = [id_ for id_ in problem.domains if id_ > 0]
    if len(ids) == 1:
        return {ids[0]: 1.0}
    X = problem.rescaled("root").axes(256).X
    sources = [(unit(X[rows] - X[rows].mean(0)), problem.y[rows]) for rows in problem.sources]
    return dict(zip(ids, source_trust(sources).tolist(), strict=True))


def _untrusted(problem: Problem, trust: dict[int, float]) -> list[int]:
    """The sources to leave out. One that alone has some class stays."""
    classes = {id_: set(problem.y[problem.domains[id_]].tolist()) for id_ in trust}
    for id_ in sorted(trust, key=trust.__getitem__):
        elsewhere = set().union(*(own for other, own in classes.items() if other != id_))
        if trust[id_] < LEAST_TRUST and classes[id_] <= elsewhere:
            del classes[id_]
    return [id_ for id_ in trust if id_ not in classes]
