"""The part of a table that may count as evidence, for the screen and the verdict alike."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import brentq

from ..linalg.centered import Centered, orthonormal
from ..preparation.encoding import Encoded
from ..preparation.prepared import Prepared
from ..preparation.scaling import cells_of
from ..tuning import MIN_SUPPORT
from .relations import Kind, Relation

_ALWAYS_ROWS = 2500
_MAX_CELLS = 5_000_000
# In a short table, being unusual in one of so many rows will do.
_ROWS_PER_SUPPORT = 25
_ROWS_PER_STRATUM = 12


@dataclass(frozen=True)
class Evidence(Encoded):
    """Columns of length 1. `families` and `bent` have an entry for each variable of the table.

    Columns of one family are related by construction: a variable's indicators, or the dummies of
    one question. Those that are `bent` form curves by construction, as the parts of a fixed total
    do, and ticks once they are adjusted.
    """

    _: KW_ONLY
    families: np.ndarray
    bent: np.ndarray

    @property
    def family(self) -> np.ndarray:
        return self.families[self.variable]

    def rows(self, which: np.ndarray) -> Self:
        return super().rows(which).of_unit_columns()

    def of_unit_columns(self) -> Self:
        lengths = np.sqrt(self.matrix.squares())
        return self.scaled(1 / np.maximum(lengths, 1e-3)).columns(lengths > 1e-3)

    def first(self, n_rows: int, columns: np.ndarray) -> "Evidence":
        """Unlike `rows`, it keeps a column that does not vary in them."""
        some = self.columns(columns)
        return Encoded.rows(some, np.arange(n_rows)) if n_rows < self.matrix.shape[0] else some

    @cached_property
    def strata(self) -> tuple[np.ndarray, sparse.csr_array]:
        """Each row's stratum, and orthonormal columns for every stratum's own level and slope.

        Adjusting is linear, and leaves a nuisance's curves and interactions in all columns alike.
        So the rows are halved along their nuisance until they are few, or equal as in one batch.
        """
        basis, n = self.matrix.basis, self.matrix.shape[0]
        strata, slopes, pending = np.zeros(n, dtype=int), np.zeros(n), [np.arange(n)]
        while pending:
            rows = pending.pop()
            centered = basis[rows] - basis[rows].mean(axis=0, dtype=float)
            if abs(centered).max() < 1e-5 * abs(basis).max():
                continue
            along = centered @ centered[(centered**2).sum(axis=1).argmax()]
            if len(rows) > _ROWS_PER_STRATUM:
                strata[rows[along > 0]] = strata.max() + 1
                pending += [rows[along > 0], rows[along <= 0]]
            else:
                slopes[rows] = along / np.linalg.norm(along)
        entries = np.r_[np.bincount(strata)[strata] ** -0.5, slopes].astype(basis.dtype)
        places = np.tile(np.arange(n), 2), np.r_[2 * strata, 2 * strata + 1]
        return strata, sparse.csr_array((entries, places))

    def detrended(self, columns: np.ndarray) -> np.ndarray:
        """Centered columns, one in each row, less what any nuisance does to them."""
        basis, trends = self.matrix.basis, self.strata[1]
        if basis.shape[1] == 1:
            return columns
        columns = columns - columns @ basis @ basis.T
        return columns - columns @ trends @ trends.T


def gather_evidence(
    prepared: Prepared, relations: tuple[Relation, ...], rng: np.random.Generator
) -> Evidence:
    """Leaves out copies, totals, and columns that are too seldom unusual in the rows taken."""
    unit = prepared.unit
    n, d = unit.matrix.shape
    n_taken = min(n, max(_ALWAYS_ROWS, _MAX_CELLS // max(d, 1)))
    family, closures = np.arange(prepared.n_variables), []
    for relation in relations:
        if relation.kind is Kind.CHOICE:
            family[list(relation.sources)] = relation.variable
        elif relation.kind is Kind.REST and prepared.closure is None:
            closures.append(_spreads(prepared, [relation.variable, *relation.sources]))
    matrix, bent = unit.matrix, np.full(prepared.n_variables, prepared.closure is not None)
    bent[unit.variable] |= unit.indicator & prepared.adjusted.any()
    if prepared.log_totals is not None:
        centered = (prepared.log_totals - prepared.log_totals.mean())[:, None]
        basis = orthonormal(np.c_[matrix.basis, centered ** [1, 2] / np.sqrt(n)])
        matrix = Centered.of(matrix.values, basis)
    if prepared.closure is not None and prepared.closure.any():
        closures.append(prepared.closure)
    if closures:
        matrix = _without_closure(matrix, np.array(closures), rng)
        bent[unit.variable] |= np.any(closures, axis=0)

    fields = unit.variable, unit.support, unit.indicator, unit.gaps
    usable = is_common(unit.support, n_taken) & ~np.isin(unit.variable, derived(relations))
    evidence = Evidence(matrix, *fields, families=family, bent=bent).columns(usable)
    if n_taken < n:
        return evidence.rows(np.arange(n_taken))
    is_unit = len(unit.starts) == d and matrix is unit.matrix
    return evidence if is_unit else evidence.of_unit_columns()


def is_common(support: np.ndarray, n_rows: int) -> np.ndarray:
    return support * n_rows > np.clip(n_rows // _ROWS_PER_SUPPORT, 2, MIN_SUPPORT) - 0.5


def derived(relations: tuple[Relation, ...]) -> list[int]:
    """The variables that say nothing beyond their sources."""
    return [relation.variable for relation in relations if relation.kind is not Kind.CHOICE]


def _spreads(prepared: Prepared, parts: list[int]) -> np.ndarray:
    spreads = np.zeros(prepared.n_variables)
    spreads[parts] = np.nan_to_num(cells_of(prepared.raw, np.array(parts))).std(axis=1)
    return spreads[prepared.unit.variable]


def _without_closure(matrix: Centered, closures: np.ndarray, rng: np.random.Generator) -> Centered:
    """Give each fixed total the variation that it would have if its parts were independent.

    Each row of `closures` has the weights under which some columns add up to a constant.
    """
    if matrix.is_sparse:
        return matrix
    n, parts = matrix.shape[0], closures.any(axis=0)
    noise = Centered.of(rng.standard_normal((n, len(closures))), matrix.basis).values
    if 2 * parts.sum() < n:
        # Then the correlations between the parts do not depend on the draw.
        cells = matrix.values[:, parts]
        cells = orthonormal(cells).astype(cells.dtype)
        noise -= cells @ (cells.T @ noise)
    noise /= np.linalg.norm(noise, axis=0)
    lengths = np.sqrt(matrix.squares())
    lost = np.array([_lost_variances(weights**2) for weights in closures]) * lengths
    dtype = matrix.values.dtype
    return Centered.of(matrix.values + noise.astype(dtype) @ lost.astype(dtype), matrix.basis)


def _lost_variances(variances: np.ndarray) -> np.ndarray:
    """What each part lacks. One with the share w of a free total's variance has lost that share."""
    variances = variances / variances.max()
    widest = variances.argmax()

    def shares(scale: float) -> np.ndarray:
        found = (1 - np.sqrt(1 - scale * variances)) / 2
        found[widest] += 1 - found.sum()
        return found.clip(0, 1 - 1e-12)

    def excess(scale: float) -> float:
        share = shares(scale)[widest]
        return 4 * share * (1 - share) / scale - 1

    # One part that varies as much as all the others together is their remainder, and ties nothing.
    if excess(1e-4 / len(variances)) <= 0:
        return np.zeros_like(variances)
    found = shares(brentq(excess, 1e-4 / len(variances), 1))
    return np.sqrt(found / (1 - found))
