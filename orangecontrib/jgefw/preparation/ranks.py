"""The form in which columns are tested for dependence: ranks, with mere copies marked."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils import gen_batches

from ..linalg.centred import Centred
from ..progress import SILENT, Reporter
from .encoding import Encoded
from .repeats import first_copy

_FEW_VALUES = 10


@dataclass(frozen=True)
class Ranked:
    """Columns and their rank scores. `source` is the first column with the same ranks as each.

    A copy of a measurement is no evidence of structure, but categories that agree are, so
    `witness` is false only for the former.
    """

    encoded: Encoded
    ranks: Centred
    source: np.ndarray
    witness: np.ndarray

    @classmethod
    def of(cls, encoded: Encoded, report: Reporter) -> "Ranked":
        ranks = rank_scores(encoded.matrix, encoded.gaps, report)
        source = first_copy(ranks)
        witness = source == np.arange(len(source))
        if not ranks.is_sparse:
            copies = np.sort(ranks.values[:, ~witness], axis=0)
            witness[~witness] = np.count_nonzero(np.diff(copies, axis=0), axis=0) < _FEW_VALUES
        return cls(encoded, ranks, source, witness)

    def gaps(self, columns: np.ndarray) -> np.ndarray | None:
        return None if self.encoded.gaps is None else self.encoded.gaps[:, columns]

    def with_shapes(self, columns: np.ndarray) -> tuple[Centred, np.ndarray]:
        """Unit columns that express the given ones, and the column that each came from.

        Beside the ranks stand their squares, which reveal dependence without a trend, as in a
        ring; and lopsided columns' own values, in which a small, distant group shows.
        """
        if self.ranks.is_sparse:
            return self.ranks.columns(columns), columns
        ranks, gaps = self.ranks.columns(columns).values, self.gaps(columns)
        squares = _centred(ranks**2, gaps).values
        squares -= ranks * np.einsum("ij,ij->j", squares, ranks)
        # The square of a two-valued column is only that column again.
        curved = np.linalg.norm(squares, axis=0) > 0.1 / np.sqrt(len(ranks))
        values = _centred(self.encoded.matrix.values[:, columns], gaps).with_unit_columns().values
        lopsided = np.einsum("ij,ij->j", values, ranks) < 0.96
        shapes = Centred.of(np.hstack([ranks, squares[:, curved], values[:, lopsided]]))
        return shapes.with_unit_columns(), np.r_[columns, columns[curved], columns[lopsided]]


def rank_scores(X: Centred, gaps: np.ndarray | None = None, report: Reporter = SILENT) -> Centred:
    """Unit columns of centred ranks, with ties averaged. Sparse columns keep their values."""
    if X.is_sparse:
        return X.with_unit_columns()
    n, d = X.shape
    values = X.values if gaps is None else np.where(gaps, np.inf, X.values)
    ranks = np.empty((d, n), dtype=np.float32)
    for block in gen_batches(d, max(1, 50_000 // n)):
        report(block.start / d)
        cells = np.ascontiguousarray(values.T[block])
        order = (np.argsort(cells, axis=1) + n * np.arange(len(cells))[:, None]).ravel()
        ordered = cells.ravel()[order]
        starts = np.r_[True, ordered[1:] != ordered[:-1]]
        starts[::n] = True
        first = np.flatnonzero(starts)
        lengths = np.diff(first, append=len(starts))
        ranks[block].ravel()[order] = np.repeat(first % n + lengths / 2, lengths)
    return _centred(ranks.T, gaps).with_unit_columns()


def _centred(values: np.ndarray, gaps: np.ndarray | None) -> Centred:
    """With gaps at 0. Anywhere else, they would relate the columns that share them."""
    if gaps is not None:
        totals = values.sum(axis=0, where=~gaps, dtype=float)
        means = totals / np.maximum((~gaps).sum(axis=0), 1)
        values = np.where(gaps, means.astype(values.dtype), values)
    return Centred.of(values)
