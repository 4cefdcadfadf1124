"""Tables as domains of encoded features, with their ids, and with missing numbers imputed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from dalab.data.domain import Domain
from dalab.data.matrices import Array, fill_missing, missing_mask, observed_sums, side_by_side
from dalab.data.tables.domains import DomainRows
from dalab.data.tables.encoder import Encoder
from dalab.data.tables.table import Table


@dataclass(frozen=True, eq=False)
class Features:
    """Every domain, without its labels, in the columns of one encoder."""

    encoder: Encoder
    domains: list[Domain]

    @classmethod
    def of(cls, tables: Sequence[Table], parts: Sequence[DomainRows], encoder: Encoder) -> Features:
        domains = []
        for i, table in enumerate(tables):
            whole = encoded(table, encoder, encoder.roles.ids)
            for part in (part for part in parts if part.table == i):
                rows = whole if len(part.rows) == len(table) else whole.take(part.rows)
                domains.append(replace(rows, name=part.name))
        return cls(encoder, imputed(domains))


def encoded(table: Table, encoder: Encoder, ids: Sequence[str]) -> Domain:
    """The whole table as one domain. `ids` are the possible id columns, best first."""
    X, n_missing = encoder(table)
    rows = np.arange(len(table))
    id_ = next((table.columns[key] for key in ids if key in table.columns), None)
    title, values = (id_.title, id_.as_ids()) if id_ else ("row", rows + 1)
    pictures = np.array(table.pictures, object) if table.pictures else None
    return Domain(table.name, X, None, title, values, table, rows, None, n_missing, pictures)


def imputed(domains: list[Domain]) -> list[Domain]:
    """Fill each missing number with the column's mean in its domain or, if the column is empty
    there, in all domains."""
    if not any(domain.n_missing.any() for domain in domains):
        return domains
    sums, counts = np.array([observed_sums(domain.X) for domain in domains]).swapaxes(0, 1)
    means = np.where(counts > 0, sums / counts.clip(1), sums.sum(0) / counts.sum(0).clip(1))
    return [filled(domain, mean) for domain, mean in zip(domains, means, strict=True)]


def filled(domain: Domain, means: Array) -> Domain:
    if not domain.n_missing.any():
        return domain
    return replace(domain, X=fill_missing(domain.X, means), missing=missing_mask(domain.X))


def selected(blocks: Sequence[Features], encoder: Encoder) -> list[Domain]:
    """The domains with the columns of `encoder`, copied from the blocks that hold them."""
    if encoder.titles.keys() == blocks[0].encoder.titles.keys():
        return blocks[0].domains
    blocks = [b for b in blocks if b.encoder.titles.keys() & encoder.titles.keys()] or blocks[:1]
    positions, start = {}, 0
    for block in blocks:
        for key, span in block.encoder.spans.items():
            positions[key] = range(start + span.start, start + span.stop)
        start += len(block.encoder.feature_names)
    wanted = [j for key in encoder.titles for j in positions[key]]
    one_hot = np.zeros(len(wanted), np.float32)
    for key in encoder.categories:
        one_hot[encoder.spans[key]] = 1

    def joined(parts: Sequence[Domain]) -> Domain:
        X = side_by_side([part.X for part in parts])[:, wanted]
        masks = [
            sparse.csr_array(part.X.shape, dtype=bool) if part.missing is None else part.missing
            for part in parts
        ]
        mask = side_by_side(masks)[:, wanted].sorted_indices()
        # A missing category is 0 in all of its one-hot features.
        n_missing = mask.sum(1) + len(encoder.categories) - (X @ one_hot).astype(int)
        missing = mask if n_missing.any() else None
        return replace(parts[0], X=X, missing=missing, n_missing=n_missing)

    return [joined(parts) for parts in zip(*(block.domains for block in blocks), strict=True)]
