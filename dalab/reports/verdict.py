"""A result in figures and in words, held against the best rung of its ladder."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dalab.autoda.estimator import Report
from dalab.reports.decisions import decisions, source_trust
from dalab.reports.outlook import LIKELY, basis, likely_accuracy
from dalab.runs.ladder import accuracies, best, ladder, rung_name, scales_apart
from dalab.runs.result import Result, solve_cached
from dalab.runs.shift import diagnose
from dalab.studies.intervals import difference_interval

COLLAPSE, COLLAPSE_ROWS = 0.98, 10  # this share of at least so many rows in one class
UNEQUAL = 2  # the commonest class over the rarest
CAUSES = {
    "none": "There is no shift here to adapt to.",
    "shares": "Only the class proportions differ (label shift), which {} does not allow for.",
    "covariate": "The target has other rows under the same rule (covariate shift), so the sources' "
    "classifier needs no correction.",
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
    if result.accuracy is not None:
        return {"Target accuracy": f"{result.accuracy:.1%}"}
    return {LIKELY: likely_accuracy(result)}


def rung_figures(result: Result) -> dict[str, str]:
    """The ladder below the result, downwards. Without labels there is none."""
    rungs = [] if result.accuracy is None else ladder(result.run)[::-1]
    return {name: f"{accuracy:.1%}" for name, accuracy in accuracies(rungs).items()}


def class_figures(result: Result) -> dict[str, str]:
    """Where the target's classes are unequal, the figures that do not reward the commonest."""
    truth = result.truth
    counts = np.unique(truth.labels[truth.known].astype(str), return_counts=True)[1]
    if len(counts) < 2 or counts.max() < UNEQUAL * counts.min():
        return {}
    rung = best(ladder(result.run))
    figures = {
        "Balanced accuracy": f"{result.balanced_accuracy:.1%} "
        f"({rung_name(rung)}: {rung.balanced_accuracy:.1%})"
    }
    if result.auc is not None:
        figures["AUC"] = f"{result.auc:.3f} ({rung_name(rung)}: {rung.auc:.3f})"
    return figures


def shown_difference(first: float, second: float) -> float:
    """The difference between two fractions as they are shown, to a tenth of a point."""
    # Without the first rounding, a sum's last bit could tip a tie such as 82.25.
    ours, theirs = (round(100 * round(float(each), 12), 1) for each in (first, second))
    return (ours - theirs) / 100


def gain_interval(result: Result, rung: Result) -> tuple[float, float]:
    """A 95% interval for the gain in accuracy, from the same rows in pairs."""
    ours, theirs = (each.truth.marks(each.predictions) for each in (result, rung))
    return difference_interval([{"": ours - theirs}])


def verdict(result: Result) -> Verdict:
    collapse, unadapted = _collapse(result), _unadapted(result)
    if result.accuracy is None or unadapted:
        unscored = basis(result) if result.accuracy is None else ""
        finding, *rest = filter(None, [collapse, unscored, unadapted])
        return Verdict(finding, bool(collapse), " ".join(rest))
    run, known, rungs = result.run, result.truth.known, ladder(result.run)
    rung = best(rungs)
    points = 100 * shown_difference(result.accuracy, rung.accuracy or 0)
    whole = known.sum() + len(run.answers) == len(known)
    name = f"“{rung_name(rung)}”" + ("" if whole else f" on the {known.sum():,} scored rows")
    low, high = gain_interval(result, rung)
    subject = "This run" if run.answers else run.algorithm.title
    if high < 0 and gain_interval(result, rungs[0])[1] < 0:
        kind = "" if run.algorithm.diagnoses else diagnose(run).kind  # AutoDA allows for each
        cause = CAUSES.get(kind, "").format(run.algorithm.title)
        words = f"{subject} did harm: {-points:.1f} points below {name}."
        return Verdict(words, True, f"{collapse} {cause}".strip())
    if high < 0:
        return Verdict(f"{subject} is {-points:.1f} points below {name}.", True, collapse)
    if collapse:
        return Verdict(collapse, True)
    if low > 0:
        return Verdict(f"{subject} gained {points:.1f} points over {name}.")
    return Verdict(f"No clear difference from {name}: {points:+.1f} points.")


def _collapse(result: Result) -> str:
    counts = pd.Series(result.predictions).value_counts()
    if counts.sum() < COLLAPSE_ROWS or counts.max() < COLLAPSE * counts.sum():
        return ""
    rows = "every row" if len(counts) == 1 else f"{counts.max():,} of {counts.sum():,} rows"
    name = result.run.data.class_name(counts.index.tolist()[0])
    return f"The predictions collapse to one class: “{name}” for {rows}."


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
            return "Nothing was adapted: the sources cover the target, so their classifier applies."
        return "Nothing was adapted: no correction fitted the target."
    return ""


def _gains(result: Result) -> dict[str, Any]:
    """`gain_interval` is against the lowest rung, and the `rung_` keys are against the best."""
    if result.accuracy is None:
        rung_keys = "ladder", "best_rung", "rung_gain", "rung_gain_interval"
        return dict.fromkeys(["baseline_accuracy", "gain_interval", *rung_keys])
    rungs = ladder(result.run)
    rung = best(rungs)
    return {
        "baseline_accuracy": rungs[0].accuracy,
        "gain_interval": gain_interval(result, rungs[0]),
        "ladder": accuracies(rungs),
        "best_rung": rung_name(rung),
        "rung_gain": result.accuracy - (rung.accuracy or 0),
        "rung_gain_interval": gain_interval(result, rung),
    }


def summary(result: Result) -> dict[str, Any]:
    """What `dalab run --json` prints."""
    run, report = result.run, result.model.report_
    found: dict[str, Any] = {
        "data": run.data.id,
        "sources": run.sources,
        "targets": run.targets,
        "method": run.method,
        "parameters": run.settings,
        "accuracy": result.accuracy,
        **_gains(result),
        "source_only_accuracy": solve_cached(run.source_only()).accuracy,
        "balanced_accuracy": result.balanced_accuracy,
        "auc": result.auc,
        "accuracy_per_iteration": result.accuracy_per_iteration,
        "estimate": result.estimate if result.accuracy is None or run.answers else None,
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
