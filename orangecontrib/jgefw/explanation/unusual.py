"""How far a row is from those that were seen, and the regression that rebuilds its other columns.

Each limit is passed by a given share of new rows, as measured on rows that were held out.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from sklearn.utils import gen_batches

from ..linalg.arrays import CELLS_IN_CACHE
from ..linalg.ridge import patchiest, ridge_slopes
from ..stored import Stored
from .predictor import Linear

_N_FOLDS = 5
# One wild value must not widen the cloud, nor two near copies make it flat.
_TAIL, _LEAST_RIDGE = 0.005, 0.01
_REFILLS = 10


@dataclass(frozen=True, eq=False)
class Cloud(Stored):
    """A row is outside if its squared Mahalanobis distance, in the cells that it has, is large."""

    center: np.ndarray
    scale: np.ndarray
    precision: np.ndarray
    limit: float = np.inf

    @classmethod
    def of(cls, X: np.ndarray, share_outside: float) -> "Cloud":
        distances = [cls._around(X[~test]).distances(X[test]) for test in _folds(len(X))]
        return replace(cls._around(X), limit=upper_limit(np.concatenate(distances), share_outside))

    @classmethod
    def _around(cls, X: np.ndarray) -> "Cloud":
        known = np.ma.masked_invalid(X)
        center = known.mean(axis=0).filled(0)
        X = known.filled(center)
        low, high = np.quantile(X, [_TAIL, 1 - _TAIL], axis=0)
        X = np.where(low < high, X.clip(low, high), X)
        center = X.mean(axis=0)
        sizes = np.maximum(abs(X - center).max(axis=0), 1e-300)
        scale = sizes * ((X - center) / sizes).std(axis=0)
        scale[scale == 0] = np.inf
        Z, (n, d) = (X - center) / scale, X.shape
        return cls(center, scale, np.linalg.inv(Z.T @ Z / n + (_LEAST_RIDGE + d / n) * np.eye(d)))

    def distances(self, X: np.ndarray) -> np.ndarray:
        gaps = np.isnan(X)
        Z = np.nan_to_num((X - self.center) / self.scale).clip(-1e9, 1e9)
        pulls, n_gaps = Z @ self.precision, gaps.sum(axis=1)
        squares = np.einsum("ij,ij->i", Z, pulls)
        # A gap takes the value that brings its row nearest.
        for count in np.unique(n_gaps[(n_gaps > 0) & (n_gaps < X.shape[1])]):
            alike = np.flatnonzero(n_gaps == count)
            for block in gen_batches(len(alike), 1 + CELLS_IN_CACHE // int(count) ** 2):
                rows = alike[block]
                at = gaps[rows].nonzero()[1].reshape(len(rows), count, 1)
                own = pulls[rows[:, None, None], at]
                steps = np.linalg.solve(self.precision[at, at.swapaxes(1, 2)], own)
                squares[rows] -= (own * steps).sum(axis=(1, 2))
        return squares

    def are_outside(self, X: np.ndarray) -> np.ndarray:
        return self.distances(X) > self.limit


def upper_limit(values: np.ndarray, share: float) -> float:
    """What one more value like these exceeds with this chance, or else their largest."""
    rank = min(int(np.ceil((1 - share) * (len(values) + 1))), len(values))
    return float(np.sort(values)[rank - 1]) * (1 + 1e-6)


def rebuilding(X: np.ndarray, Y: np.ndarray) -> Linear:
    """Of centered columns. Each of Y is learned in the rows that have it.

    Where time is short, its gaps are filled with what the regression makes of them.
    """
    gaps, lengths = np.isnan(Y), np.maximum(np.linalg.norm(X, axis=0), 1e-300)
    X, Y = X / lengths, np.nan_to_num(Y)
    gram = X.T @ X
    slopes = ridge_slopes(gram, X.T @ Y, (Y**2).sum(axis=0), len(X))
    patchy = gaps.any(axis=0)
    for _ in range(_REFILLS if patchy.any() else 0):
        own = np.where(gaps[:, patchy], X @ slopes[:, patchy], Y[:, patchy])
        slopes[:, patchy] = ridge_slopes(gram, X.T @ own, (own**2).sum(axis=0), len(X))
    intercepts = np.zeros(Y.shape[1])
    for rows, columns in patchiest(gaps, X.shape[1]):
        center, means = X[rows].mean(axis=0), (own := Y[np.ix_(rows, columns)]).mean(axis=0)
        A, B = X[rows] - center, own - means
        slopes[:, columns] = ridge_slopes(A.T @ A, A.T @ B, (B**2).sum(axis=0), len(A))
        intercepts[columns] = means - center @ slopes[:, columns]
    return Linear(slopes / lengths[:, None], intercepts)


def error_limits(X: np.ndarray, Y: np.ndarray, share: float) -> np.ndarray:
    """For each of Y, so that this share of the rows is rebuilt worse in some column."""
    errors = np.empty_like(Y)
    for test in _folds(len(X)):
        errors[test] = abs(Y[test] - rebuilding(X[~test], Y[~test]).scores(X[test]))
    errors = np.nan_to_num(errors)
    least = 1e-3 * np.nanmax(abs(Y), axis=0) + 1e-300

    def tails(rows: np.ndarray) -> np.ndarray:
        """Each column by its own, or a skewed one would hide the errors of all the others."""
        return np.maximum(np.sort(rows.T.astype(np.float32))[:, int(0.98 * len(rows))], least)

    worst = [(errors[test] / tails(errors[~test])).max(axis=1) for test in _folds(len(X))]
    return tails(errors) * upper_limit(np.concatenate(worst), share)


def _folds(n: int) -> Iterator[np.ndarray]:
    """The rows are in random order."""
    return (np.arange(n) % _N_FOLDS == fold for fold in range(min(_N_FOLDS, n)))
