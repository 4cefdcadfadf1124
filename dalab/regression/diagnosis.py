"""How a target differs from the sources when the labels are numbers.

Moving the rows moves the answer, so they are moved only where the measurements, and not the
subjects, have changed.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dalab.core.arrays import Array, evenly_spaced
from dalab.core.columns import movable_columns
from dalab.core.scaling import FEWEST_ROWS
from dalab.core.two_sample import Discrepancy
from dalab.methods.base.problem import Problem
from dalab.regression.ensemble import Ensemble
from dalab.shift import offset
from dalab.shift.diagnosis import Diagnosis, comparable, of_sources, trusted
from dalab.shift.explanation import FEW_ROWS, MOST_OUTSIDE, STRONG_EVIDENCE, Finding
from dalab.shift.offset import Affine
from dalab.shift.reference import MAX_ROWS, Sample, blanked
from dalab.shift.support import Support

# Between spectrometers, the means differ where samples hardly vary: the gap's Mahalanobis length
# is this many times a typical row's or more. That takes many correlated channels to tell.
INSTRUMENT_GAP, CHANNELS, MOST_CHANNELS = 5, 24, 400
# Other subjects stay within each column's range: at most this fraction of the rows leaves it, or
# what so many source rows would be.
BEYOND, BEYOND_ROWS = 0.1, 15


@dataclass(frozen=True)
class Reference(Sample):
    ensemble: Ensemble

    @classmethod
    def of_numbers(cls, X: Array, values: Array) -> Reference:
        return cls(Support.of(X[evenly_spaced(len(X), MAX_ROWS)]), Ensemble.fit(X, values))


@dataclass(frozen=True)
class NumberFinding(Finding):
    move: Affine | None = None  # the offset that was tried, be it applied or not


type NumberDiagnosis = Diagnosis[NumberFinding, Reference]


def reference(problem: Problem, dropped: Collection[int] = ()) -> Reference:
    assert problem.values is not None
    return of_sources(problem, dropped, problem.values, Reference.of_numbers)


def diagnose(problem: Problem, skip: Collection[str] = ()) -> NumberDiagnosis:
    """`problem` is scaled by the "source" recipe. `skip` names AutoDA's parts to leave out."""
    trust, dropped = trusted(problem, skip)
    source, findings = reference(problem, dropped), {}
    for id_ in problem.targets:
        found = problem.shared(("found", id_, *dropped), partial(_find, problem, id_, source))
        findings[id_] = replace(found, correction=None) if "offset" in skip else found
    return Diagnosis(dict(trust), dropped, findings, {}, source, source)


def _find(problem: Problem, id_: int, source: Sample) -> NumberFinding:
    given, target, missing = comparable(problem, id_)
    support = Support.of(blanked(source.X, missing)) if missing.any() else source.support
    X, coverage = support.X, support.coverage(given)
    uncovered = coverage.outside / MOST_OUTSIDE
    surely_uncovered = uncovered * (min(len(given), len(X)) >= FEW_ROWS)
    same = max(Discrepancy.between(X, given).worst, support.discrepancy(coverage), surely_uncovered)
    measured = movable_columns(X, target) & (len(target) >= FEWEST_ROWS)
    gap = mahalanobis_gap(X[:, measured], target[:, measured]) if measured.sum() >= CHANNELS else 0
    tried = {"none": max(same, gap / INSTRUMENT_GAP)}
    if tried["none"] <= 1:
        return NumberFinding("none", tried, coverage)
    covered = uncovered <= 1
    stays = NumberFinding(
        "covariate" if covered else "deeper", tried | {"covariate": uncovered}, coverage
    )
    if not measured.any():
        return stays

    move, discrepancy = _offset(X, target, measured)
    if gap > INSTRUMENT_GAP:
        if discrepancy > 1:  # the spreads may differ because the samples do
            move = Affine(target.mean(0) * measured, np.ones(len(measured)), X.mean(0) * measured)
        tried = stays.tried | {"instrument": INSTRUMENT_GAP / gap}
        return NumberFinding("offset", tried, coverage, move, correction=move)
    stays = replace(stays, tried=stays.tried | {"offset": discrepancy}, move=move)
    evidence = offset.population_evidence(X[:, measured], target[:, measured])
    if evidence > STRONG_EVIDENCE:
        return replace(stays, other_population=True)
    beyond = ((given < X.min(0)) | (given > X.max(0)))[:, measured].mean(0).max()
    within = covered and not coverage.displaced and beyond < max(BEYOND, BEYOND_ROWS / len(X))
    if discrepancy > 1 or within:
        return stays
    return replace(stays, kind="offset", correction=move)


def _offset(source: Array, target: Array, measured: Array) -> tuple[Affine, float]:
    """Each column's own scale, or those that the correlations suggest: whichever fits better."""
    tamed = offset.winsorized(source, measured), offset.winsorized(target, measured)
    plain = offset.match_columns(*tamed, measured)
    moves = plain, offset.refine_scales(plain, *tamed, measured)
    fits = [(move, Discrepancy.between(source, move(target)).worst) for move in moves]
    return min(fits, key=lambda fit: fit[1])


def mahalanobis_gap(source: Array, target: Array) -> float:
    """The length of the gap between the means, over that of a typical held-out source row."""
    columns = evenly_spaced(source.shape[1], MOST_CHANNELS)
    source, target = source[:, columns].astype(float), target[:, columns].astype(float)
    held, fitted = source[::4], np.delete(source, np.s_[::4], 0)
    if len(fitted) < FEWEST_ROWS:
        return 0
    variances, axes = np.linalg.eigh(np.cov(fitted.T))
    whitening = axes / np.sqrt(variances.clip(0) + 1e-6 * variances.mean() + 1e-30)
    typical = np.median(np.linalg.norm((held - fitted.mean(0)) @ whitening, axis=1))
    return float(np.linalg.norm((target.mean(0) - source.mean(0)) @ whitening) / (typical + 1e-30))
