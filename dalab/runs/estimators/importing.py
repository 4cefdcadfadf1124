"""Methods that a command names as module:name.

Importing runs the module's code, so the text must come from whoever started dalab: never from a
URL, an upload or a settings file.
"""

import sys
import traceback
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
    except InputError:
        raise
    except ModuleNotFoundError as error:
        if f"{module_name}.".startswith(f"{error.name}."):
            raise InputError(f"No module is named {module_name!r}, here or installed.") from None
        raise missing_import(module_name, error) from error
    except Exception as error:
        raise InputError(own_fault(error) or f"{text}: {_named(error)}") from error
    return method if method.built_in else replace(method, reference=reference)


def missing_import(importer: str, error: ImportError) -> InputError:
    words = f"An import in {importer} failed: {error}. Install it beside dalab."
    return InputError(_located(error, words) or words)


def own_fault(error: Exception) -> str | None:
    """The error with its file and line, if it arose in the user's own code."""
    return _located(error, _named(error))


def _named(error: Exception) -> str:
    """With Python's own "Did you mean", where it has one."""
    lines = traceback.format_exception_only(error)
    return (lines[-1] if isinstance(error, SyntaxError) else "".join(lines)).strip()


def _located(error: Exception, words: str) -> str | None:
    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno, frame.line) for frame in frames]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno, error.text))
    for file, number, code in reversed(places):
        if _is_own(Path(file)):
            return f"{file}, line {number}: {words}\n    {(code or '').strip()}".rstrip()
    return None


def _is_own(file: Path) -> bool:
    """Neither dalab's, Python's nor an installed package's."""
    others = Path(__file__).parents[2], Path(traceback.__file__).parent
    installed = {"site-packages", "dist-packages"} & {*file.parts}
    return file.is_file() and not installed and not any(map(file.is_relative_to, others))
