"""How one kind of variable becomes columns of total variance 1, with gaps at the mean."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..linalg.centred import Matrix

MAX_CATEGORIES = 30
# Numbers are clipped this share of the central 90%'s width beyond it: at 3.3 sd, if normal.
FENCE = 0.5
# A column of mostly zeros is clipped at this quantile of the sizes of its other values.
SPARSE_FENCE = 0.9


def _cells(X: Matrix, columns: np.ndarray) -> np.ndarray:
    """A fresh dense copy of the columns, one in each row."""
    return np.array(
        X[:, columns].T.toarray() if sparse.issparse(X) else X.T[columns], dtype=float, order="C"
    )


@dataclass(frozen=True)
class Numbers:
    """Numeric variables, clipped, centred and scaled. Constants are left out."""

    variable: np.ndarray
    support: np.ndarray
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, X: Matrix, variable: np.ndarray, standardize: bool) -> "Numbers":
        ordered = _cells(X, variable)
        ordered.sort(axis=1)
        gaps = np.isnan(ordered)
        n_known = X.shape[0] - gaps.sum(axis=1)
        ordered[n_known == 0] = 0
        last = np.maximum(n_known - 1, 0)
        margin = np.minimum(np.ceil(0.05 * last).astype(int), last // 2)
        places = np.stack([0 * last, margin, last // 2, last - margin, last], axis=1)
        least, lower, median, upper, most = np.take_along_axis(ordered, places, axis=1).T
        support = n_known - (ordered == median[:, None]).sum(axis=1)

        reach = np.where(standardize & (upper > lower), FENCE * (upper - lower), np.inf)
        low, high = np.maximum(least, lower - reach), np.minimum(most, upper + reach)
        # Rounding alone can make a constant vary in its last digits.
        varies = high - low > 1e-14 * np.maximum(abs(low), abs(high))
        span = np.where(varies, high - low, 1)
        # Moments are taken within [0, 1], where squares neither overflow nor cancel.
        np.clip(ordered, low[:, None], high[:, None], out=ordered)
        ordered -= low[:, None]
        ordered /= span[:, None]
        ordered[gaps] = 0
        mean = ordered.sum(axis=1) / np.maximum(n_known, 1)
        variance = (np.einsum("ij,ij->i", ordered, ordered) - n_known * mean**2) / X.shape[0]
        deviation = span * np.sqrt(np.maximum(variance, 0)) if standardize else np.ones_like(span)
        fields = variable, support, low, high, low + span * mean, deviation
        return cls(*(field[varies] for field in fields))

    def encode(self, X: Matrix) -> Matrix:
        cells = _cells(X, self.variable).T
        np.clip(cells, self.low, self.high, out=cells)
        cells -= self.mean
        cells /= self.deviation
        cells[np.isnan(cells)] = 0
        return cells


class SparseNumbers(Numbers):
    """Numeric variables that are mostly zero. They are not centred, so zero stays in place."""

    @classmethod
    def of(cls, X: Matrix, variable: np.ndarray, standardize: bool) -> "SparseNumbers":
        n, d = X.shape[0], len(variable)
        stored, owner = _entries(X, variable)
        known = ~np.isnan(stored.data)
        n_known = n - np.bincount(owner[~known], minlength=d)
        owner, cells = owner[known], stored.data[known]
        support = np.bincount(owner, minlength=d)

        sizes = np.r_[abs(cells)[np.lexsort((abs(cells), owner))], 1.0]
        places = ((SPARSE_FENCE if standardize else 1) * (support - 1)).astype(int)
        fence = np.where(support > 0, sizes[support.cumsum() - support + places], 1.0)
        cells = np.clip(cells / fence[owner], -1, 1)
        mean = np.bincount(owner, cells, d) / np.maximum(n_known, 1)
        squares = np.bincount(owner, (cells - mean[owner]) ** 2, d) + (n_known - support) * mean**2
        deviation = fence * np.sqrt(squares / n) if standardize else np.ones(d)
        fields = variable, support, -fence, fence, fence * mean, deviation
        return cls(*(field[squares > 1e-28 * n] for field in fields))

    def encode(self, X: Matrix) -> Matrix:
        stored, owner = _entries(X, self.variable)
        cells = np.clip(stored.data, self.low[owner], self.high[owner])
        stored.data = np.where(np.isnan(cells), self.mean[owner], cells) / self.deviation[owner]
        return stored


def _entries(X: sparse.csc_array, columns: np.ndarray) -> tuple[sparse.csc_array, np.ndarray]:
    """A copy of the columns, and the column of each stored value."""
    stored = X[:, columns]
    return stored, np.repeat(np.arange(len(columns)), np.diff(stored.indptr))


@dataclass(frozen=True)
class Categories:
    """The indicators of one categorical variable, commonest value first; one if it has two."""

    variable: np.ndarray
    support: np.ndarray
    codes: np.ndarray
    shares: np.ndarray
    height: float

    @classmethod
    def of(cls, X: Matrix, variable: np.ndarray, standardize: bool) -> "Categories":
        column = _cells(X, variable)[0]
        known = column[~np.isnan(column)]
        codes, first_rows, counts = np.unique(known, return_index=True, return_counts=True)
        order = np.lexsort((first_rows, -counts))[:MAX_CATEGORIES]
        shown = order if len(codes) > 2 else order[1:]
        shares = counts[shown] / max(len(known), 1)
        variance = (shares * (1 - shares)).sum() * len(known) / len(column)
        height = variance**-0.5 if standardize and variance else 1.0
        support = np.full(len(shown), counts[order[1:]].sum())
        return cls(variable.repeat(len(shown)), support, codes[shown], shares, height)

    def encode(self, X: Matrix) -> Matrix:
        column = _cells(X, self.variable[:1]).T
        indicators = np.where(np.isnan(column), self.shares, column == self.codes)
        return self.height * (indicators if sparse.issparse(X) else indicators - self.shares)
