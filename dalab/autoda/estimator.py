"""Domain adaptation with no settings: name the shift, and correct only that."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np

from dalab.autoda.consistency import Checks
from dalab.autoda.vote import source_accuracy, votes
from dalab.core.arrays import Array
from dalab.core.columns import measured_columns
from dalab.core.scaling import Scaler
from dalab.methods.base.adapter import Adapter, Embedder, Step, unchanged
from dalab.methods.base.problem import Problem
from dalab.methods.params import Preprocess, Rounds, choices
from dalab.shift.diagnosis import Diagnosis, diagnose
from dalab.shift.explanation import Explanation
from dalab.shift.offset import Affine
from dalab.shift.reference import MAX_ROWS

PARTS = "source trust", "shares", "offset", "rotation", "projection", "source-only"
UNADAPTED = "source-only blend"
# Rotations and projections need features that say much the same thing in many ways.
MANY_MEASURED, MANY_FEATURES = 24, 256
LEAST_SKILL = 0.4  # of the way from chance to no errors, on the sources
SLACK = 0.02  # the accuracy on the sources that the voters' scaling may always cost


@dataclass(frozen=True)
class Report:
    """What AutoDA chose, and on what evidence."""

    trust: dict[int, float]  # by `sample_domain`, as are the next two
    dropped: list[int]
    kinds: dict[int, str]  # of each target's shift
    weights: dict[str, float]  # of each correction or voter in the predictions
    checks: dict[str, Checks] = field(default_factory=dict)  # by voter, if any voted

    @property
    def choice(self) -> str:
        return max(self.weights, key=self.weights.__getitem__)

    @property
    def helped(self) -> float:
        """The weight of the corrections and voters that adapt. It is no probability."""
        return sum(w for name, w in self.weights.items() if not name.startswith("source-only"))


class AutoDA(Adapter):
    """Finds the simplest explanation of the shift, and corrects only that.

    It starts from an ensemble that is trained on the sources that it trusts. Two-sample tests
    decide between no shift, label shift, an offset and a deeper shift. Only for the last, and with
    many features, do several methods vote. `report_` holds the evidence.
    """

    id = "auto"
    title = "AutoDA"
    references = (
        "M. Saerens, P. Latinne and C. Decaestecker. Adjusting the outputs of a classifier to new "
        "a priori probabilities: a simple procedure. Neural Computation 14(1), 2002.",
        "G. J. Székely and M. L. Rizzo. Energy statistics: a class of statistics based on "
        "distances. Journal of Statistical Planning and Inference 143(8), 2013.",
    )
    objective = (
        r"\text{Corrects the first that fits: no shift} \to \text{label shift}"
        r" \to \text{covariate shift} \to \text{an offset} \to \text{a deeper shift}"
    )
    symbols = (
        "AutoDA minimises no single objective. It tests each explanation of the shift in turn."
    )
    ablations = {
        "source trust": {"without": "source trust"},
        "class shares": {"without": "shares"},
        "offset": {"without": "offset"},
    } | {f"{kind} voters": {"without": kind} for kind in PARTS[3:]}

    without: Annotated[str, choices("leave out", "For ablations.", "nothing", *PARTS)] = "nothing"
    max_iter: Rounds = 6
    preprocess: Preprocess = "root"  # for the voters alone

    @property
    def input_scaling(self) -> str:
        return "source"

    def _steps(self, problem: Problem) -> Iterator[Step]:
        skip = self.without.split("+")
        found = diagnose(problem, skip)
        kinds = {id_: each.kind for id_, each in found.explanations.items()}
        if self._voters_can_help(problem, found, skip):
            scaled = problem.rescaled(self.preprocess)
            for vote in votes(scaled.without(found.dropped), skip):
                embeds = {
                    id_: _Rescaled(problem.scalers[0], scaler, vote.projection)
                    for id_, scaler in scaled.scalers.items()
                }
                report = Report(found.trust, found.dropped, kinds, vote.weights, vote.checks)
                yield Step(
                    embeds[0], vote.classifier, vote.labels, report=report, own_embeds=embeds
                )
        else:
            report = Report(found.trust, found.dropped, kinds, _weights(problem, found))
            yield _corrected(problem, found, report)

    def _voters_can_help(self, problem: Problem, found: Diagnosis, skip: Collection[str]) -> bool:
        """Whether there are many features, and the voters' scaling keeps the classes apart: it may
        lose no more accuracy on the sources than the ensemble expects to lose on the target."""
        source, kinds = found.pooled, {each.kind for each in found.explanations.values()}
        if {"rotation", "projection"} <= {*skip}:
            return False
        if source.X.shape[1] >= MANY_FEATURES:  # there, rows can seem covered and still be far
            if not kinds & {"covariate", "deeper"}:
                return False
        elif "deeper" not in kinds or measured_columns(source.X).sum() < MANY_MEASURED:
            return False
        scaled = problem.rescaled(self.preprocess).without(found.dropped)
        own = scaled.shared("source accuracy", lambda: source_accuracy(scaled))
        chance = source.ensemble.proportions.max()
        if own - chance < LEAST_SKILL * (1 - chance):  # neighbours and pseudo-labels would mislead
            return False
        error = np.sqrt(own * (1 - own) / len(source.y))
        if own + error >= source.ensemble.accuracy - SLACK:
            return True
        for id_, each in found.explanations.items():
            target = problem.X[problem.domains[id_]][:MAX_ROWS]
            if own >= each.predict_proba(each.embed(target)).max(1).mean():
                return True
        return False


@dataclass(frozen=True)
class _Rescaled:
    """From z-scores into the voters' scaling, and then through `embed`."""

    given: Scaler
    wanted: Scaler
    embed: Embedder

    def __call__(self, X: Array, is_source: bool) -> Array:
        return self.embed(self.wanted(self.given.undo(X)), is_source)


@dataclass(frozen=True)
class _Moved:
    move: Affine

    def __call__(self, X: Array, is_source: bool) -> Array:
        return self.move(X)


def _corrected(problem: Problem, found: Diagnosis, report: Report) -> Step:
    """Each target under its own explanation. Rows of no known target stay as they are."""
    explanations, ensemble = found.explanations, found.pooled.ensemble
    labels = [
        each.predict(each.embed(problem.X[problem.domains[id_]]))
        for id_, each in explanations.items()
    ]
    embeds: dict[int, Embedder] = {id_: _Moved(move) for id_, move in found.alignment.items()}
    embeds |= {id_: each.embed for id_, each in explanations.items()}
    classifiers = dict(explanations)
    if len(explanations) == 1:
        (only,) = explanations.values()
        return Step(only.embed, only, labels[0], report=report, own_embeds=embeds, calibrated=True)
    return Step(
        unchanged,
        ensemble,
        np.concatenate(labels),
        {},
        None,
        report,
        embeds,
        classifiers,
        calibrated=True,
    )


def _weights(problem: Problem, found: Diagnosis) -> dict[str, float]:
    weights = {UNADAPTED: 0.0}
    for id_, each in found.explanations.items():
        fraction = len(problem.X[problem.domains[id_]]) / len(problem.X[problem.target])
        name = _correction_name(each)
        weights[name] = weights.get(name, 0) + fraction * (1 - each.unmoved_weight)
        weights[UNADAPTED] += fraction * each.unmoved_weight
    return weights


def _correction_name(explanation: Explanation) -> str:
    if explanation.correction is None:
        if explanation.kind == "shares":
            return "class shares"
        return "missing cells" if explanation.knows_gaps else UNADAPTED
    return "linear map" if explanation.correction.scale.ndim == 2 else "offset"
