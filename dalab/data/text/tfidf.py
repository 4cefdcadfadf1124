"""Sentences as TF-IDF vectors, which need no download."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from dalab.data.matrices import Array, Matrix
from dalab.runtime.parallel import checkpoint

MAX_TERMS = 50_000  # of each kind
FITTED, BLOCK = 20_000, 10_000  # sentences
# Words and pairs of them; and the runs of 2 to 5 characters within words, which match other forms
# of a word and serve scripts without spaces.
KINDS: tuple[dict[str, Any], ...] = (
    {"ngram_range": (1, 2), "token_pattern": r"\w\w+|^\S"},  # every text has a token
    {"ngram_range": (2, 5), "analyzer": "char_wb"},
)


def _counts(texts: Sequence[str], kind: dict[str, Any], terms: Array | None) -> tuple[Matrix, Any]:
    """How often each text has each of the `terms`, or of its own; and the vectorizer."""
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(vocabulary=terms, dtype=np.float32, **kind)
    if "analyzer" not in kind:
        return counter.fit_transform(texts), counter
    # Each distinct word is cut into runs only once, which is several times faster.
    words = CountVectorizer(analyzer=str.split, dtype=np.float32)
    return words.fit_transform(texts) @ counter.fit_transform(
        words.get_feature_names_out()
    ), counter


@dataclass(frozen=True, eq=False)
class Tfidf:
    """Each kind of term makes half of a vector of length 1."""

    terms: Sequence[Array]  # by kind, as are the transformers
    transformers: Sequence[Any]

    @classmethod
    def of(cls, texts: Sequence[str]) -> Tfidf:
        from sklearn.feature_extraction.text import TfidfTransformer

        terms, transformers = [], []
        for kind in KINDS:
            counts, counter = _counts(texts[:FITTED], kind, None)
            rows = np.bincount(counts.indices)
            kept = np.argsort(-rows, kind="stable")[: min(MAX_TERMS, np.sum(rows > 1) or 1)]
            terms.append(counter.get_feature_names_out()[kept])
            transformers.append(TfidfTransformer(sublinear_tf=True).fit(counts[:, kept]))
        return cls(terms, transformers)

    def __call__(self, texts: Sequence[str], progress: Callable[[int, int], object]) -> Matrix:
        from sklearn.preprocessing import normalize

        blocks = []
        for start in range(0, len(texts), BLOCK):
            checkpoint()
            progress(start, len(texts))
            parts = [
                transformer.transform(_counts(texts[start : start + BLOCK], kind, terms)[0])
                for kind, terms, transformer in zip(
                    KINDS, self.terms, self.transformers, strict=True
                )
            ]
            blocks.append(sparse.csr_array(normalize(sparse.hstack(parts, "csr"))))
        return sparse.vstack(blocks, "csr")
