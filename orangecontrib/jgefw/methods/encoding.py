"""From a table of variables, with gaps and categories, to comparable numeric columns."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches

from ..solver.centred import Centred, Matrix
from ..solver.progress import SILENT, Reporter

MAX_CATEGORIES = 30
SPARSE_BELOW = 0.25
# Values are clipped this share of the central 90%'s width beyond it: at 3.3 sd, if normal.
FENCE = 0.5
# A sparse column is clipped at this quantile of the sizes of its non-zero values.
SPARSE_FENCE = 0.9
_CELLS_PER_BLOCK = 200_000


@dataclass(frozen=True)
class Encoded:
    """The columns that stand for a table's variables. A constant variable has none.

    When standardised, each variable has a total variance of 1, and a gap is exactly 0 in a dense
    matrix. `variable` says whose each column is, and `support` in how many rows the variable
    differs from its usual value.
    """

    matrix: Centred
    variable: np.ndarray
    support: np.ndarray

    def columns(self, which: np.ndarray) -> "Encoded":
        return Encoded(self.matrix.columns(which), self.variable[which], self.support[which])

    def rows(self, which: np.ndarray) -> "Encoded":
        return Encoded(self.matrix.rows(which), self.variable, self.support)


def in_natural_form(X: Matrix) -> Matrix:
    """Sparse if mostly zeros, otherwise dense, so that storage cannot change a result."""
    if sparse.issparse(X):
        X = sparse.csc_array(X, dtype=float, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
        return X if X.nnz < SPARSE_BELOW * X.shape[0] * X.shape[1] else X.toarray()
    return sparse.csc_array(X, dtype=float) if np.count_nonzero(X) < SPARSE_BELOW * X.size else X


class Encoder:
    """Learns on some rows how to fill, clip, scale and expand columns, and applies it to any."""

    def __init__(
        self, X: Matrix, categorical: np.ndarray, standardize: bool, report: Reporter = SILENT
    ) -> None:
        X = in_natural_form(X)
        self._is_sparse = sparse.issparse(X)
        self._dtype = np.float32 if standardize else np.float64
        numeric = np.flatnonzero(~categorical)
        describe = _describe_sparse if self._is_sparse else _describe_dense
        cells_per_column = max(1, X.nnz // X.shape[1]) if self._is_sparse else X.shape[0]
        descriptions = [np.empty((5, 0))]
        for block in _blocks(len(numeric), cells_per_column):
            report(block.start / X.shape[1])
            descriptions.append(describe(X[:, numeric[block]], standardize))
        description = np.hstack(descriptions)
        varies = description[3] > 0
        self._numeric = numeric[varies]
        self._low, self._high, self._mean, self._deviation, support = description[:, varies]
        if not standardize:
            self._deviation = np.ones_like(self._deviation)

        self._categories = []
        for variable in np.flatnonzero(categorical):
            report((len(numeric) + len(self._categories)) / X.shape[1])
            categories = _Categories.of(variable, _column(X, variable), standardize)
            if categories:
                self._categories.append(categories)
        widths = [len(categories.codes) for categories in self._categories]
        self.variable = np.r_[
            self._numeric, np.repeat([each.variable for each in self._categories], widths)
        ].astype(int)
        self._support = np.r_[support, np.repeat([c.support for c in self._categories], widths)]

    def encode(self, X: Matrix, report: Reporter = SILENT) -> Encoded:
        """Encode the rows that were learned from."""
        values = self.transform(X, report)
        zeros = np.zeros(values.shape[1], dtype=self._dtype)
        matrix = Centred.of(values) if self._is_sparse else Centred(values, zeros)
        return Encoded(matrix, self.variable, self._support)

    def transform(self, X: Matrix, report: Reporter = SILENT) -> Matrix:
        """Encode any rows. Sparse columns are scaled but not centred."""
        if self._is_sparse:
            return self._transform_sparse(sparse.csc_array(X, dtype=float), report)
        X = X.toarray() if sparse.issparse(X) else X
        values = np.empty((X.shape[0], len(self.variable)), dtype=self._dtype, order="F")
        for block in _blocks(len(self._numeric), X.shape[0]):
            report(block.start / values.shape[1])
            cells = X.take(self._numeric[block], axis=1).astype(float, copy=False)
            np.clip(cells, self._low[block], self._high[block], out=cells)
            cells -= self._mean[block]
            cells /= self._deviation[block]
            cells[np.isnan(cells)] = 0
            values[:, block] = cells
        start = len(self._numeric)
        for categories in self._categories:
            report(start / values.shape[1])
            indicators = categories.indicators(X[:, categories.variable])
            values[:, start : start + len(categories.codes)] = indicators - categories.means
            start += len(categories.codes)
        return values

    def _transform_sparse(self, X: sparse.csc_array, report: Reporter) -> sparse.csc_array:
        numeric = X[:, self._numeric]
        numeric.sum_duplicates()
        numeric.eliminate_zeros()
        owner = np.repeat(np.arange(numeric.shape[1]), np.diff(numeric.indptr))
        cells = np.clip(numeric.data, self._low[owner], self._high[owner])
        numeric.data = np.where(np.isnan(cells), self._mean[owner], cells) / self._deviation[owner]
        parts = [numeric]
        for categories in self._categories:
            report(len(parts) / (len(self._categories) + 1))
            parts.append(sparse.csc_array(categories.indicators(_column(X, categories.variable))))
        return sparse.hstack(parts, format="csc", dtype=self._dtype)


@dataclass(frozen=True)
class _Categories:
    """The indicator columns of one categorical variable, commonest value first."""

    variable: int
    codes: np.ndarray
    means: np.ndarray
    height: float
    support: int

    @classmethod
    def of(cls, variable: int, column: np.ndarray, standardize: bool) -> "_Categories | None":
        known = column[~np.isnan(column)]
        codes, first_rows, counts = np.unique(known, return_index=True, return_counts=True)
        if len(codes) < 2:
            return None
        order = np.lexsort((first_rows, -counts))
        shown = order[1:] if len(codes) == 2 else order[:MAX_CATEGORIES]
        shares = counts[shown] / len(known)
        variance = (shares * (1 - shares)).sum() * len(known) / len(column)
        height = variance**-0.5 if standardize else 1.0
        return cls(
            variable,
            codes[shown],
            height * shares,
            height,
            counts[order[1:][:MAX_CATEGORIES]].sum(),
        )

    def indicators(self, column: np.ndarray) -> np.ndarray:
        column = column[:, None]
        return np.where(np.isnan(column), self.means, self.height * (column == self.codes))


def _blocks(n_columns: int, cells_per_column: int) -> list[slice]:
    size = max(1, _CELLS_PER_BLOCK // cells_per_column)
    return list(gen_batches(n_columns, size)) if n_columns else []


def _column(X: Matrix, index: int) -> np.ndarray:
    return X[:, [index]].toarray().ravel() if sparse.issparse(X) else X[:, index]


def _describe_dense(X: np.ndarray, clip: bool) -> np.ndarray:
    """Rows of low fence, high fence, mean, deviation (0 if constant) and support."""
    ordered = np.array(X.T, dtype=float, order="C")
    ordered.sort(axis=1)
    known = ~np.isnan(ordered)
    n_known = known.sum(axis=1)
    last = np.maximum(n_known - 1, 0)
    margin = np.ceil(0.05 * last).astype(int)
    each = np.arange(len(ordered))
    least, most = ordered[:, 0].copy(), ordered[each, last]
    lower, upper = ordered[each, margin], ordered[each, last - margin]
    support = n_known - (ordered == ordered[each, last // 2][:, None]).sum(axis=1)

    reach = np.where(clip & (upper > lower), FENCE * (upper - lower), np.inf)
    low, high = np.maximum(least, lower - reach), np.minimum(most, upper + reach)
    # Rounding alone can make a constant vary in its last digits.
    varies = high - low > 1e-14 * np.maximum(abs(low), abs(high))
    span = np.where(varies, high - low, 1)
    np.clip(ordered, low[:, None], high[:, None], out=ordered)
    ordered -= low[:, None]
    ordered /= span[:, None]
    ordered[~known] = 0
    mean = ordered.sum(axis=1) / np.maximum(n_known, 1)
    variance = (np.einsum("ij,ij->i", ordered, ordered) - n_known * mean**2) / X.shape[0]
    deviation = np.where(varies, span * np.sqrt(np.maximum(variance, 0)), 0)
    return np.array([low, high, low + span * mean, deviation, support])


def _describe_sparse(X: sparse.csc_array, clip: bool) -> np.ndarray:
    """As `_describe_dense`, with fences that leave zero in place and cut the largest tenth."""
    n, d = X.shape
    owner = np.repeat(np.arange(d), np.diff(X.indptr))
    known = ~np.isnan(X.data)
    n_known = n - np.bincount(owner[~known], minlength=d)
    owner, cells = owner[known], X.data[known]
    stored = np.bincount(owner, minlength=d)
    sizes = np.r_[abs(cells)[np.lexsort((abs(cells), owner))], 1.0]
    place = stored.cumsum() - stored + ((SPARSE_FENCE if clip else 1) * (stored - 1)).astype(int)
    fence = np.where(stored > 0, sizes[place], 1.0)
    cells = np.clip(cells / fence[owner], -1, 1)
    mean = np.bincount(owner, cells, d) / np.maximum(n_known, 1)
    squares = np.bincount(owner, (cells - mean[owner]) ** 2, d) + (n_known - stored) * mean**2
    deviation = np.where(squares > 1e-28 * n, fence * np.sqrt(squares / n), 0)
    return np.array([-fence, fence, fence * mean, deviation, stored])
