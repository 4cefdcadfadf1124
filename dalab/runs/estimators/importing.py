"""Methods that a command names as module:name.

Importing runs the module's code, so the text must come from whoever started dalab: never from a
URL, an upload or a settings file.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from sklearn.base import BaseEstimator

from dalab.errors import InputError
from dalab.runs.estimators.method import Method


def import_methods(texts: Sequence[str]) -> list[Method]:
    """One for each id or module:name. Those of one class are told apart by their names."""
    methods = [_import(text) for text in dict.fromkeys(texts)]
    uses = Counter(method.id for method in methods)
    return [m.told_apart() if m.reference and uses[m.id] > 1 else m for m in methods]


def _import(text: str) -> Method:
    module_name, colon, name = text.partition(":")
    if not colon:
        return Method.of(text)
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    module_name = module_name.removesuffix(".py")
    if not all(part.isidentifier() for part in [*module_name.split("."), name]):
        raise InputError(f"--method takes an id or module:Class, not {text!r}.")
    try:
        module = import_module(module_name)
        if not hasattr(module, name):
            raise InputError(f"{module_name} has no {name!r}.")
        given, reference = getattr(module, name), f"{module_name}:{name}"
        if isinstance(given, BaseEstimator):
            return Method.referred_to(given, reference)
        method = Method.of(given)
    except ImportError as error:
        if f"{module_name}.".startswith(f"{error.name}."):
            raise InputError(f"No module is named {module_name!r}, here or installed.") from None
        raise missing_import(module_name, error) from error
    return method if method.built_in else replace(method, reference=reference)


def missing_import(importer: str, error: ImportError) -> InputError:
    return InputError(f"An import in {importer} failed: {error}. Install it beside dalab.")
