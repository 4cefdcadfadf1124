"""SKADA's DeepEmbeddedValidation and MaNoScorer take anything but a pipeline for a neural network.
This answers them in those terms."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from dalab.core.arrays import Array


@dataclass(frozen=True)
class _Tensor:
    values: Array

    def cpu(self) -> Self:
        return self

    def detach(self) -> Self:
        return self

    def numpy(self) -> Array:
        return self.values


class AsNetworkMixin:
    module_ = SimpleNamespace(layer_name="adapted")

    def predict_features(self: Any, X: Any) -> Array:
        """`transform`, for SKADA."""
        return np.asarray(self.transform(X))

    def infer(self: Any, X: Any) -> _Tensor:
        """Centred logarithms of `predict_proba`, for SKADA."""
        logits = np.log(self.predict_proba(X) + 1e-7)
        return _Tensor(logits - logits.mean(1, keepdims=True))
