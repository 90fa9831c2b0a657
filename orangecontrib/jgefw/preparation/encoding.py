"""From a table of variables, with gaps and categories, to comparable numeric columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ..linalg.arrays import CELLS_IN_CACHE, Matrix, dense
from ..linalg.centered import Centered
from ..progress import SILENT, Reporter
from ..stored import Stored
from .limits import MAX_CELLS, check_stored
from .scaling import Categories, Numbers, SparseNumbers

# These choose how columns are stored and computed, for speed and memory.
_THIN_BELOW = 0.25
_SPARSE_BELOW = 0.15
_ALWAYS_DENSE_CELLS = 2_000_000
# So far beyond the fence, a cell is all of its column's variance, and its square does not overflow.
_UNCLIPPED = 1e9


@dataclass(frozen=True)
class Encoded:
    """The columns that stand for a table's variables. A constant variable has none.

    `variable` says whose each column is, and a variable's columns are adjacent. `support` is as
    in scaling.py, but a share of the rows. `gaps` marks the filled cells, if there are any, except
    in a very large sparse matrix. `indicator` marks the columns that had only two values.
    """

    matrix: Centered
    variable: np.ndarray
    support: np.ndarray
    indicator: np.ndarray
    gaps: np.ndarray | None = None

    @cached_property
    def starts(self) -> np.ndarray:
        """The first column of each variable."""
        return np.flatnonzero(np.diff(self.variable, prepend=-1))

    @cached_property
    def owner(self) -> np.ndarray:
        """As `variable`, but counting the variables that are here from 0, in their order here."""
        return np.cumsum(np.diff(self.variable, prepend=-1) != 0) - 1

    @property
    def variables(self) -> np.ndarray:
        return self.variable[self.starts]

    @property
    def shares_known(self) -> np.ndarray:
        """For each variable, the share of the rows that have it."""
        if self.gaps is None:
            return np.ones(len(self.starts))
        return 1 - self.gaps.mean(axis=0)[self.starts]

    def places(self, variables: np.ndarray) -> np.ndarray:
        """Of those of the table's `variables` that are here, counted as `owner` is."""
        order = np.argsort(self.variables)
        return order[
            self.variables[order].searchsorted(variables[np.isin(variables, self.variable)])
        ]

    def summed(self, per_column: np.ndarray) -> np.ndarray:
        """Add up each variable's columns, along the first axis."""
        if len(self.starts) == len(per_column):
            return per_column
        return np.add.reduceat(per_column, self.starts)

    def columns(self, which: np.ndarray) -> Self:
        if which.dtype == bool and which.all():
            return self
        gaps = None if self.gaps is None else self.gaps[:, which]
        own = {name: getattr(self, name)[which] for name in ("variable", "support", "indicator")}
        return replace(self, matrix=self.matrix.columns(which), gaps=gaps, **own)

    def of_variables(self, mask: np.ndarray) -> "Encoded":
        """`mask` has an entry for each variable of the table."""
        return self.columns(mask[self.variable])

    def commonest(self, count: int) -> "Encoded":
        """The columns that vary in most rows; among equals, by contents and not by order."""
        if len(self.variable) <= count:
            return self
        prints = abs(self.matrix.tdot(np.linspace(-1, 1, self.matrix.shape[0])))
        return self.columns(np.sort(np.lexsort((prints, -self.support.round(1)))[:count]))

    def rows(self, which: np.ndarray) -> Self:
        gaps = None if self.gaps is None else self.gaps[which]
        return replace(self, matrix=self.matrix.rows(which), gaps=gaps)

    def scaled(self, factors: np.ndarray) -> Self:
        return replace(self, matrix=self.matrix.scaled(factors))

    def unit_factors(self) -> np.ndarray:
        """The factor on each column that gives its variable a total length of 1, if it has any."""
        lengths = np.sqrt(self.summed(self.matrix.squares()))[self.owner]
        return np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)

    def standardized(self) -> "Encoded":
        return self.scaled(self.unit_factors())


