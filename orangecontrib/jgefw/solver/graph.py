"""Neighbours, and the adaptive-neighbour graph of Nie, Wang and Huang (2014)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from .centred import Matrix
from .progress import SILENT, Reporter
from .simplex import project_rows

CANDIDATES_PER_NEIGHBOUR = 3
_DISTANCES_PER_BLOCK = 2_000_000


def nearest_neighbours(
    X: Matrix, k: int, report: Reporter = SILENT
) -> tuple[np.ndarray, np.ndarray]:
    """Indices of each row's k nearest other rows, nearest first, and their squared distances."""
    n = X.shape[0]
    if sparse.issparse(X):
        X = sparse.csr_array(X)
    half_norms = row_norms(X, squared=True) / 2
    indices, distances = np.empty((n, k), dtype=np.int32), np.empty((n, k))
    for rows in gen_batches(n, max(16, _DISTANCES_PER_BLOCK // n)):
        report(rows.start / n)
        block = safe_sparse_dot(X[rows], X.T, dense_output=True)
        np.subtract(half_norms, block, out=block)
        np.fill_diagonal(block[:, rows], np.inf)
        indices[rows] = _smallest(block, k)
        distances[rows] = np.take_along_axis(block, indices[rows], axis=1)
    return indices, np.maximum(2 * (distances + half_norms[:, None]), 0)


def _smallest(block: np.ndarray, k: int) -> np.ndarray:
    """Positions of each row's k smallest entries, in order."""
    n_rows, n = block.shape
    depth = int(np.sqrt(n / k))
    if depth < 4:
        pool = np.broadcast_to(np.arange(n), block.shape)
    else:
        # The k smallest lie in the k groups with the smallest minima, or among the leftovers,
        # and taking minima is several times faster than partitioning.
        width = n // depth
        minima = block[:, : depth * width].reshape(n_rows, depth, width).min(axis=1)
        groups = np.argpartition(minima, k - 1, axis=1)[:, :k]
        members = (groups[:, :, None] + width * np.arange(depth)).reshape(n_rows, -1)
        leftovers = np.tile(np.arange(depth * width, n), (n_rows, 1))
        pool = np.hstack([members, leftovers])
    order = np.argsort(np.take_along_axis(block, pool, axis=1), axis=1)[:, :k]
    return np.take_along_axis(pool, order, axis=1)


@dataclass(frozen=True)
class Neighbourhood:
    """The entries of S that may be non-zero: row i may link to the rows `candidates[i]`.

    `distances` are the squared distances e_ij to them, and `alpha` the penalty on each row of S.
    """

    candidates: np.ndarray
    distances: np.ndarray
    alpha: np.ndarray

    def links(self, extra_cost: np.ndarray | float = 0.0) -> np.ndarray:
        """The rows on the simplex that minimise (e + extra_cost) . s + alpha ||s||^2."""
        return project_rows(-(self.distances + extra_cost) / (2 * self.alpha[:, None]))

    def matrix(self, links: np.ndarray) -> sparse.csr_array:
        n = len(links)
        rows, places = np.nonzero(links)
        columns = self.candidates[rows, places]
        return sparse.csr_array((links[rows, places], (rows.astype(np.int32), columns)), (n, n))


def find_neighbourhood(
    X: Matrix, n_neighbors: int, report: Reporter = SILENT, *, per_row: bool = True
) -> Neighbourhood:
    """Choose alpha so that each row (or, if not `per_row`, the average row) has `n_neighbors`."""
    n = X.shape[0]
    k = max(1, min(n_neighbors, n - 2))
    candidates, distances = nearest_neighbours(X, min(CANDIDATES_PER_NEIGHBOUR * k, n - 1), report)
    alpha = (k * distances[:, min(k, n - 2)] - distances[:, :k].sum(axis=1)) / 2
    # A row whose neighbours all coincide has alpha = 0.
    typical = alpha.mean() if alpha.mean() > 0 else 1.0
    alpha = np.maximum(alpha, 1e-3 * typical) if per_row else np.full(n, typical)
    return Neighbourhood(candidates, distances, alpha)


def adaptive_graph(X: Matrix, n_neighbors: int, report: Reporter = SILENT) -> sparse.csr_array:
    """The graph S before any embedding has acted on it. Its rows sum to 1."""
    neighbourhood = find_neighbourhood(X, n_neighbors, report)
    return neighbourhood.matrix(neighbourhood.links())


def laplacian(S: sparse.csr_array) -> sparse.csr_array:
    """The Laplacian of (S + S') / 2."""
    symmetric = (S + S.T) / 2
    return sparse.csr_array(sparse.diags_array(symmetric.sum(axis=1)) - symmetric)
