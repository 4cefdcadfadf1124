"""A table's rows as domains of features, with their ids and no gaps."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dalab.data.dataset import Domain
from dalab.data.matrices import Array, fill_missing, missing_mask, observed_sums
from dalab.data.tables.encoder import Encoder
from dalab.data.tables.table import Table


def encoded(table: Table, encoder: Encoder, ids: Sequence[str]) -> Domain:
    """`ids` are the columns that could hold them, best first."""
    X, n_missing = encoder(table)
    rows = np.arange(len(table))
    id_ = next((table.columns[key] for key in ids if key in table.columns), None)
    title, values = (id_.title, id_.as_ids()) if id_ else ("row", rows + 1)
    pictures = np.array(table.pictures, object) if table.pictures else None
    return Domain(table.name, X, None, title, values, table, rows, None, n_missing, pictures)


def imputed(domains: list[Domain]) -> list[Domain]:
    """Fill each gap with the column's mean in its domain or, failing that, in all of them."""
    if not any(domain.n_missing.any() for domain in domains):
        return domains
    sums, counts = np.array([observed_sums(domain.X) for domain in domains]).swapaxes(0, 1)
    means = np.where(counts > 0, sums / counts.clip(1), sums.sum(0) / counts.sum(0).clip(1))
    return [filled(domain, mean) for domain, mean in zip(domains, means, strict=True)]


def filled(domain: Domain, means: Array) -> Domain:
    if not domain.n_missing.any():
        return domain
    return replace(domain, X=fill_missing(domain.X, means), missing=missing_mask(domain.X))
