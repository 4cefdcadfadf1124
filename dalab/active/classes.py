"""Answers as a user gives them, checked and spelled as the data's classes are."""

import math
import operator
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from dalab.data import Dataset
from dalab.data.kinds import NUMBERS
from dalab.data.tables.spelling import NUMBER, WHOLE, as_number, key_of, tidy
from dalab.errors import InputError

MAX_ANSWERS = 2000
FAR = 10  # ranges of the labels; a written number beyond that is a slip, or in other units
MAX_NEW_CLASSES, MAX_NAME = 100, 200


def checked_answers(answers: Mapping[Any, Any], data: Dataset, rows: int) -> dict[int, Any]:
    """By position among that many target rows. A blank is no answer."""
    spelling, found = Spelling(data), {}
    for position, given in answers.items():
        if not isinstance(position, int | np.integer) or not 0 <= position < rows:
            raise InputError(
                f"An answer is for {position!r}, but the target's rows have the positions "
                f"0 to {rows - 1:,}."
            )
        if (label := spelling(given)) is not None:
            found[operator.index(position)] = label
    check_count(len(found))
    if len(spelling.new) > MAX_NEW_CLASSES:
        raise InputError(f"The answers name over {MAX_NEW_CLASSES} new classes.")
    return found


def check_count(answers: int) -> None:
    if answers > MAX_ANSWERS:
        raise InputError(
            f"There are {answers:,} answers. The limit is {MAX_ANSWERS:,}: "
            "make so many labelled rows a source."
        )


class Spelling:
    """The class that a written answer stands for: by its label or its name, in any case."""

    def __init__(self, data: Dataset, new: Iterable[Any] = ()) -> None:
        """`new` are classes that only answers have named so far."""
        labels = data.labelled_classes
        self.labels = {label: label for label in labels}
        self.exact = {str(label): label for label in labels}
        self.exact |= {data.class_name(label): label for label in labels}
        for table in filter(None, (domain.table for domain in data.domains.values())):
            column = table.columns.get(data.label_column)
            # In SPSS and Stata files, a code stands for the class that it labels.
            names = column.value_labels or {} if column else {}
            self.exact = {
                c: self.exact[n] for c, n in names.items() if n in self.exact
            } | self.exact
        self.loose: dict[str, list[Any]] = {}
        for name, label in self.exact.items():
            self.loose.setdefault(key_of(name), []).append(label)
        self.amounts = data.label_kind is NUMBERS
        self.span = data.label_range if self.amounts else (0, 0)
        self.numeric = not any(isinstance(label, str) for label in labels)
        self.new = {key_of(str(label)): label for label in new}

    def __call__(self, given: Any) -> Any:
        if not pd.api.types.is_scalar(given):
            raise InputError(f"An answer is one label, not a {type(given).__name__}.")
        if pd.isna(given) or not (text := tidy(str(given))):
            return None
        if self.amounts:
            return _finite(given) if isinstance(given, Real) else _amount(text, *self.span)
        if not isinstance(given, str) and given in self.labels:  # its name may be another number
            return self.labels[given]
        if text in self.exact:
            return self.exact[text]
        if alike := list(dict.fromkeys(self.loose.get(key_of(text), []))):
            if alike[1:]:
                raise InputError(f"The answer {text!r} could be {alike[0]!r} or {alike[1]!r}.")
            return alike[0]
        if len(text) > MAX_NAME:
            raise InputError(f"A class's name has at most {MAX_NAME} characters.")
        label: Any = text
        if self.numeric and NUMBER.fullmatch(text):
            label = (int if WHOLE.fullmatch(text) else float)(as_number(text))
        return self.new.setdefault(key_of(text), label)


def _finite(number: Real) -> float:
    if not math.isfinite(number):
        raise InputError(f"The answer {number} is not finite.")
    return float(number)


def _amount(text: str, low: float, high: float) -> float:
    """In the units of labels from `low` to `high`, which also tell whether the comma in 1,200 is a
    decimal one."""
    bare, readings = text.replace("−", "-").removesuffix("%").replace(" ", ""), list[float]()
    spellings = [bare.replace(",", ".")]
    for mark, grouping in ".,", ",.":
        if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}([{grouping}]\d{{3}})+([{mark}]\d+)?", bare):
            spellings.append(bare.replace(grouping, "").replace(mark, "."))
    for spelling in spellings:
        with suppress(ValueError):
            readings += filter(math.isfinite, [float(spelling)])
    if not readings:
        raise InputError(f"The label is a number, and the answer {text[:60]!r} is not.")
    gaps = [max(0, low - each, each - high) for each in readings]
    gap, number = min(gaps), readings[np.argmin(gaps)]
    if gap > FAR * (high - low):
        raise InputError(
            f"The answer {text[:60]!r} lies far outside the labels, which go from {low:g} to "
            f"{high:g}. Check it, and its units."
        )
    if "," in bare and sum(low <= each <= high for each in {*readings}) > 1:
        raise InputError(f"The answer {text!r} could be thousands or a fraction. Use no comma.")
    return number
