"""Importance reweighting by a domain classifier (Shimodaira 2000; Bickel et al. 2007)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from scipy.special import softmax

from dalab.core.arrays import Array
from dalab.methods.base.adapter import Adapter, Step
from dalab.methods.base.problem import Problem
from dalab.methods.params import AUTO, AxisCount, Param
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
    power="auto" lowers it until the rows count as at least half as many equal ones. `report_`
    holds the source rows' weights.
    """

    id = "reweight"
    title = "Reweighting"
    references = (
        "H. Shimodaira. Improving predictive inference under covariate shift by weighting the "
        "log-likelihood function. Journal of Statistical Planning and Inference 90(2), 2000.",
        "S. Bickel, M. Brückner and T. Scheffer. Discriminative learning for differing training "
        "and test distributions. ICML, 2007.",
    )
    objective = (
        r"\min\nolimits_w\ \textstyle\sum_i [[(p_t(x_i) / p_s(x_i))^{@power}]]"
        r"\, \ell(y_i, w^\top x_i) + [[@lam \|w\|^2]]"
    )
    symbols = (
        "$p_t / p_s$ is how much likelier a source sample $x_i$ is in the target than in the "
        r"sources. $\ell$ is the logistic loss of the linear classifier $w$."
    )
    mechanism = "weights"
    ablations = {"weights": {"power": 0}}
    usual_axes = 1024

    lam: Annotated[
        float,
        Param("λ", "penalty", "Larger values give smoother weights and classes.",
              low=0.01, high=1000, least=1e-6, main=True),
    ] = 1.0  # fmt: skip
    power: Annotated[
        float | str,
        Param("", "power", "From 0, equal weights, to 1, the full odds.", "linear", 0, 1,
              most=1, words=(AUTO,), main=True),
    ] = AUTO  # fmt: skip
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
        as_given = weights[np.argsort(problem.order[problem.source])]
        labels = classifier.predict(X[problem.target])
        yield Step(OnAxes(axes.basis), classifier, labels, report=as_given)


def _safe_power(log_odds: Array) -> float:
    for power in np.geomspace(1, 0.001, 40):
        if 1 / np.sum(softmax(power * log_odds) ** 2) >= LEAST_EFFECTIVE * len(log_odds):
            return float(power)
    return 0.0
