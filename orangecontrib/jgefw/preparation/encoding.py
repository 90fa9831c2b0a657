"""From a table of variables, with gaps and categories, to comparable numeric columns."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..linalg.centred import Centred, Matrix
from ..progress import SILENT, Reporter
from .scaling import Categories, Numbers, SparseNumbers

SPARSE_BELOW = 0.25
_CELLS_PER_BLOCK = 200_000
_LARGEST_MASK_OF_SPARSE = 10_000_000


@dataclass(frozen=True)
class Encoded:
    """The columns that stand for a table's variables. A constant variable has none.

    `variable` says whose each column is, and `support` in how many rows that variable differs
    from its usual value. A variable's columns are adjacent. `gaps` marks the filled cells, if
    there are any, except in a large sparse table.
    """

    matrix: Centred
    variable: np.ndarray
    support: np.ndarray
    gaps: np.ndarray | None = None

    def columns(self, which: np.ndarray) -> "Encoded":
        gaps = None if self.gaps is None else self.gaps[:, which]
        return Encoded(self.matrix.columns(which), self.variable[which], self.support[which], gaps)

    def rows(self, which: np.ndarray) -> "Encoded":
        gaps = None if self.gaps is None else self.gaps[which]
        return Encoded(self.matrix.rows(which), self.variable, self.support, gaps)


class Encoder:
    """Learns on some rows how to fill, clip, scale and expand columns, and applies it to any.

    It works sparsely if the table is mostly zeros, however that is stored, so that storage cannot
    change a result.
    """

    def __init__(
        self, X: Matrix, categorical: np.ndarray, standardize: bool, report: Reporter = SILENT
    ) -> None:
        n, d = X.shape
        n_filled = np.count_nonzero(X.data if sparse.issparse(X) else X)
        self._is_sparse = n_filled < SPARSE_BELOW * n * d
        # Single precision is ample for standardised values, and absorbs the rounding of rescaling.
        self._dtype = np.float32 if standardize else np.float64
        X = self._in_working_form(X)
        filled = np.diff(X.indptr) if self._is_sparse else np.full(d, n)
        thin = filled < SPARSE_BELOW * n

        jobs: list[tuple[type[Numbers] | type[Categories], np.ndarray]] = []
        for kind, members in (Numbers, ~categorical & ~thin), (SparseNumbers, ~categorical & thin):
            block = filled[members].cumsum() // _CELLS_PER_BLOCK
            starts = np.flatnonzero(np.diff(block)) + 1
            jobs += [
                (kind, part) for part in np.split(np.flatnonzero(members), starts) if len(part)
            ]
        jobs += [(Categories, column) for column in np.argwhere(categorical)]

        self._parts: list[Numbers | Categories] = []
        for done, (scaling, columns) in enumerate(jobs):
            report(done / len(jobs))
            self._parts.append(scaling.of(X, columns, standardize))
        self.variable = np.concatenate([part.variable for part in self._parts])
        self._support = np.concatenate([part.support for part in self._parts])
        self._parts = [part for part in self._parts if len(part.variable)]

    def encode(self, X: Matrix, report: Reporter = SILENT) -> Encoded:
        """Encode the rows that were learned from."""
        values = self.transform(X, report)
        zeros = np.zeros(values.shape[1], dtype=self._dtype)
        matrix = Centred.of(values) if sparse.issparse(values) else Centred(values, zeros)
        return Encoded(matrix, self.variable, self._support, self._gaps(X))

    def _gaps(self, X: Matrix) -> np.ndarray | None:
        if self._is_sparse and X.shape[0] * X.shape[1] > _LARGEST_MASK_OF_SPARSE:
            return None
        # Only NaN differs from itself, and this comparison keeps a sparse matrix sparse.
        gaps = X != X
        if not gaps.sum():
            return None
        return (gaps.toarray() if sparse.issparse(gaps) else gaps)[:, self.variable]

    def transform(self, X: Matrix, report: Reporter = SILENT) -> Matrix:
        X = self._in_working_form(X)
        if self._is_sparse and self._parts:
            pieces = []
            for done, part in enumerate(self._parts):
                report(done / len(self._parts))
                pieces.append(sparse.csc_array(part.encode(X), dtype=self._dtype))
            return sparse.hstack(pieces, format="csc")
        values = np.empty((X.shape[0], len(self.variable)), dtype=self._dtype, order="F")
        start = 0
        for part in self._parts:
            report(start / values.shape[1])
            values[:, start : start + len(part.variable)] = part.encode(X)
            start += len(part.variable)
        return values

    def _in_working_form(self, X: Matrix) -> Matrix:
        if not self._is_sparse:
            return X.toarray() if sparse.issparse(X) else X
        X = sparse.csc_array(X, dtype=float, copy=True)
        X.sum_duplicates()
        X.eliminate_zeros()
        return X
