"""Laplacian Score (He, Cai and Niyogi, 2005)."""

import numpy as np
from numpy.typing import ArrayLike

from ...progress import Reporter
from .rival import Rival
from .spectral import affinities


class LaplacianScore(Rival):
    """Prefers features on which neighbouring rows agree. Each is judged alone.

    `scores_` is one minus the Laplacian Score, so that higher is better and noise is near 0.
    """

    def __init__(
        self,
        n_features_to_select: int = 10,
        *,
        categorical_features: ArrayLike | None = None,
        n_neighbors: int = 10,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.categorical_features = categorical_features
        self.n_neighbors = n_neighbors

    def _score_columns(self, X: np.ndarray, report: Reporter) -> np.ndarray:
        S = affinities(X, self.n_neighbors, report)
        degrees = S.sum(axis=1)
        G = X - degrees @ X / degrees.sum()
        return np.einsum("ij,ij->j", G, S @ G) / np.einsum("i,ij,ij->j", degrees, G, G)
