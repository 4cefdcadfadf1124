"""dalab: unsupervised domain adaptation, as scikit-learn estimators, commands and an app."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.4.0"

if TYPE_CHECKING:
    from dalab.api import *  # noqa: F403


# The public names load on first use, so that `dalab --help` need not import scikit-learn.
def __getattr__(name: str) -> Any:
    from importlib.util import find_spec

    if name == "__all__" or not (name.startswith("_") or find_spec(f"dalab.{name}")):
        api = import_module("dalab.api")
        if hasattr(api, name):
            return getattr(api, name)
    raise AttributeError(f"module 'dalab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(import_module("dalab.api").__all__)
