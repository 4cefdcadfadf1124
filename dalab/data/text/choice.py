"""Which columns of sentences a task uses, and their features. Only the sources' labels are read."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from dalab.data.domain import Domain
from dalab.data.kinds import LabelKind
from dalab.data.matrices import Array, Matrix, side_by_side, stacked
from dalab.data.reading import WORDS
from dalab.data.tables.columns import Tables
from dalab.data.tables.domains import DomainRows
from dalab.data.tables.encoder import Encoder
from dalab.data.text.column import MAX_CHARACTERS, Progress, TextColumn
from dalab.data.text.features import (
    AXIS_ROWS,
    TextFeatures,
    cross_fitted,
    leading_axes,
    outcomes,
)
from dalab.errors import count_of, listed
from dalab.runtime.parallel import own_threads

JUDGED_ROWS, FITTED_ROWS, FEWEST_ROWS = 3000, 30_000, 10
CLEAR_GAIN = 2  # standard errors
AXES_ALONE, AXES_BESIDE = 16, 4  # see docs/results.md


@dataclass(frozen=True, eq=False)
class _Sources:
    """The sources' labelled rows, in an order that follows from their content."""

    codes: Array
    X: Matrix
    Y: Array

    @classmethod
    def of(
        cls, column: TextColumn, sources: Collection[Domain], kind: LabelKind, most: int
    ) -> _Sources:
        codes = np.concatenate([column.codes[d.name][d.labelled] for d in sources])
        X = stacked([d.X[np.flatnonzero(d.labelled)] for d in sources])
        Y = outcomes(np.concatenate([d.y[d.labelled] for d in sources if d.y is not None]), kind)
        mix = np.random.default_rng(0).random
        rows = np.lexsort((X @ mix(X.shape[1]), Y @ mix(Y.shape[1]), codes))
        rows = rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]
        return cls(codes[rows], X[rows], Y[rows])


def _helps(
    column: TextColumn, sources: Collection[Domain], kind: LabelKind, progress: Progress
) -> bool:
    """Whether the text's scores clearly lower the held-out squared error of a forest on the other
    columns, when a linear model blends the two."""
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.linear_model import RidgeCV

    rows = _Sources.of(column, sources, kind, JUDGED_ROWS)
    filled, Y = rows.codes >= 0, rows.Y
    if filled.sum() < FEWEST_ROWS:
        return False
    used, codes = np.unique(rows.codes[filled], return_inverse=True)
    scores, others = np.zeros((2, *Y.shape))
    vectors = column.vectorizer([column.texts[i] for i in used], progress)
    scores[filled] = cross_fitted(vectors, codes, Y[filled])[0]
    if np.sum(scores * Y) <= 0:  # cross-validation turns noise against the label
        return False
    if rows.X.shape[1]:
        forest = ExtraTreesRegressor(
            50, min_samples_leaf=3, max_features="sqrt", bootstrap=True, oob_score=True,
            random_state=0,
        )  # fmt: skip
        X = rows.X if sparse.issparse(rows.X) else rows.X - rows.X[0]  # for single precision
        others = forest.fit(X, Y.squeeze()).oob_prediction_.reshape(Y.shape)

    def errors(X: Array) -> Array:
        return RidgeCV([0.1], store_cv_results=True).fit(X, Y).cv_results_.reshape(Y.shape).sum(1)

    gains = errors(others) - errors(np.hstack([others, scores]))
    return bool(gains.mean() > CLEAR_GAIN * gains.std() / np.sqrt(len(gains)) + 1e-4 * Y.var())


