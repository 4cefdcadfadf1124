"""Sentences as TF-IDF vectors, which need no download."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from dalab.data.matrices import Matrix
from dalab.runtime.parallel import checkpoint

MAX_TERMS = 50_000  # of each kind
FITTED, BLOCK = 20_000, 5000  # sentences


@dataclass(frozen=True, eq=False)
class Tfidf:
    """Words and pairs of them, and beside those the runs of 2 to 5 characters within words. The
    runs match other forms of a word, and serve scripts without spaces."""

    vectorizers: Sequence[Any]

    @classmethod
    def of(cls, texts: Sequence[str]) -> Tfidf:
        from sklearn.feature_extraction.text import TfidfVectorizer

        texts, fitted = texts[:: 1 + len(texts) // FITTED], []
        options = {"sublinear_tf": True, "max_features": MAX_TERMS, "dtype": np.float32}
        for kind in {"ngram_range": (1, 2)}, {"analyzer": "char_wb", "ngram_range": (2, 5)}:
            for least in 2, 1:
                try:
                    fitted.append(TfidfVectorizer(min_df=least, **kind, **options).fit(texts))
                    break
                except ValueError:  # no term occurs that often
                    continue
        return cls(fitted)

    def __call__(self, texts: Sequence[str], progress: Callable[[int, int], object]) -> Matrix:
        from sklearn.preprocessing import normalize

        blocks = []
        for start in range(0, len(texts), BLOCK):
            checkpoint()
            progress(start, len(texts))
            parts = [each.transform(texts[start : start + BLOCK]) for each in self.vectorizers]
            blocks.append(sparse.csr_array(normalize(sparse.hstack(parts, "csr"))))
        return sparse.vstack(blocks, "csr")
