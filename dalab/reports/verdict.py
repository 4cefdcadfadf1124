"""A result in figures and in words, held against the best rung of its ladder."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dalab.autoda.estimator import Report
from dalab.reports.decisions import decisions, source_trust
from dalab.reports.outlook import basis, likely, likely_score
from dalab.runs.classes import ClassResult
from dalab.runs.ladder import best, ladder, rung_name, rung_scores, scales_apart
from dalab.runs.result import Result, solve_cached
from dalab.runs.shift import diagnose
from dalab.studies.intervals import paired_interval

COLLAPSE, COLLAPSE_ROWS = 0.98, 10  # this share of at least so many rows in one class
UNEQUAL = 2  # the commonest class over the rarest
CAUSES = {
    "none": "There is no shift here to adapt to.",
    "shares": "Only the class proportions differ (label shift), which {method} does not allow for.",
    "covariate": "The target has other rows under the same rule (covariate shift), so the sources' "
    "{model} needs no correction.",
}


@dataclass(frozen=True)
class Verdict:
    finding: str
    warning: bool = False  # harm, or a collapse
    detail: str = ""

    @property
    def words(self) -> str:
        return f"{self.finding} {self.detail}".strip()


def headline(result: Result) -> dict[str, str]:
    """The first figure. Without labels, it is a range."""
    kind = result.run.kind
    if result.score is not None:
        return {f"Target {kind.score.title}": kind.score.text(result.score)}
    return {likely(kind): likely_score(result)}


def rung_figures(result: Result) -> dict[str, str]:
    """The ladder below the result, downwards. Without labels there is none."""
    rungs = [] if result.score is None else ladder(result.run)[::-1]
    return {rung_name(rung): rung.run.kind.score.text(rung.score or 0) for rung in rungs}


def further_figures(result: Result) -> dict[str, str]:
    """R², or where the target's classes are unequal, figures that do not reward the commonest."""
    if not isinstance(result, ClassResult):
        if result.r2 is None:
            return {}
        other = best(ladder(result.run))
        return {"R²": f"{result.r2:.3f} ({rung_name(other)}: {other.r2:.3f})"}
    truth = result.truth
    counts = np.unique(truth.labels[truth.known].astype(str), return_counts=True)[1]
    if len(counts) < 2 or counts.max() < UNEQUAL * counts.min():
        return {}
    rung: Any = best(ladder(result.run))
    figures = {
        "Balanced accuracy": f"{result.balanced_accuracy:.1%} "
        f"({rung_name(rung)}: {rung.balanced_accuracy:.1%})"
    }
    if result.auc is not None:
        figures["AUC"] = f"{result.auc:.3f} ({rung_name(rung)}: {rung.auc:.3f})"
    return figures


def gain_interval(result: Result, rung: Result) -> tuple[float, float]:
    """A 95% interval for the difference in score, from the same rows in pairs."""
    ours, theirs = (each.truth.marks(each.predictions) for each in (result, rung))
    return paired_interval([{"": ours - theirs}], result.run.kind)


def verdict(result: Result) -> Verdict:
    collapse, unadapted = _collapse(result), _unadapted(result)
    if result.score is None or unadapted:
        unscored = basis(result) if result.score is None else ""
        finding, *rest = filter(None, [collapse, unscored, unadapted])
        return Verdict(finding, bool(collapse), " ".join(rest))
    run, known, rungs = result.run, result.truth.known, ladder(result.run)
    rung, score = best(rungs), run.kind.score
    gap = score.difference(result.score, rung.score or 0)
    whole = known.sum() + len(run.answers) == len(known)
    name = f"“{rung_name(rung)}”" + ("" if whole else f" on the {known.sum():,} scored rows")

    def gain(over: Result) -> list[float]:
        return sorted(score.sign * end for end in gain_interval(result, over))

    (low, high), amount = gain(rung), score.figure(abs(gap))
    subject = "This run" if run.answers else run.algorithm.title
    if high < 0 and gain(rungs[0])[1] < 0:
        kind = "" if run.algorithm.diagnoses else diagnose(run).kind  # AutoDA allows for each
        cause = CAUSES.get(kind, "").format(method=run.algorithm.title, model=run.kind.model)
        words = f"{subject} did harm: {score.WORSE.format(amount)} {name}."
        return Verdict(words, True, f"{collapse} {cause}".strip())
    if high < 0:
        return Verdict(f"{subject} is {score.WORSE.format(amount)} {name}.", True, collapse)
    if collapse:
        return Verdict(collapse, True)
    if low > 0:
        return Verdict(f"{subject} {score.BETTER.format(amount)} {name}.")
    return Verdict(f"No clear difference from {name}: {score.figure(gap, '+')}{score.unit}.")