def _fitted(
    column: TextColumn,
    sources: Collection[Domain],
    kind: LabelKind,
    targets: Collection[str],
    axes: int,
    progress: Progress,
) -> TextFeatures:
    vectors, rows = (
        column.vectorizer(column.texts, progress),
        _Sources.of(column, sources, kind, FITTED_ROWS),
    )
    codes = rows.codes[rows.codes >= 0]
    scores, weights = cross_fitted(vectors, codes, rows.Y[rows.codes >= 0])
    in_task = np.unique(np.concatenate([codes, *(column.codes[name] for name in targets)]))
    in_task = in_task[in_task >= 0]
    # On a direction in which only the target varies, a model would have to extrapolate.
    own = np.unique(codes)
    topics = leading_axes(vectors[own[:: math.ceil(len(own) / AXIS_ROWS)]], axes)
    weights = np.hstack([weights, topics])
    values = vectors @ weights
    values[codes, : scores.shape[1]] = scores
    known = {text: i for i, text in enumerate(column.texts)}
    return TextFeatures(
        column.vectorizer, weights, known, np.vstack([values, values[in_task].mean(0)])
    )


@dataclass(frozen=True, eq=False)
class Texts:
    """A data set's columns of sentences, by key."""

    columns: Mapping[str, TextColumn]

    @classmethod
    def of(
        cls, tables: Tables, parts: Sequence[DomainRows], keys: Sequence[str], model: str
    ) -> Texts:
        return cls({key: TextColumn.of(tables, parts, key, model) for key in keys})

    def _empty(self, sources: Collection[str], targets: Collection[str]) -> dict[str, str]:
        """Those that one side of the task lacks, each with the reason."""
        found = {}
        for key, column in self.columns.items():
            blank = {name for name, codes in column.codes.items() if codes.max() < 0}
            if names := sorted(sources if blank.issuperset(sources) else blank & {*targets}):
                found[key] = f"empty in {listed(names)}"
        return found

    def added(
        self,
        encoder: Encoder,
        domains: Mapping[str, Domain],
        task: tuple[Collection[str], Collection[str]],
        kind: LabelKind,
        progress: Progress,
    ) -> tuple[Encoder, dict[str, Domain]]:
        """The encoder and the domains, with the text that the task uses after their features."""
        sources = [domains[name] for name in sorted(task[0]) if domains[name].labelled.any()]
        left_out = self._empty(*task)
        usable = {key: c for key, c in self.columns.items() if key not in left_out and sources}
        with own_threads():
            chosen = usable
            if encoder.titles or len(usable) > 1:
                chosen = {
                    key: column
                    for key, column in usable.items()
                    if key in encoder.roles.kept or _helps(column, sources, kind, progress)
                }
                chosen = chosen if chosen or encoder.titles else usable  # nothing else is left
            axes = AXES_BESIDE if encoder.titles else AXES_ALONE
            fitted = {
                k: _fitted(c, sources, kind, task[1], axes, progress) for k, c in chosen.items()
            }
        for key in usable.keys() - chosen.keys():
            left_out[key] = f"text that does not help on the sources, through {_named(usable[key])}"
        titles = {key: column.title for key, column in chosen.items()}
        extended = {
            name: _extended(domain, [f.values[chosen[k].codes[name]] for k, f in fitted.items()])
            for name, domain in domains.items()
        }
        return encoder.without(left_out).with_texts(titles, fitted), extended

    def notes(self, encoder: Encoder) -> list[str]:
        notes = []
        for key, column in self.columns.items():
            if key not in encoder.texts:
                reason = encoder.roles.left_out[key]
                notes.append(f"Not used as a feature ({reason}): {column.title}.")
                continue
            notes.append(f"Column {column.title!r} is used as text, through {_named(column)}.")
            if empty := sum(int(np.sum(codes < 0)) for codes in column.codes.values()):
                notes[-1] += f" It is empty in {count_of(empty, 'row')}."
            if any(len(text) == MAX_CHARACTERS for text in column.texts):
                notes[-1] += " Only the start of a very long cell is read."
        return notes


def _named(column: TextColumn) -> str:
    return "TF-IDF" if column.model == WORDS else column.model


def _extended(domain: Domain, blocks: list[Array]) -> Domain:
    X = side_by_side([domain.X, *blocks])
    if domain.missing is None:
        return replace(domain, X=X)
    none_missing = [sparse.csr_array(block.shape, dtype=bool) for block in blocks]
    return replace(domain, X=X, missing=side_by_side([domain.missing, *none_missing]))
