"""The methods that a visitor may choose. A name from the browser is only ever looked up here."""

from functools import cache

from dalab import serve
from dalab.data.kinds import KINDS, LabelKind
from dalab.errors import InputError
from dalab.runs.estimators.method import Method
from dalab.runs.estimators.registry import METHODS


def offered(kind: LabelKind | None = None) -> dict[str, Method]:
    """All, or those that can predict that kind of label."""
    methods = [*serve.added, *map(Method.of, METHODS)]
    return {method.id: method for method in methods if not kind or method.suits(kind)}


def find(name: str) -> Method:
    methods = offered()
    if found := methods.get(name) or methods.get(name.strip().lower()):
        return found
    raise InputError(f"No method is named {name!r}. Choose one in the sidebar.")


@cache
def parameter_names() -> frozenset[str]:
    suited = (m.suited_to(kind) for kind in KINDS.values() for m in offered(kind).values())
    return frozenset(name for method in suited for name in method.parameters())
