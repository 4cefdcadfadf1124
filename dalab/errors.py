"""The one error that dalab raises for input that a user can correct."""

import re
from collections.abc import Callable, Sequence

MOST_FAULTS = 20  # in one message


class InputError(ValueError):
    """Bad data or a bad setting. The message names the cause and is fit to show as it is."""

    def worded(self, option: Callable[[str], str]) -> str:
        """The message for another interface. It advises options as Python's `(keyword=)`."""
        return re.sub(r"\((\w+)=\)", lambda found: f"({option(found[1])})", str(self))


def report(faults: Sequence[str]) -> None:
    """Raise all of the faults at once, one a line."""
    if lines := [line for fault in dict.fromkeys(faults) for line in fault.splitlines()]:
        rest = len(lines) - MOST_FAULTS
        raise InputError(
            "\n".join(lines[:MOST_FAULTS] + ([f"And {rest:,} more."] if rest > 0 else []))
        )


def listed(items: Sequence[object], most: int = 8) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
