"""What changed, where the labels are classes."""

from functools import cached_property

import numpy as np
import pandas as pd

from dalab.active import accuracy_range
from dalab.autoda.alternatives import Alternatives
from dalab.core.arrays import Array
from dalab.runs.fit import target_probabilities
from dalab.runs.shift.common import Shift
from dalab.shift.domain_classifier import MAX_ROWS
from dalab.shift.label_shift import proportion_margins


class ClassShift(Shift):
    TABLES = "evidence", "columns", "words", "shares", "sources"

    @property
    def source_accuracy(self) -> float:
        """The ensemble's, on source rows that it held out."""
        return self._explanation.ensemble.accuracy

    @cached_property
    def _probabilities(self) -> Array:
        span = self.run.target_span(self.target)
        return target_probabilities(self.run, self._fit)[span.start : span.stop]

    def drift_prior(self, labels: Array | None) -> Array:
        """For the range of a run with those labels for all target rows. With None, a rival
        explanation is left out, since answers have weighed it."""
        prior = accuracy_range.drift_prior(self.kind, bool(self._fit.model.report_.checks))
        if labels is None or not self.rival:
            return prior
        rows = self._problem.order[self._problem.domains[self._id]][:MAX_ROWS]
        rows, span = rows - self.run.first_row(), self.run.target_span(self.target)
        X = self.run.data[self.target].X[rows - span.start]
        rival = self._derived("rival", lambda: self.alternatives()(X)[self.rival == "offset"])
        own = self._probabilities[rows - span.start, labels[rows]].mean()
        return accuracy_range.with_rival(prior, own, rival[range(len(rows)), labels[rows]].mean())

    @cached_property
    def estimate(self) -> tuple[float, float]:
        """A 90% range for AutoDA's accuracy on this target, before any answers."""
        prior = self.drift_prior(target_probabilities(self.run, self._fit).argmax(1))
        confidence = self._probabilities.max(1)
        found = accuracy_range.estimate_accuracy(confidence, prior, self.run.first_row())
        return found.low, found.high

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each class's proportion in the sources, AutoDA's estimate of it in the target, and an
        interval from `low` to `high`."""
        y, estimate = self._problem.y, self._probabilities.mean(0, dtype=float)
        errors = 0 if self.is_confirmed else 1 - self.estimate[0]
        margins = proportion_margins(self._probabilities, len(y), errors)
        table = {"sources": np.bincount(y) / len(y), "target": estimate}
        table |= {"low": (estimate - margins).clip(0), "high": (estimate + margins).clip(max=1)}
        names = map(self.run.data.class_name, self.run.classes)
        return pd.DataFrame(table, pd.Index(names, name="class"))

    def alternatives(self) -> Alternatives:
        return Alternatives.of(self._problem, self._found, self._id)

    @property
    def source_score(self) -> float:
        return self.source_accuracy

    def _differ(self, first: Array, second: Array) -> Array:
        return first != second