def _collapse(result: Result) -> str:
    counts = pd.Series(result.predictions).value_counts()
    if counts.sum() < COLLAPSE_ROWS or counts.max() < COLLAPSE * counts.sum():
        return ""
    rows = "every row" if len(counts) == 1 else f"{counts.max():,} of {counts.sum():,} rows"
    name = result.run.data.class_name(counts.index.tolist()[0])
    return f"The predictions collapse to one {result.run.kind.noun}: “{name}” for {rows}."


def _unadapted(result: Result) -> str:
    model = result.model
    if result.run.answers:
        return ""
    if not result.run.algorithm.adapts:
        apart = scales_apart(model)
        return f"Nothing was adapted{', beyond scaling each domain separately' if apart else ''}."
    report = model.report_
    if isinstance(report, Report) and not report.helped and not report.dropped:
        if {*report.kinds.values()} == {"none"}:
            return "Nothing was adapted: no shift was found."
        if {*report.kinds.values()} <= {"none", "covariate"}:
            own = result.run.kind.model
            return f"Nothing was adapted: the sources cover the target, so their {own} applies."
        return "Nothing was adapted: no correction fitted the target."
    return ""


def _gains(result: Result) -> dict[str, Any]:
    """`gain_interval` is against the lowest rung, and the `rung_` keys are against the best."""
    baseline = f"baseline_{result.run.kind.score.name}"
    if result.score is None:
        rung_keys = "ladder", "best_rung", "rung_gain", "rung_gain_interval"
        return dict.fromkeys([baseline, "gain_interval", *rung_keys])
    rungs = ladder(result.run)
    rung = best(rungs)
    return {
        baseline: rungs[0].score,
        "gain_interval": gain_interval(result, rungs[0]),
        "ladder": rung_scores(rungs),
        "best_rung": rung_name(rung),
        "rung_gain": result.score - (rung.score or 0),
        "rung_gain_interval": gain_interval(result, rung),
    }


def summary(result: Result) -> dict[str, Any]:
    """What `dalab run --json` prints."""
    run, report, score = result.run, result.model.report_, result.run.kind.score.name
    found: dict[str, Any] = {
        "data": run.data.id,
        "sources": run.sources,
        "targets": run.targets,
        "method": run.method,
        "parameters": run.settings,
        "label_kind": run.kind.name,
        score: result.score,
        **_gains(result),
        f"source_only_{score}": solve_cached(run.source_only()).score,
        run.kind.second.name: result.second_score,
        **({"auc": result.auc} if isinstance(result, ClassResult) else {}),
        f"{score}_per_iteration": result.score_per_iteration,
        "estimate": result.estimate if result.score is None or run.answers else None,
        "answers": len(run.answers),
        "consistency": result.consistency,
        "rounds": result.model.n_iter_,
        "seconds": result.seconds,
        "verdict": verdict(result).words,
        "notes": [*decisions(result), *run.notes],
    }
    if isinstance(report, Report):
        found |= {"trust": source_trust(result), "weights": report.weights}
    return found
