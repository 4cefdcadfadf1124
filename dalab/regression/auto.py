"""AutoDA for labels that are numbers."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from dalab.autoda.estimator import UNADAPTED, AutoDA, Report
from dalab.methods.base.adapter import Embedder, Step, unchanged
from dalab.methods.base.problem import Problem
from dalab.methods.params import choices
from dalab.regression.base import Regressor, bins_of
from dalab.regression.diagnosis import diagnose


class AutoDARegressor(Regressor):
    """Predicts numbers with an ensemble, and moves the target only if its measurements changed.

    The ensemble stacks ridge, kernel and tree regressors on the sources that it trusts. Two-sample
    tests decide between no shift, covariate shift, an offset and a deeper shift. Only an offset is
    corrected. `report_` holds the evidence.
    """

    id = AutoDA.id
    title = AutoDA.title
    references = ("L. Breiman. Stacked regressions. Machine Learning 24, 1996.",)
    objective = (
        r"\text{Tests in turn: no shift} \to \text{covariate shift} \to \text{an offset}"
        r" \to \text{a deeper shift; and corrects only an offset}"
    )
    symbols = AutoDA.symbols
    ablations = {part: {"without": part} for part in ("source trust", "offset")}
    fixed = ("preprocess",)

    without: Annotated[str, choices("leave out", "For ablations.", "nothing", *ablations)] = (
        "nothing"
    )

    @property
    def input_scaling(self) -> str:
        return "source"

    def _steps(self, problem: Problem) -> Iterator[Step]:
        assert problem.values is not None
        found = diagnose(problem, self.without.split("+"))
        ensemble, findings = found.pooled.ensemble, found.explanations
        embeds: dict[int, Embedder] = {id_: each.embed for id_, each in findings.items()}
        parts = [embeds[id_](problem.X[rows], False) for id_, rows in problem.targets.items()]
        values = ensemble.predict(np.concatenate(parts))
        moved = [finding.correction is not None for finding in findings.values()]
        share = float(np.average(moved, weights=[len(part) for part in parts]))
        kinds = {id_: each.kind for id_, each in findings.items()}
        report = Report(found.trust, found.dropped, kinds, {UNADAPTED: 1 - share, "offset": share})
        # Rows of no known target stay as they are, unless there is only one.
        embed = unchanged if parts[1:] else next(iter(embeds.values()))
        yield Step(
            embed,
            ensemble,
            bins_of(values, problem.values),
            {},
            None,
            report,
            embeds,
            values=values,
        )
