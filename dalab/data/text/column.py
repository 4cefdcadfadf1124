"""A column of sentences in all domains, and the model that makes vectors of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xxhash

from dalab.data.matrices import Array, Matrix
from dalab.data.reading import TEXT_MODELS, WORDS
from dalab.data.tables.cells import Column
from dalab.data.tables.columns import Tables, columns_of, titles
from dalab.data.tables.domains import DomainRows
from dalab.data.tables.spelling import is_missing_marker
from dalab.data.text.network import SentenceModel, has_extra
from dalab.data.text.tfidf import Tfidf

MAX_CHARACTERS = 5000  # that are read of a cell

Progress = Callable[[int, int], object]
Vectorizer = Callable[[Sequence[str], Progress], Matrix]


def sentences_of(column: Column) -> tuple[list[str], Array]:
    """The distinct cells as they are read, with "" for a missing one, and each row's index."""
    cells, codes = column.distinct
    return ["" if is_missing_marker(cell) else cell[:MAX_CHARACTERS] for cell in cells], codes


def default_model(tables: Tables, keys: Sequence[str]) -> str:
    """The sentence model knows English, so other scripts than Latin are left to TF-IDF."""
    cells = [cell for key in keys for c in columns_of(tables, key) for cell in c.distinct[0]]
    text = "".join(cells)
    is_latin = len(text.encode("ascii", "ignore").replace(b" ", b"")) > len(text) / 2
    return TEXT_MODELS[0] if is_latin and has_extra() else WORDS


@dataclass(frozen=True, eq=False)
class TextColumn:
    title: str
    model: str
    # Distinct, and in the order of their hashes, which is random and owes nothing to the rows'.
    texts: list[str]
    codes: Mapping[str, Array]  # by domain: each row's index among them, or -1 if it is empty

    @classmethod
    def of(cls, tables: Tables, parts: Sequence[DomainRows], key: str, model: str) -> TextColumn:
        read = {i: sentences_of(t.columns[key]) for i, t in enumerate(tables) if key in t.columns}
        distinct = {cell for cells, _ in read.values() for cell in cells} - {""}
        texts = sorted(distinct, key=lambda text: xxhash.xxh3_128_digest(text.encode()))
        numbers = {text: i for i, text in enumerate(texts)} | {"": -1}
        by_table = {i: np.array([numbers[c] for c in cells])[at] for i, (cells, at) in read.items()}
        codes = {
            p.name: by_table[p.table][p.rows] if p.table in read else np.full(len(p.rows), -1)
            for p in parts
        }
        return cls(titles(tables)[key], model, texts, codes)

    @cached_property
    def vectorizer(self) -> Vectorizer:
        return Tfidf.of(self.texts) if self.model == WORDS else SentenceModel(self.model)
