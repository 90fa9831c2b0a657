"""Rows that only say again what others have said.

Copies of a row would fool every test of relatedness and fill each other's neighborhoods, so they
count once. Each function gives, for every row, the row that represents it: itself, or an earlier
one.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.util import hash_array
from scipy import sparse
from sklearn.utils import gen_batches

from ..linalg.arrays import CELLS_IN_CACHE, Matrix, dense
from ..progress import SILENT, Reporter
from ..tuning import MOST_ROWS, ROW_COLUMNS
from .scaling import cells_of


def row_hashes(X: Matrix, categorical: np.ndarray | None = None) -> np.ndarray:
    """A hash of each row, which stays when other rows go, move or change units.

    It is drawn from the fullest columns, and from how many equal rows came before. The codes of
    categories are arbitrary, so they count only if the numbers do not tell most rows apart.
    """
    n, step = X.shape[0], CELLS_IN_CACHE // ROW_COLUMNS
    usable = np.arange(X.shape[1]) if categorical is None else np.flatnonzero(~categorical)
    filled = np.ravel((X[:step] != 0).sum(axis=0))[usable]
    columns: Any = usable[np.argsort(-filled, kind="stable")[:ROW_COLUMNS]]
    some, columns = (X[:, columns].tocsr(), slice(None)) if sparse.issparse(X) else (X, columns)

    def blocks() -> Iterator[np.ndarray]:
        return (dense(some[rows, columns]) for rows in gen_batches(n, step))

    low, high = (1.0 * end.reduce([*map(end.reduce, blocks())]) for end in (np.fmin, np.fmax))
    spans = np.where(high > low, high - low, 1)
    sums = [np.fmax(np.sqrt((block - low) / spans), -1).sum(axis=1) for block in blocks()]
    # The offset keeps round numbers away from where rounding errors would count.
    prints = hash_array(np.floor(1e5 * np.concatenate(sums) + np.e))
    n_before = pd.Series(prints).groupby(prints).cumcount().to_numpy(np.uint64)
    if len(usable) < X.shape[1] and np.mean(n_before == 0) < MOST_ROWS:
        return row_hashes(X)
    return hash_array(prints + n_before)


def sample_rows(X: Matrix, limit: int, rng: np.random.Generator) -> np.ndarray:
    if X.shape[0] <= limit:
        return np.arange(X.shape[0])
    hashes = hash_array(row_hashes(X) + rng.integers(2**63, dtype=np.uint64))
    return np.sort(np.argpartition(hashes, limit)[:limit])


def first_copies(X: Matrix, report: Reporter = SILENT) -> np.ndarray:
    """Equal rows count once, unless the columns have so few values that they are natural.

    There the frequencies are the information.
    """
    n = X.shape[0]
    _, firsts, kind = np.unique(fingerprints(X, report), return_index=True, return_inverse=True)
    if len(firsts) == n or not _equal_rows_are_natural(X, n - len(firsts), report.paused(1)):
        return firsts[kind]
    return np.arange(n)


def fingerprints(X: Matrix, report: Reporter = SILENT) -> np.ndarray:
    """A hash of each row, to which zeros add nothing."""
    n, d = X.shape
    X = X.tocsc() if sparse.issparse(X) else X
    salts = np.random.default_rng(0).integers(2**63, size=d, dtype=np.uint64) | np.uint64(1)
    prints = np.zeros(n, dtype=np.uint64)
    for block in gen_batches(d, 1 + CELLS_IN_CACHE * d // max(X.size, 1)):
        report(block.start / d)
        part = X[:, block]
        if sparse.issparse(X):
            np.add.at(
                prints, part.indices, _hashed(part.data, salts[block].repeat(np.diff(part.indptr)))
            )
        else:
            prints += _hashed(part, salts[block]).sum(axis=1)
    return prints


def _hashed(values: np.ndarray, salts: np.ndarray) -> np.ndarray:
    # Adding zero turns -0 into 0, and fmin turns every kind of NaN into infinity.
    bits = np.fmin(np.add(values, 0.0, dtype=float), np.inf).view(np.uint64)
    bits ^= bits >> np.uint64(32)
    bits *= salts
    bits ^= bits >> np.uint64(29)
    return bits


def _equal_rows_are_natural(X: Matrix, n_repeats: int, report: Reporter) -> bool:
    """Whether independent columns like these would repeat about as many rows, or every row."""
    n, d = X.shape
    expected = n * (n - 1) / 2
    filled = np.diff(X.indptr) if sparse.issparse(X) else np.zeros(d)
    for j in np.argsort(-filled, kind="stable")[:, None]:
        report.stop_if_asked()
        counts = np.unique(cells_of(X, j), return_counts=True)[1]
        expected *= (counts * (counts - 1.0)).sum() / (n * (n - 1))
        if expected < min(MOST_ROWS * n_repeats, n - n_repeats):
            return False
    return True
