"""What a fit decided by itself, in words."""

from dataclasses import replace

from dalab.autoda import alternatives
from dalab.autoda.estimator import Report
from dalab.errors import count_of, listed
from dalab.runs.classes import ClassResult
from dalab.runs.numbers import NumberResult
from dalab.runs.result import Result
from dalab.runs.run import Run, show
from dalab.shift.wording import NAMES

CORRECTIONS = {
    "class shares": "reweighted the classes",
    "missing cells": "trained the classifier with the target's missing cells",
    "offset": "removed the columns' offsets",
    "linear map": "mapped the target onto the sources",
}


def decisions(result: Result) -> list[str]:
    run, report, words = result.run, result.model.report_, []
    chosen = [f"{run.parameter(n).symbol} = {show(v)}" for n, v in result.model.chosen_.items()]
    if reduction := result.model.reduction_:
        columns = count_of(len(reduction.columns), "column")
        words.append(
            f"The {result.model.n_features_in_:,} features were reduced to their "
            f"{reduction.basis.shape[1]} principal axes and {columns} chosen by the sources."
        )
    if run.preset:
        words.append(f"The preset changed {_preset_changes(run) or 'no setting'}.")
    if run.algorithm.binned and result.model.n_iter_ > 1:
        words.append(f"It treats {len(result.model.classes_)} ranges of the label as classes.")
    if chosen:
        words.append(f"Set to suit the data: {', '.join(chosen)}.")
    if not isinstance(report, Report):
        return words
    words.append(_findings(result, report))
    if isinstance(result, NumberResult):
        if run.learns and any(posterior.weights.argmax() for posterior in result.posteriors):
            words.append("Your answers agree better with the other choice, which now counts most.")
    elif (
        isinstance(result, ClassResult)
        and run.learns
        and (best := result.posterior.correction.weights.sum(1).argmax())
    ):
        other = alternatives.NAMES[best - 1]
        words.append(f"Your answers agree better with {other}, which now counts for most.")
    if dropped := [run.name_of(id_) for id_ in report.dropped]:
        words.append(f"It left out {', '.join(dropped)}, whose labels it did not trust.")
    return words


def _preset_changes(run: Run) -> str:
    """Those that the run has kept."""
    before, after = replace(run, preset=False).defaults, run.defaults
    return ", ".join(
        f"{run.parameter(name).symbol or run.parameter(name).label} to {show(value)}"
        for name, value in after.items()
        if value != before[name] and name not in run.params
    )


def _findings(result: Result, report: Report) -> str:
    targets: dict[str, list[str]] = {}
    for id_, kind in report.kinds.items():
        targets.setdefault(NAMES[kind].lower(), []).append(result.run.name_of(id_))
    found = [
        f"{kind} in {listed(names)}" if len(targets) > 1 else kind
        for kind, names in targets.items()
    ]
    if report.checks:
        weight = report.weights[report.choice]
        action = f"combined several methods; {report.choice} has the most weight ({weight:.0%})"
    else:
        done = [how for name, how in CORRECTIONS.items() if report.weights.get(name, 0) >= 0.005]
        action = " and ".join(done) or f"kept the sources' {result.run.kind.model} as it is"
        if done and report.helped < 0.999 and len(targets) == 1:
            action += f" (weight {report.helped:.0%}, against the uncorrected classifier)"
    if len(targets) > 1:
        return f"AutoDA found {'; '.join(found)}. It {action}."
    return f"AutoDA found {found[0]}, and {action}."


def source_trust(result: Result) -> dict[str, float]:
    return {result.run.name_of(id_): trust for id_, trust in result.model.report_.trust.items()}
