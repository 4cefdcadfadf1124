"""The one error that dalab raises for input that a user can correct."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad data or a bad setting. The message names the cause and is fit to show as it is."""


@contextmanager
def damage_reported(file: str) -> Iterator[None]:
    """Parsers fail on a broken file in many ways, all of which mean the same to its owner."""
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:
        raise InputError(f"{file} is damaged, cut short, or not what its ending says.") from error
