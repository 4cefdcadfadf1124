"""What a curve's answers bought, in words."""

import pandas as pd

from dalab.data.kinds import Score
from dalab.errors import count_of
from dalab.studies.answering import score_of

LEVEL = 0.05  # of the tests that call a difference clear


def bought(curve: pd.DataFrame) -> str:
    """`curve` is a table of `answer_curve`, whose last point is held against its first."""
    first, last = curve.iloc[0], curve.iloc[-1]
    score = score_of(curve)
    if last.p_before < LEVEL:
        change = "raised" if last.chosen > first.chosen else "lowered"
    else:
        change = "made no clear change to"
    if last.p_random < LEVEL:
        rival = "did better" if score.sign * (last.random - last.chosen) > 0 else "did worse"
    else:
        rival = "were not clearly different"
    return (
        f"{count_of(int(last.answers), 'chosen answer')} {change} the {score.title}: "
        f"{score.text(first.chosen)} before and {score.text(last.chosen)} after, on the same "
        f"{count_of(int(last.scored), 'unanswered row')}. Random answers {rival}, at "
        f"{score.text(last.random)}. {_range_change(first, last, score)}"
    )


def _range_change(first: pd.Series, last: pd.Series, score: Score) -> str:
    """It is judged by the figures that are shown."""
    (was_low, was_high), (low, high) = (map(score.coarse, (p.low, p.high)) for p in (first, last))
    growth = round((high - low) - (was_high - was_low), 12)
    change = "widened" if growth > 0 else "narrowed" if growth else "moved"
    was, now = score.span((was_low, was_high)), score.span((low, high))
    words = f"stayed at {now}" if was == now else f"{change}: {was} before, and {now} after"
    miss = (
        "" if low <= score.coarse(last.chosen) <= high else f", which misses the true {score.title}"
    )
    return f"The estimated range {words}{miss}."