@dataclass(frozen=True)
class Encoder(Stored):
    """Learns on some rows how to fill, clip and expand columns, and applies it to any.

    `nuisance` has centered, orthonormal columns for the same rows, and usually none. A sparse X
    must be stored by columns.
    """

    parts: tuple[Numbers | Categories, ...]
    is_sparse: bool
    dtype: type

    @classmethod
    def of(
        cls,
        X: Matrix,
        scored: np.ndarray,
        categorical: np.ndarray,
        nuisance: np.ndarray,
        clip: bool,
        report: Reporter = SILENT,
    ) -> "Encoder":
        n = X.shape[0]
        filled = np.diff(X.indptr) if sparse.issparse(X) else np.count_nonzero(X, axis=0)
        jobs = list(_jobs(filled, n, scored & ~categorical, scored & categorical))
        parts, n_stored = [], 0
        for done, (kind, columns) in enumerate(jobs):
            report(done / len(jobs))
            part = kind.of(X, columns, nuisance, clip)
            if len(part.variable):
                parts.append(part)
                n_stored += int(_n_stored(part, X, filled))
        n_cells = n * sum(len(part.variable) for part in parts)
        is_sparse = n_cells > MAX_CELLS or n_stored < _SPARSE_BELOW * n_cells
        is_sparse &= n_cells > _ALWAYS_DENSE_CELLS
        if is_sparse:
            check_stored(n_stored)
        # Single precision is ample for clipped values, and absorbs the rounding of rescaling.
        return cls(tuple(parts), bool(is_sparse), np.float32 if clip else np.float64)

    def unclipped(self) -> "Encoder":
        def widened(part: Numbers) -> Numbers:
            limits = np.maximum(part.high, _UNCLIPPED)
            return replace(part, low=-limits, high=limits, wild=None)

        parts = (widened(part) if isinstance(part, Numbers) else part for part in self.parts)
        return replace(self, parts=tuple(parts))

    def joined(self, field: str) -> np.ndarray:
        """A field of the parts, with one value for each column."""
        return np.concatenate([np.empty(0, int), *(getattr(part, field) for part in self.parts)])

    def transform(self, X: Matrix, nuisance: np.ndarray, report: Reporter = SILENT) -> Matrix:
        if self.is_sparse:
            pieces = []
            for done, part in enumerate(self.parts):
                report(done / len(self.parts))
                pieces.append(sparse.csc_array(part.encode(X, nuisance), dtype=self.dtype))
            return sparse.hstack(pieces, format="csc")
        values = np.empty((X.shape[0], len(self.joined("variable"))), self.dtype, order="F")
        start = 0
        for part in self.parts:
            report(start / values.shape[1])
            piece = part.encode(X, nuisance)
            stop = start + piece.shape[1]
            values[:, start:stop] = dense(piece)
            start = stop
        return values


def _jobs(
    filled: np.ndarray, n: int, numeric: np.ndarray, categorical: np.ndarray
) -> Iterator[tuple[type[Numbers] | type[Categories], np.ndarray]]:
    thin = filled < _THIN_BELOW * n
    for kind, members in (Numbers, numeric & ~thin), (SparseNumbers, numeric & thin):
        block = np.where(thin, filled, n)[members].cumsum() // CELLS_IN_CACHE
        for columns in np.split(np.flatnonzero(members), np.flatnonzero(np.diff(block)) + 1):
            if len(columns):
                yield kind, columns
    for column in np.argwhere(categorical):
        yield Categories, column


def _n_stored(part: Numbers | Categories, X: Matrix, filled: np.ndarray) -> int:
    if isinstance(part, Categories):
        column = X[:, part.variable[:1]]
        n_gaps = np.isnan(column.data if sparse.issparse(X) else column).sum()
        return int(X.shape[0] * part.shares.sum()) + n_gaps * len(part.codes)
    if isinstance(part, SparseNumbers):
        return filled[part.variable].sum()
    return X.shape[0] * len(part.variable)
