"""dalab's own methods, by id."""

from dalab.autoda.estimator import AutoDA
from dalab.errors import InputError
from dalab.methods import _ALL
from dalab.methods.base.adapter import Adapter
from dalab.methods.base.docstrings import numpydoc
from dalab.regression.adapted import SourceOnlyRegressor
from dalab.regression.auto import AutoDARegressor
from dalab.shift.source_only import SourceOnly

_HEADLINE = 2  # AutoDA stands after so many in the menus
_OWN = *_ALL[:_HEADLINE], AutoDA, *_ALL[_HEADLINE:], SourceOnly
METHODS: dict[str, type[Adapter]] = {method.id: method for method in _OWN}
# Where the labels are numbers, these take the place of the methods of their ids.
REGRESSORS: dict[str, type[Adapter]] = {m.id: m for m in (AutoDARegressor, SourceOnlyRegressor)}
for _method in _OWN:
    _method.__doc__ = numpydoc(_method)


def find_method(name: str) -> type[Adapter]:
    try:
        return METHODS[name.strip().lower()]
    except KeyError:
        raise InputError(
            f"No method is named {name!r}. Choose from {', '.join(METHODS)}."
        ) from None
