"""What a curve's answers bought, in words."""

import pandas as pd

from dalab.errors import count_of

LEVEL = 0.05  # of the tests that call a difference clear


def bought(curve: pd.DataFrame) -> str:
    """`curve` is a table of `answer_curve`, whose last point is held against its first."""
    first, last = curve.iloc[0], curve.iloc[-1]
    if last.p_before < LEVEL:
        change = "raised the accuracy" if last.chosen > first.chosen else "lowered the accuracy"
    else:
        change = "made no clear change to the accuracy"
    if last.p_random < LEVEL:
        rival = "did better" if last.random > last.chosen else "did worse"
    else:
        rival = "were not clearly different"
    return (
        f"{count_of(int(last.answers), 'chosen answer')} {change}: {first.chosen:.1%} before and "
        f"{last.chosen:.1%} after, on the same {count_of(int(last.scored), 'unanswered row')}. "
        f"Random answers {rival}, at {last.random:.1%}. {_range_change(first, last)}"
    )


def _range_change(first: pd.Series, last: pd.Series) -> str:
    """It is judged by the whole percentages that are shown."""
    (was_low, was_high), (low, high) = (
        (round(100 * point.low), round(100 * point.high)) for point in (first, last)
    )
    growth = (high - low) - (was_high - was_low)
    change = "widened" if growth > 0 else "narrowed" if growth else "moved"
    now = f"{low}% to {high}%"
    if (low, high) == (was_low, was_high):
        words = f"stayed at {now}"
    else:
        words = f"{change}: {was_low}% to {was_high}% before, and {now} after"
    miss = "" if low <= round(100 * last.chosen) <= high else ", which misses the true accuracy"
    return f"The estimated range {words}{miss}."
