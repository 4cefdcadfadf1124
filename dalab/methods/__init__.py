"""The estimators, one a file. To add a method, write its file and list it here."""

from dalab.errors import InputError
from dalab.methods.base import Adapter
from dalab.methods.icdav import ICDAV
from dalab.methods.jda import JDA
from dalab.methods.mvda import MVDA
from dalab.methods.source_only import SourceOnly
from dalab.methods.tca import TCA
from dalab.methods.tdddc import TDDDC

METHODS: dict[str, type[Adapter]] = {
    method.id: method for method in (TDDDC, ICDAV, MVDA, JDA, TCA, SourceOnly)
}


def find_method(name: str) -> type[Adapter]:
    try:
        return METHODS[name.strip().lower()]
    except KeyError:
        raise InputError(
            f"No method is named {name!r}. Choose from {', '.join(METHODS)}."
        ) from None
