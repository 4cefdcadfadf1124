"""ICDAV's two graphs over the projected rows, kept from round to round while they still hold."""

from collections.abc import Callable

import numpy as np
import xxhash
from scipy import sparse

from dalab.core.arrays import Array
from dalab.core.graphs import HESSIAN_NEIGHBORS, hessian_energy, laplacian
from dalab.core.kernel import RowPenalty
from dalab.core.neighbors import SteadyNeighbors, neighborhoods
from dalab.runtime.cache import Memo


class Manifold:
    def __init__(
        self, n_source: int, n_neighbors: int, rho: float, omega: float, memo: Memo
    ) -> None:
        self._n_source, self._memo = n_source, memo
        self._n_neighbors, self._rho, self._omega = n_neighbors, rho, omega
        self._searched = max(n_neighbors, HESSIAN_NEIGHBORS)
        self._neighbors = SteadyNeighbors(self._searched)
        self._graphs: dict[str, sparse.csr_array] = {}
        self._penalty: RowPenalty | None = None

    def penalty(self, Z: Array) -> RowPenalty:
        """E + rho L + omega B, for the rows Z."""
        if (self._rho or self._omega) and self._neighbors.moved(Z):
            near = self._shared("neighbours", Z, lambda: neighborhoods(Z, self._searched))
            graphs = {}
            if self._rho:
                graphs["Laplacian"] = self._rho * laplacian(Z, near[:, : self._n_neighbors + 1])
            if self._omega:
                hessian = self._shared("Hessian", Z, lambda: hessian_energy(Z, near))
                graphs["Hessian"] = self._omega * hessian
            self._graphs = graphs
            self._penalty = RowPenalty(self._n_source, len(Z), *graphs.values())
        return self._penalty or RowPenalty(self._n_source, len(Z))

    def values(self, scores: Array) -> dict[str, float]:
        """What each graph charges for these class scores."""
        return {name: float(np.vdot(scores, G @ scores)) for name, G in self._graphs.items()}

    def _shared[T](self, name: str, Z: Array, compute: Callable[[], T]) -> T:
        """The classifier's own sliders leave the first round's Z as it is, so fits share that."""
        if self._graphs:
            return compute()
        key = name, xxhash.xxh3_128_digest(Z.data), self._searched
        return self._memo(key, compute)
