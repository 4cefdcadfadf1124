"""Checking the labels and the domain ids that a fit is given."""

from numbers import Real

import numpy as np
from sklearn.utils.validation import column_or_1d

from dalab.core.arrays import Array
from dalab.errors import InputError


def as_labels(y: object, n: int) -> Array:
    """One entry a row. A list keeps its values as they are, be they of several types."""
    if y is None:
        raise InputError("A fit requires y to be passed, but the target y is None.")
    labels = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if labels.shape not in ((n,), (n, 1)):
        raise InputError(f"y needs one entry for each of the {n} rows.")
    return column_or_1d(labels, warn=True)


def infer_domains(y: Array) -> Array:
    """Without `sample_domain`, the rows labelled -1 are the target."""
    return np.where(y.astype(object) == -1, -1, 1)


def check_domains(sample_domain: object, n: int) -> Array:
    domain = np.asarray(sample_domain)
    if domain.shape != (n,) or domain.dtype.kind not in "iuf" or (domain % 1 != 0).any():
        raise InputError(f"sample_domain needs one whole number for each of the {n} rows.")
    if not domain.all():
        raise InputError(
            "sample_domain is positive on source rows and negative on target rows, not 0."
        )
    return domain.astype(np.int64)


def encode_labels(y: Array, is_source: Array) -> tuple[Array, Array]:
    """The classes, and each row's class number. Nothing is read from a target row."""
    known = y[is_source]
    if known.dtype == object:
        missing = any(not isinstance(v, str | Real | np.bool_) or v != v for v in known)
        known = np.array(known.tolist())
    else:
        missing = known.dtype.kind == "f" and not np.isfinite(known).all()
    if missing:
        raise InputError("Some source rows have no label. Leave them out.")
    classes, numbers = np.unique(known, return_inverse=True)
    if len(classes) < 2:
        raise InputError("The sources hold a single class, and one class leaves nothing to learn.")
    if known.dtype.kind == "f" and (classes % 1 != 0).any() and len(classes) > len(known) / 2:
        raise InputError("The labels look like continuous measurements, not classes.")
    codes = np.full(len(is_source), -1)
    codes[is_source] = numbers
    return classes, codes
