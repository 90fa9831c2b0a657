"""Rows and columns that only say again what others have said."""

import numpy as np

from ..linalg.centred import Centred
from ..progress import SILENT, Reporter

STAND_IN_SHARE = 0.75**2
OVERLAPS_AT_ONCE = 25


def informative_rows(X: Centred, report: Reporter = SILENT) -> tuple[np.ndarray, np.ndarray]:
    """The rows to learn from, and for each row of X the place among them of its equal.

    Their order depends on their contents alone, so that X's order cannot decide a tie.

    Copies of a row would fool every test of relatedness and fill each other's neighbourhoods, so
    they count once. In a table of a few categories, though, equal rows are natural and their
    frequencies are the information; there only a factor common to all frequencies is removed.
    """
    n, d = X.shape
    probe = np.random.default_rng(0).standard_normal(d)
    # BLAS may round equal rows differently.
    fingerprints = X.values @ probe if X.is_sparse else np.einsum("ij,j->i", X.values, probe)
    _, firsts, kind, counts = np.unique(
        fingerprints, return_index=True, return_inverse=True, return_counts=True
    )
    natural = len(firsts) < n and _equal_rows_are_natural(X)
    copies = counts // np.gcd.reduce(counts) if natural else np.ones_like(counts)
    report.stop_if_asked()
    order = np.lexsort((firsts, X.power_sums(4, axis=1)[firsts]))
    places = np.empty_like(order)
    places[order] = copies[order].cumsum() - copies[order]
    return np.repeat(firsts[order], copies[order]), places[kind]


def sample_rows(n: int, limit: int, rng: np.random.Generator) -> np.ndarray:
    return np.sort(rng.choice(n, limit, replace=False)) if n > limit else np.arange(n)


def _equal_rows_are_natural(X: Centred) -> bool:
    """Whether independent columns like these could well give two equal rows."""
    n = X.shape[0]
    negligible = n**-3.0
    if X.is_sparse:
        filled = np.diff(X.values.indptr) / n
        return bool(np.prod((1 - filled) ** 2 + filled**2) > negligible)
    chance = 1.0
    for column in X.values.T:
        # Pairs of different rows only, or a column of distinct values would give 1/n.
        counts = np.unique(column, return_counts=True)[1]
        chance *= (counts * (counts - 1.0)).sum() / (n * (n - 1))
        if chance <= negligible:
            return False
    return True


def first_copy(unit: Centred) -> np.ndarray:
    """For each unit column, the first that equals it up to sign: itself, unless it is a copy."""
    n, d = unit.shape
    prints = unit.tdot(np.random.default_rng(0).standard_normal((n, 4))).astype(float)
    prints *= np.sign(prints[:, :1])
    order = np.argsort(prints.sum(axis=1))
    starts = np.r_[True, abs(np.diff(prints[order], axis=0)).max(axis=1) > 1e-4]
    original = np.empty(d, dtype=int)
    original[order] = np.minimum.reduceat(order, np.flatnonzero(starts))[starts.cumsum() - 1]
    return original


class Overlap:
    """How much of each variable another one accounts for: for two numbers, r squared."""

    def __init__(self, X: Centred, variable: np.ndarray, n_variables: int) -> None:
        self._X, self._variable = X, variable
        self._totals = np.maximum(np.bincount(variable, X.power_sums(2), n_variables), 1e-300)

    def with_variables(self, sources: np.ndarray) -> dict[int, np.ndarray]:
        """For each source, its overlap with every variable. One product serves them all."""
        bases = [self._basis(source) for source in sources]
        loadings = self._X.tdot(np.hstack(bases))
        blocks = np.split(loadings, np.cumsum([basis.shape[1] for basis in bases])[:-1], axis=1)
        return dict(zip(sources.tolist(), map(self._shares, blocks), strict=True))

    def with_directions(self, directions: np.ndarray) -> np.ndarray:
        """Each variable's share of variance along orthogonal directions no longer than 1."""
        return self._shares(self._X.tdot(directions))

    def _basis(self, source: int) -> np.ndarray:
        columns = self._X.columns(np.flatnonzero(self._variable == source)).dense().astype(float)
        values, vectors = np.linalg.eigh(columns.T @ columns)
        independent = values > 1e-5 * values.max(initial=0)
        return columns @ (vectors[:, independent] / np.sqrt(values[independent]))

    def _shares(self, loadings: np.ndarray) -> np.ndarray:
        explained = np.einsum("ij,ij->i", loadings, loadings, dtype=float)
        return np.minimum(
            np.bincount(self._variable, explained, len(self._totals)) / self._totals, 1
        )
