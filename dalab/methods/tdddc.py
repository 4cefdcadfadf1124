"""Discriminability with distribution discrepancy constraints (Lu and Huang 2024)."""

from collections.abc import Iterator
from typing import Annotated

from dalab.core.terms import ridge
from dalab.methods.base.adapter import Adapter, Step
from dalab.methods.base.problem import Problem
from dalab.methods.base.tdddc_terms import Terms, axes_that_matter
from dalab.methods.params import (
    AUTO,
    AxisCount,
    Components,
    Param,
    Ridge,
    Rounds,
    Tolerance,
    choice,
)
from dalab.methods.projection import label_by_nearest, project


class TDDDC(Adapter):
    """Correlates each source with the target, aligns their means, and separates the classes.

    Each round keeps the k directions a of least theta in

        (correlation Cor + alpha Dis + beta Mmd + lam I) a = theta (X'X + X'HX) a,

    projects the rows X on them, and labels the target by 1-NN. H centres the rows. Cor is the
    scatter between paired source and target rows, and Mmd holds the squared gaps between the means
    and between the class means, both summed over the sources. Dis is each domain's scatter against
    farthest classmates, minus that against nearest rows of other classes.

    pairing="class" pairs rows by class and pseudo-label. pairing="row" is the printed formula,
    which pairs row i with row i: on files sorted by class, that hands it the target's labels.
    """

    id = "td-ddc"
    title = "TD-DDC"
    references = (
        "Y. Lu and W. Huang. Towards discriminability with distribution discrepancy constrains for "
        "multisource domain adaptation. Mathematics 12(16), 2564, 2024.",
    )
    objective = (
        r"\min\nolimits_P\ \textstyle @correlation \sum_m \|P^\top X_m K_m - P^\top X_t K_t\|_F^2"
        r" + [[@alpha \operatorname{tr}(P^\top XWX^\top P)]]"
        r" + [[@beta \operatorname{tr}(P^\top XMX^\top P)]] + [[@lam \|P\|_F^2]],"
        r"\quad [[\operatorname{rank} P = @n_components]]"
    )
    symbols = (
        "$P$ projects the samples, which are the columns of $X$, and keeps their scatter "
        "fixed. The $K$ pair those of source $m$ with those of the target $t$. $W$ links each"
        " sample to its farthest classmate and, negatively, to its nearest sample of another "
        "class. $M$ measures the gaps between the domains' means and between their class "
        "means."
    )
    mechanism = "pairs"
    ablations = {
        "correlation (Cor)": {"correlation": 0},
        "alignment (Mmd)": {"beta": 0},
        "discrimination (Dis)": {"alpha": 0},
    }
    usual = {"lam": 10.0}
    usual_axes = 512

    alpha: Annotated[
        float,
        Param(
            "α",
            "discrimination",
            "Pulls classmates together, pushes other classes away.",
            main=True,
        ),
    ] = 0.1
    beta: Annotated[
        float,
        Param(
            "β", "alignment", "Closes the gaps between the domains' means.", high=1000, main=True
        ),
    ] = 100.0
    lam: Ridge = AUTO
    n_components: Components = 100
    correlation: Annotated[
        float, Param("", "correlation", "Draws paired samples together. The paper fixes it at 1.")
    ] = 1.0
    pairing: Annotated[
        str,
        choice(
            "pairing", "Row pairing reads the files' order, and so leaks labels.", "class", "row"
        ),
    ] = "class"
    n_axes: AxisCount = AUTO
    max_iter: Rounds = 10
    tol: Tolerance = 0.0

    def _steps(self, problem: Problem) -> Iterator[Step]:
        axes = self._principal_axes(problem)
        used = len(axes.energy)
        if self.n_axes == AUTO:
            used = axes_that_matter(axes, self.lam, self.n_components)
        terms = Terms(problem, axes, used, self.pairing)

        Z, labels = None, terms.first_labels()
        while True:
            objective = {
                "correlation": self.correlation * terms.cor(labels),
                "alignment": self.beta * terms.mmd(labels),
                "discrimination": terms.dis(Z, labels, self.alpha),
                "ridge": ridge(self.lam),
            }
            projection, Z, values = project(terms.axes, objective, self.n_components, terms.scatter)
            classifier, labels = label_by_nearest(problem, Z)
            yield Step(projection, classifier, labels, values)
