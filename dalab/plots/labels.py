"""The figures that show labels, each in its form for classes and for numbers."""

import plotly.graph_objects as go

from dalab.data import Dataset
from dalab.data.kinds import NUMBERS
from dalab.plots.bars import proportion_bars
from dalab.plots.shift import class_proportions as estimated_proportions
from dalab.plots.values import histograms
from dalab.runs.overview import class_proportions
from dalab.runs.shift import ClassShift, NumberShift, Shift


def labels_by_domain(data: Dataset) -> go.Figure:
    if data.label_kind is NUMBERS:
        labelled = {name: d.y[d.labelled] for name, d in data.domains.items() if d.y is not None}
        return histograms(labelled, "Labels", 240)
    return proportion_bars(class_proportions(data))


def shifted_labels(shift: Shift) -> go.Figure:
    """The sources' labels, beside what AutoDA expects of the target's."""
    if isinstance(shift, NumberShift):
        sides = zip(("sources", "target, predicted"), shift.labels, strict=True)
        return histograms(dict(sides), "Labels", 290)
    assert isinstance(shift, ClassShift)
    return estimated_proportions(shift)
