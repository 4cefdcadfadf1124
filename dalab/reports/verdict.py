"""A result in figures and in words, held against its task's one baseline."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from dalab.autoda.estimator import Report
from dalab.reports.decisions import decisions, source_trust
from dalab.reports.outlook import LIKELY, basis, likely_accuracy
from dalab.runs.result import Result
from dalab.runs.shift import diagnose
from dalab.studies.intervals import bootstrap

COLLAPSE, COLLAPSE_ROWS = 0.98, 10  # this share of at least so many rows in one class
UNEQUAL = 2  # the commonest class over the rarest
CAUSES = {
    "none": "There is no shift here to adapt to.",
    "shares": "Only the class proportions differ (label shift), which {} does not allow for.",
}


@dataclass(frozen=True)
class Verdict:
    finding: str
    warning: bool = False  # harm, or a collapse
    detail: str = ""

    @property
    def words(self) -> str:
        return f"{self.finding} {self.detail}".strip()


def headline(result: Result, nearest: Result) -> dict[str, str]:
    """The first figures; `nearest` is the papers' 1-NN. Without labels, it is a range."""
    if result.accuracy is not None:
        return {
            "Target accuracy": f"{result.accuracy:.1%}",
            "Source only": f"{nearest.accuracy:.1%}",
        }
    return {LIKELY: likely_accuracy(result)}


def class_figures(result: Result, baseline: Result) -> dict[str, str]:
    """Where the target's classes are unequal, the figures that do not reward the commonest."""
    truth = result.truth
    counts = np.unique(truth.labels[truth.known].astype(str), return_counts=True)[1]
    if len(counts) < 2 or counts.max() < UNEQUAL * counts.min():
        return {}
    figures = {
        "Balanced accuracy": f"{result.balanced_accuracy:.1%} "
        f"(baseline {baseline.balanced_accuracy:.1%})"
    }
    if result.auc is not None:
        figures["AUC"] = f"{result.auc:.3f} (baseline {baseline.auc:.3f})"
    return figures


def shown_difference(first: float, second: float) -> float:
    """The difference between two fractions as they are shown, to a tenth of a point."""
    return (round(100 * first, 1) - round(100 * second, 1)) / 100


def gain_interval(result: Result, baseline: Result) -> tuple[float, float]:
    """A 95% interval for the gain in accuracy, from the same rows in pairs."""
    ours, theirs = (each.truth.right(each.predictions).astype(int) for each in (result, baseline))
    return bootstrap([ours - theirs], [""])


def verdict(result: Result, baseline: Result) -> Verdict:
    collapse, unadapted = _collapse(result), _unadapted(result)
    unscored = basis(result) if result.accuracy is None else ""
    if result.accuracy is None or baseline.accuracy is None or unadapted:
        finding, *rest = filter(None, [collapse, unscored, unadapted])
        return Verdict(finding, bool(collapse), " ".join(rest))
    points, known = 100 * shown_difference(result.accuracy, baseline.accuracy), result.truth.known
    whole = known.sum() + len(result.run.answers) == len(known)
    where = "" if whole else f" on the {known.sum():,} scored rows"
    low, high = gain_interval(result, baseline)
    subject = "This run" if result.run.answers else "Adaptation"
    if high < 0:
        cause = CAUSES.get(diagnose(result.run).kind, "").format(result.run.algorithm.title)
        words = f"{subject} did harm: {-points:.1f} points below the baseline{where}."
        return Verdict(words, True, f"{collapse} {cause}".strip())
    if collapse:
        return Verdict(collapse, True)
    if low > 0:
        return Verdict(f"{subject} gained {points:.1f} points over the baseline{where}.")
    return Verdict(f"No clear difference from the baseline{where}: {points:+.1f} points.")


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
        apart = model.scalers_[1].shift is not model.scalers_[-1].shift
        return f"Nothing was adapted{', beyond scaling each domain separately' if apart else ''}."
    report = model.report_
    if isinstance(report, Report) and not report.helped and not report.dropped:
        if {*report.kinds.values()} == {"none"}:
            return "Nothing was adapted: no shift was found."
        return "Nothing was adapted: no correction fitted the target."
    return ""


def summary(result: Result, nearest: Result, baseline: Result) -> dict[str, Any]:
    """What `dalab run --json` prints."""
    run, report = result.run, result.model.report_
    found: dict[str, Any] = {
        "data": run.data.id,
        "sources": run.sources,
        "targets": run.targets,
        "method": run.method,
        "parameters": run.settings,
        "accuracy": result.accuracy,
        "baseline_accuracy": baseline.accuracy,
        "gain_interval": None if result.accuracy is None else gain_interval(result, baseline),
        "source_only_accuracy": nearest.accuracy,
        "balanced_accuracy": result.balanced_accuracy,
        "auc": result.auc,
        "accuracy_per_iteration": result.accuracy_per_iteration,
        "estimate": result.estimate if result.accuracy is None or run.answers else None,
        "answers": len(run.answers),
        "consistency": result.consistency,
        "rounds": result.model.n_iter_,
        "seconds": result.seconds,
        "verdict": verdict(result, baseline).words,
        "notes": [*decisions(result), *run.notes],
    }
    if isinstance(report, Report):
        found |= {"trust": source_trust(result), "weights": report.weights}
    return found
