"""Rows of features as a DataFrame with the user's own columns, for an estimator from outside."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from dalab.core.arrays import Array
from dalab.data import Dataset
from dalab.data.tables.encoder import TRUTH
from dalab.data.tables.spelling import fold
from dalab.errors import InputError

ENCODERS = ColumnTransformer, OneHotEncoder, OrdinalEncoder, TargetEncoder


def encodes_categories(estimator: Any) -> bool:
    """Whether the estimator has a step that expects categories as text."""
    return any(isinstance(part, ENCODERS) for part in estimator.get_params().values())


def check_reads_numbers(estimator: Any) -> None:
    """Raises if the estimator has a step that expects sentences."""
    estimator = estimator.estimator if isinstance(estimator, FrozenEstimator) else estimator
    parts = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    if any(isinstance(part, CountVectorizer | HashingVectorizer) for part in parts):
        raise InputError(
            "This estimator reads sentences, but dalab hands over their features (text_model=). "
            "Give a classifier without its vectorizer."
        )


@dataclass(frozen=True)
class Columns:
    features: tuple[str, ...]  # with one such as "ward = A" for each category
    # Each column's title, its first feature, and any values: its categories, or its no and yes.
    given: tuple[tuple[str, int, tuple[Any, ...]], ...]
    texts: tuple[str, ...] = ()  # the titles of the columns of sentences

    @classmethod
    def of(cls, data: Dataset) -> Columns | None:
        """None where the features have no names of the user's."""
        if not (encoder := data.encoder) or not encoder.has_header:
            return None
        given: list[tuple[str, int, tuple[Any, ...]]] = []
        for key, title in encoder.titles.items():
            if key in encoder.texts:
                span = encoder.spans[key]
                given += [(data.feature_names[j], j, ()) for j in range(span.start, span.stop)]
                continue
            values = (
                _no_and_yes(data, key) if key in encoder.booleans else encoder.categories.get(key)
            )
            given.append((title, encoder.spans[key].start, tuple(values or ())))
        return cls(
            tuple(data.feature_names),
            tuple(given),
            tuple(map(encoder.titles.__getitem__, encoder.texts)),
        )

    def as_numbers(self, X: Array) -> pd.DataFrame:
        return pd.DataFrame(X, columns=self.features)

    def as_given(self, X: Array) -> pd.DataFrame:
        """With categories, and yes and no, as the table spells them. A missing one is NaN."""
        columns = {}
        for title, first, values in self.given:
            if not values:
                columns[title] = pd.Series(X[:, first])
                continue
            is_flag = self.features[first] == title
            hot = X[:, first, None] == [0, 1] if is_flag else X[:, first : first + len(values)] == 1
            columns[title] = pd.Series(np.array(values)[hot.argmax(1)]).where(hot.any(1))
        return pd.DataFrame(columns)

    def named(self, X: Array, names: Sequence[str], prefer_text: bool) -> pd.DataFrame:
        """The columns that a fitted model asks for, also under the names of `get_dummies`."""
        frames = [self.as_given(X), self.as_numbers(X)]
        known = {}
        for frame in reversed(frames) if prefer_text else frames:
            for title, column in frame.items():
                known[fold(title)] = known[fold(title.replace(" = ", "_"))] = column
        return pd.DataFrame({name: known[fold(name)] for name in names if fold(name) in known})


def _no_and_yes(data: Dataset, key: str) -> tuple[Any, Any]:
    """As the column spells them. pandas reads true and false as booleans."""
    tables = (domain.table for domain in data.domains.values() if domain.table)
    cells = [cell for table in tables for cell in table.columns[key].distinct[0]]
    spelled = {TRUTH.get(fold(cell)): cell for cell in reversed(cells)}
    no, yes = spelled.get(0, "no"), spelled.get(1, "yes")
    return (False, True) if fold(no) == "false" or fold(yes) == "true" else (no, yes)
