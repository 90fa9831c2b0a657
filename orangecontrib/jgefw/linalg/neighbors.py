"""Each row's nearest other rows."""

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from ..progress import SILENT, Reporter
from .arrays import Matrix

_DISTANCES_PER_BLOCK = 1_000_000


def nearest_neighbors(
    X: Matrix, k: int, report: Reporter = SILENT, rows: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Indices of the k nearest other rows, nearest first, and their squared distances.

    They are found for each of `rows`, or by default for all.
    """
    n = X.shape[0]
    rows = np.arange(n) if rows is None else rows
    if sparse.issparse(X):
        X = sparse.csr_array(X)
    half_norms = row_norms(X, squared=True) / 2
    left, right = X, X.T
    if is_narrow := not sparse.issparse(X) and X.shape[1] < n:
        # The product then holds the norms too, which saves a pass over every block.
        left, right = np.c_[-X, np.ones(n, X.dtype)], np.r_[X.T, [half_norms]]
    indices, distances = np.empty((len(rows), k), dtype=np.int32), np.empty((len(rows), k))
    for some in gen_batches(len(rows), max(16, _DISTANCES_PER_BLOCK // n)):
        report(some.start / len(rows))
        block = safe_sparse_dot(left[rows[some]], right, dense_output=True)
        if not is_narrow:
            np.subtract(half_norms, block, out=block)
        block[np.arange(len(block)), rows[some]] = np.inf
        indices[some] = _smallest(block, k)
        distances[some] = np.take_along_axis(block, indices[some], axis=1)
    return indices, np.maximum(2 * (distances + half_norms[rows, None]), 0)


def _smallest(block: np.ndarray, k: int) -> np.ndarray:
    """Positions of each row's k smallest entries, in order.

    The k-th smallest of some groups' minima is a bound that few more than k entries are within.
    """
    n_rows, n = block.shape
    depth = max(n // (4 * k), 1)
    minima = block[:, : n - n % depth].reshape(n_rows, depth, -1).min(axis=1)
    within = np.flatnonzero(block <= np.partition(minima, k - 1, axis=1)[:, k - 1, None])
    if len(within) > 2 * k * n_rows:  # many are tied
        pool = np.argpartition(block, k - 1, axis=1)[:, :k]
        return np.take_along_axis(pool, np.take_along_axis(block, pool, axis=1).argsort(), axis=1)
    starts = within.searchsorted(n * np.arange(n_rows + 1))
    counts = np.diff(starts)
    pool = np.full((n_rows, counts.max()), np.inf, block.dtype)
    pool[np.arange(counts.max()) < counts[:, None]] = block.take(within)
    return within[starts[:-1, None] + pool.argsort()[:, :k]] - n * np.arange(n_rows)[:, None]


def nearest_known(X: np.ndarray, examples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest example by the cells that the row has, and the squared distance to it."""
    known, X = ~np.isnan(X), np.nan_to_num(X)
    nearest, right = np.empty(len(X), dtype=int), np.r_[examples.T**2, -2 * examples.T]
    for some in gen_batches(len(X), 1 + _DISTANCES_PER_BLOCK // len(examples)) if len(X) else ():
        nearest[some] = (np.c_[known[some], X[some]] @ right).argmin(axis=1)
    return nearest, (known * (X - examples[nearest]) ** 2).sum(axis=1)
