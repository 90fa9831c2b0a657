"""The adaptive-neighbor graph of Nie, Wang and Huang (2014)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from ..linalg.arrays import Matrix
from ..linalg.neighbors import nearest_neighbors
from ..linalg.simplex import project_rows
from ..progress import SILENT, Reporter

# A row may link to 2k rows beyond its k neighbors. With an alpha of its own, so many are enough.
_MAX_SPARE = 8


@dataclass(frozen=True)
class Neighborhood:
    """The entries of S that may be non-zero: row i may link to the rows `candidates[i]`.

    `distances` are the squared distances e_ij to them, and `alpha` the penalty on each row of S.
    """

    candidates: np.ndarray
    distances: np.ndarray
    alpha: np.ndarray

    def links(self, extra_cost: np.ndarray | float = 0.0) -> np.ndarray:
        """The rows on the simplex that minimize (e + extra_cost) . s + alpha ||s||^2."""
        return project_rows(-(self.distances + extra_cost) / (2 * self.alpha[:, None]))

    def in_units_of_alpha(self) -> "Neighborhood":
        unit = self.alpha.mean()
        return Neighborhood(self.candidates, self.distances / unit, self.alpha / unit)

    @cached_property
    def first_links(self) -> np.ndarray:
        return self.links()

    def separations(self, F: np.ndarray) -> np.ndarray:
        """||f_i - f_j||^2 for each row and its candidates."""
        products, squares = np.empty(self.candidates.shape), np.einsum("ij,ij->i", F, F)
        for rows in gen_batches(len(F), 64):
            products[rows] = (F.take(self.candidates[rows], axis=0) @ F[rows, :, None])[..., 0]
        return squares[:, None] + squares.take(self.candidates) - 2 * products

    def matrix(self, links: np.ndarray) -> sparse.csr_array:
        linked = np.flatnonzero(links > 0)
        starts = linked.searchsorted(links.shape[1] * np.arange(len(links) + 1)).astype(np.int32)
        entries = links.take(linked), self.candidates.take(linked), starts
        return sparse.csr_array(entries, (len(links),) * 2)


def find_neighborhood(
    X: Matrix, n_neighbors: int, report: Reporter = SILENT, *, per_row: bool = True
) -> Neighborhood:
    """Choose alpha so that each row (or, if not `per_row`, the average row) has `n_neighbors`."""
    n = X.shape[0]
    k = max(1, min(n_neighbors, n - 2))
    spare = min(2 * k, _MAX_SPARE) if per_row else 2 * k
    candidates, distances = nearest_neighbors(X, min(k + spare, n - 1), report)
    alpha = (k * distances[:, min(k, n - 2)] - distances[:, :k].sum(axis=1)) / 2
    # A row whose neighbors all coincide has alpha = 0.
    typical = alpha.mean() if alpha.mean() > 0 else 1.0
    alpha = np.maximum(alpha, 1e-3 * typical) if per_row else np.full(n, typical)
    return Neighborhood(candidates, distances, alpha)


def laplacian(S: sparse.csr_array) -> sparse.csr_array:
    """The Laplacian of (S + S') / 2."""
    symmetric = (S + S.T) / 2
    return sparse.csr_array(sparse.diags_array(symmetric.sum(axis=1)) - symmetric)


def degrees(S: sparse.csr_array) -> np.ndarray:
    """The diagonal of that Laplacian. With it, L's products need not wait for L to be built."""
    return (1 + np.bincount(S.indices, S.data, S.shape[0])) / 2
