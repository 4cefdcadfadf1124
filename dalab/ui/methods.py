"""The methods that a visitor may choose. A name from the browser is only ever looked up here."""

from dalab import serve
from dalab.errors import InputError
from dalab.runs.estimators.method import Method
from dalab.runs.estimators.registry import METHODS


def offered() -> dict[str, Method]:
    return {method.id: method for method in [*serve.added, *map(Method.of, METHODS)]}


def find(name: str) -> Method:
    methods = offered()
    if found := methods.get(name) or methods.get(name.strip().lower()):
        return found
    raise InputError(f"No method is named {name!r}. Choose one in the sidebar.")


def parameter_names() -> set[str]:
    return {name for method in offered().values() for name in method.parameters()}
