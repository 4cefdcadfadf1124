"""Which words tell the sources' sentences from a target's."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from dalab.core.arrays import evenly_spaced
from dalab.data import Dataset, Domain
from dalab.data.tables.sentences import IDEOGRAPHS
from dalab.data.text.column import sentences_of

COMPARED_ROWS = 5000  # of each side
ANY_WORD = 0.01  # the chance that a word is named where nothing differs
MIN_ROWS = 5  # that have a word, for it to be tested
# A word, or else each pair of Chinese or Japanese characters. \w alone lacks Indic vowel signs.
LETTER = rf"(?:[^\W\d_{IDEOGRAPHS}]|[\u0900-\u0963\u0981-\u0e4e])"
WORD = re.compile(rf"({LETTER}+(?:['’]{LETTER}+)?)|(?=([{IDEOGRAPHS}]{{2}}))")
COLUMNS = {"word": str, "column": str, "sources": float, "target": float, "z": float}


def _counts(texts: Sequence[str]) -> Counter[str]:
    """The number of texts that have each word."""
    return Counter(w for text in texts for w in {*map("".join, WORD.findall(text.lower()))})


def compare_words(source: Sequence[str], target: Sequence[str]) -> pd.DataFrame:
    """The words whose share of the rows differs beyond chance, by a two-proportion z-test."""
    sides, sizes = [_counts(source), _counts(target)], np.array([len(source), len(target)]).clip(1)
    words = sorted(word for word, count in (sides[0] + sides[1]).items() if count >= MIN_ROWS)
    counts = np.array([[side[word] for side in sides] for word in words]).reshape(-1, 2)
    shares, pooled = counts / sizes, counts.sum(1) / sizes.sum()
    z = (shares[:, 1] - shares[:, 0]) / np.sqrt(pooled * (1 - pooled) * np.sum(1 / sizes) + 1e-12)
    table = pd.DataFrame({"word": words, "sources": shares[:, 0], "target": shares[:, 1], "z": z})
    return table[np.abs(z) > -special.ndtri(ANY_WORD / 2 / max(1, len(words)))]


def _sample(domains: Sequence[Domain], key: str) -> list[str]:
    texts: list[str] = []
    for domain in domains:
        if domain.table and key in domain.table.columns:
            cells, codes = sentences_of(domain.table.columns[key])
            texts += filter(None, (cells[code] for code in codes[domain.table_rows]))
    texts.sort()
    return [texts[i] for i in evenly_spaced(len(texts), COMPARED_ROWS)]


def moved_words(data: Dataset, sources: Sequence[str], target: str) -> pd.DataFrame:
    """Those of each column that the task uses as text, the clearest first."""
    tables = [pd.DataFrame(columns=[*COLUMNS]).astype(COLUMNS)]
    encoder, titles = data.encoder, data.encoder.titles if data.encoder else {}
    for key in encoder.texts if encoder else ():
        sides = (_sample([data[name] for name in names], key) for names in (sources, [target]))
        tables.append(compare_words(*sides).assign(column=titles[key]))
    table = pd.concat(tables).set_index("word")
    return table.sort_values("z", key=np.abs, ascending=False, kind="stable")
