"""The kind of label: classes or a number. It owns the scores, and the words that differ."""

import math
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Score:
    """A fraction, of which more is better. It is shown in percent."""

    name: str  # of its column in a study's table
    title: str  # as within a sentence

    sign, factor, unit, scale = 1, 100, " points", ", in percent"
    BETTER, WORSE = "gained {} points over", "{} points below"

    @property
    def heading(self) -> str:
        return self.title[0].upper() + self.title[1:]

    def figure(self, value: float, sign: str = "") -> str:
        """Without a unit. With the `sign` "+", a positive value has one too."""
        return f"{100 * value:{sign}.1f}"

    def text(self, value: float) -> str:
        return f"{value:.1%}"

    def stated(self, value: float) -> str:
        return f"{value:.1%} right"

    def coarse(self, value: float) -> float:
        """As the end of a range is shown."""
        return round(100 * value) / 100

    def rough(self, value: float) -> str:
        return f"{value:.0%}"

    def span(self, ends: tuple[float, float]) -> str:
        return " to ".join(map(self.rough, ends))

    def difference(self, first: float, second: float) -> float:
        """Between the two as they are shown, to a tenth of a point."""
        # Without the first rounding, a sum's last bit could tip a tie such as 82.25.
        ours, theirs = (round(100 * round(float(each), 12), 1) for each in (first, second))
        return (ours - theirs) / 100


class Error(Score):
    """In the label's units. Less is better."""

    sign, factor, unit, scale = -1, 1, "", ""
    BETTER, WORSE = "is {} better in RMSE than", "{} worse in RMSE than"

    def figure(self, value: float, sign: str = "") -> str:
        return significant(value, 3, sign)

    def text(self, value: float) -> str:
        return self.figure(value)

    def stated(self, value: float) -> str:
        return f"{self.title} {self.text(value)}"

    def coarse(self, value: float) -> float:
        return float(f"{value:.2g}")

    def rough(self, value: float) -> str:
        return significant(self.coarse(value), 2)

    def difference(self, first: float, second: float) -> float:
        return 0 if math.isclose(first, second, rel_tol=1e-6) else first - second


class Explained(Score):
    """R², which is at most 1, and below 0 where the mean would do better."""

    factor, unit, scale = 1, "", ""

    def figure(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}.3f}"

    def text(self, value: float) -> str:
        return self.figure(value)


def significant(value: float, digits: int, sign: str = "") -> str:
    """With so many digits, or all that stand before the point."""
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:{sign}.{digits}g}"
    return f"{value:{sign},.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


CONSISTENCY = Score("consistency", "consistency")


@dataclass(frozen=True)
class LabelKind:
    name: str  # as `label_kind` takes it
    noun: str  # of one label
    score: Score
    second: Score
    reverse: Score  # of reverse validation
    model: str
    nearest: str  # the name of the rung above "Not adapted", where all domains are scaled alike
    nearest_words: str  # what that rung does

    @property
    def scores(self) -> tuple[Score, ...]:
        return self.score, self.second, CONSISTENCY, self.reverse


CLASSES = LabelKind(
    "class",
    "class",
    Score("accuracy", "accuracy"),
    Score("balanced_accuracy", "balanced accuracy"),
    Score("reverse_accuracy", "reverse accuracy"),
    "classifier",
    "1-NN",
    "each target sample takes its nearest source sample's class",
)
NUMBERS = LabelKind(
    "number",
    "value",
    Error("rmse", "RMSE"),
    Explained("r2", "R²"),
    Explained("reverse_r2", "reverse R²"),
    "regressor",
    "Ridge",
    "a linear or kernel ridge regression predicts the target",
)
KINDS = {kind.name: kind for kind in (CLASSES, NUMBERS)}
SCORES = {score.name: score for kind in KINDS.values() for score in kind.scores}


def kind_of(table: pd.DataFrame) -> LabelKind:
    """That of a study's table, or of its summary."""
    return NUMBERS if NUMBERS.score.name in table else CLASSES


def main_score(table: pd.DataFrame) -> Score:
    """Accuracy or RMSE or, if no target has labels, consistency."""
    score = kind_of(table).score
    return score if table[score.name].notna().any() else CONSISTENCY
