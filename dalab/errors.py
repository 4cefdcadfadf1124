"""The one error that dalab raises for input that a user can correct."""


class InputError(ValueError):
    """Bad data or a bad setting. The message names the cause and is fit to show as it is."""
