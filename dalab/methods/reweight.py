"""Importance reweighting by a domain classifier (Shimodaira 2000; Bickel et al. 2007)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from scipy.special import softmax

from dalab.core.arrays import Array
from dalab.methods.base.adapter import Adapter, Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import AUTO, AxisCount, Param, fraction
from dalab.runtime.parallel import product

LEAST_EFFECTIVE = 0.5  # Kish's effective sample size, as a fraction of the rows


@dataclass(frozen=True)
class OnAxes:
    basis: Array

    def __call__(self, X: Array, is_source: bool) -> Array:
        return product(X, self.basis)


class Reweight(Adapter):
    """Trains on the sources, with more weight on the rows that resemble the target.

    One logistic regression tells the domains apart. Its odds for the target, to the power `power`,
    weigh the source rows of a second, which learns the classes. Both have the penalty `lam` on
    features of mean variance 1. The full odds can put all the weight on a few rows, so
    power="auto" lowers it until the rows count as at least half as many equal ones.
    """

    id = "reweight"
    title = "Reweighting"
    references = (
        "H. Shimodaira. Improving predictive inference under covariate shift by weighting the "
        "log-likelihood function. Journal of Statistical Planning and Inference 90(2), 2000.",
        "S. Bickel, M. Brückner and T. Scheffer. Discriminative learning for differing training "
        "and test distributions. ICML, 2007.",
    )
    ablations = {"weights": {"power": 0}}
    usual_axes = 1024

    lam: Annotated[
        float,
        Param("λ", "penalty", "Larger values give smoother weights and classes.",
              low=0.01, high=1000, least=1e-6, main=True),
    ] = 1.0  # fmt: skip
    power: Annotated[
        float | str, fraction("", "power", "From 0, equal weights, to 1, the full odds.", AUTO)
    ] = AUTO
    n_axes: AxisCount = AUTO

    def _steps(self, problem: Problem) -> Iterator[Step]:
        from sklearn.linear_model import LogisticRegression

        axes = self._principal_axes(problem)
        variance = problem.X.var(0, dtype=float).mean() or 1

        def regression() -> Any:
            return LogisticRegression(alpha=self.lam * variance, max_iter=1000)

        X = axes.X
        odds = regression().fit(X, problem.sample_domain < 0).decision_function(X[problem.source])
        power = _safe_power(odds) if isinstance(self.power, str) else self.power
        weights = len(odds) * softmax(power * odds)
        classifier = regression().fit(X[problem.source], problem.y, sample_weight=weights)
        yield Step(OnAxes(axes.basis), classifier, classifier.predict(X[problem.target]))


def _safe_power(log_odds: Array) -> float:
    for power in np.geomspace(1, 0.001, 40):
        if 1 / np.sum(softmax(power * log_odds) ** 2) >= LEAST_EFFECTIVE * len(log_odds):
            return float(power)
    return 0.0
