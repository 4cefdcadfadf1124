"""What a lesson is, and what several of them measure and draw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from dalab.core.arrays import Array, class_means
from dalab.lessons.challenge import Challenge
from dalab.plots.embedding import layout
from dalab.plots.scatter import Panel
from dalab.plots.style import PERCENT, Trace, axis
from dalab.runs.points import Points
from dalab.runs.result import Result, solve
from dalab.runs.run import Run

HEIGHT = 330


@dataclass(frozen=True)
class Scene:
    run: Run  # what "Open in Explore" opens
    figure: go.Figure
    text: str
    facts: Mapping[str, float]  # the numbers behind the text
    formula: str = ""
    symbols: str = ""  # what the formula's letters stand for


@dataclass(frozen=True)
class Lesson:
    title: str
    intro: str
    control: str
    options: Sequence[str]
    start: str
    scene: Callable[[str], Scene]
    challenge: Challenge


@dataclass(frozen=True)
class View:
    """A fitted run with its points in the adapted space."""

    result: Result
    points: Points
    Z: Array

    @classmethod
    def of(cls, run: Run) -> View:
        result, points = solve(run), Points.of(run)
        return cls(result, points, points.coordinates(result))

    @property
    def accuracy(self) -> float:
        return self.result.accuracy or 0.0

    def side_means(self, values: Array) -> tuple[Array, Array]:
        """The means of each true class in the source, and in the target."""
        classes, target = len(self.result.run.data.classes), self.points.in_target
        first, second = (
            class_means(values[side], self.points.label[side], classes)[0]
            for side in (~target, target)
        )
        return first, second

    @property
    def radius(self) -> float:
        return float(np.sqrt(self.Z.var(0).sum()))

    @property
    def mean_gap(self) -> float:
        target = self.points.in_target
        return float(np.linalg.norm(self.Z[target].mean(0) - self.Z[~target].mean(0))) / self.radius

    @property
    def class_gap(self) -> float:
        return (
            float(np.linalg.norm(np.subtract(*self.side_means(self.Z)), axis=1).mean())
            / self.radius
        )

    def panel(self, title: str, anchor: Array) -> Panel:
        return Panel(title, layout(self.Z, "tsne", anchor), self.points.predicted(self.result))


def scored(title: str, result: Result) -> tuple[str, Result]:
    """A panel of `in_own_plane`, with its accuracy in its title."""
    return f"<b>{title}</b>: {result.accuracy:.0%} correct", result


def links(
    name: str, starts: Array, ends: Array, color: str, panel: int = 0, width: float = 1.5
) -> Trace:
    """Straight lines between pairs of places in a panel."""
    x, y = np.stack([starts, ends, np.full(starts.shape, np.nan)], 1).reshape(-1, 2).T
    n = str(panel + 1) if panel else ""
    return {
        "type": "scattergl", "mode": "lines", "name": name, "x": x, "y": y, "hoverinfo": "skip",
        "line": {"color": color, "width": width}, "xaxis": f"x{n}", "yaxis": f"y{n}",
        "showlegend": not panel,
    }  # fmt: skip


def accuracy_bars(
    accuracies: Mapping[str, float], shades: Sequence[str], **options: object
) -> Trace:
    return {
        "type": "bar", "x": list(accuracies), "y": list(accuracies.values()), "width": 0.6,
        "marker": {"color": list(shades)}, "texttemplate": "%{y:.1%}", "textposition": "outside",
        "textfont": {"size": 18}, "cliponaxis": False, "hoverinfo": "skip", "showlegend": False,
        **options,
    }  # fmt: skip


ACCURACY_AXIS = axis("Target accuracy", range=[0, 1.08], **PERCENT)
