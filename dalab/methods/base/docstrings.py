"""An estimator's numpydoc sections, written from its declarations."""

import inspect
from textwrap import fill

from dalab.methods.base.adapter import Adapter

ATTRIBUTES = """\
classes_ : ndarray of shape (n_classes,)
    The sources' classes.
transduction_ : ndarray of shape (n_samples,)
    A label for every row of the fit.
history_ : list of Round
    Each round's pseudo-labels and terms.
n_iter_ : int
    The number of rounds.
stop_reason_ : {"converged", "max_iter", "callback"}
    Why they ended.
chosen_ : dict
    The numbers that the parameters left at "auto" came to."""

EXAMPLE = """\
>>> import dalab
>>> X, y, sample_domain = dalab.load("digits").pack(["clean"], ["slanted"])
>>> model = dalab.{name}().fit(X, y, sample_domain=sample_domain)
>>> model.predict(X[sample_domain < 0]).shape
(449,)"""


def numpydoc(kind: type[Adapter]) -> str:
    parameters = []
    for name, param in kind.parameters().items():
        types = [] if param.scale == "choice" else ["int" if param.scale == "count" else "float"]
        if param.words:
            types.append("{" + ", ".join(f'"{word}"' for word in param.words) + "}")
        usual = (
            f' With "auto", it follows the data and is usually {kind.usual[name]:g}.'
            if name in kind.usual
            else ""
        )
        symbol = f"{param.symbol}. " if param.symbol else ""
        parameters.append(f"{name} : {' or '.join(types)}, default={getattr(kind, name)!r}")
        parameters.append(_indented(f"{symbol}{param.help}{usual}"))
    references = [
        fill(f".. [{number}] {text}", 88, subsequent_indent="   ")
        for number, text in enumerate(kind.references, 1)
    ]
    sections = {
        "Parameters": "\n".join(parameters),
        "Attributes": ATTRIBUTES,
        "References": "\n".join(references),
        "Examples": EXAMPLE.format(name=kind.__name__),
    }
    written = [f"{title}\n{'-' * len(title)}\n{body}" for title, body in sections.items()]
    return "\n\n".join([inspect.cleandoc(kind.__doc__ or ""), *written]) + "\n"


def _indented(text: str) -> str:
    return fill(text, 88, initial_indent="    ", subsequent_indent="    ")
