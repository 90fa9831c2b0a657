"""Tests of whether a column depends on others, against shuffling that column's rows.

Each approximates the permutation distribution from its moments, so nothing here is random, and
the order of rows and columns cannot matter. Columns are centred and of unit length.
"""

import numpy as np
from scipy import special
from sklearn.utils import gen_batches

from ..solver.centred import Centred
from ..solver.progress import SILENT, Reporter

_MIN_CROWD = 6


def rank_scores(X: Centred, report: Reporter = SILENT) -> Centred:
    """Unit columns of centred ranks, with ties averaged. Sparse columns keep their values."""
    if X.is_sparse:
        return X.with_unit_columns()
    n, d = X.shape
    ranks = np.empty((d, n), dtype=np.float32)
    for block in gen_batches(d, max(1, 50_000 // n)):
        report(block.start / d)
        cells = np.ascontiguousarray(X.values.T[block])
        order = (np.argsort(cells, axis=1) + n * np.arange(len(cells))[:, None]).ravel()
        ordered = cells.ravel()[order]
        starts = np.r_[True, ordered[1:] != ordered[:-1]]
        starts[::n] = True
        first = np.flatnonzero(starts)
        lengths = np.diff(first, append=len(starts))
        ranks[block].ravel()[order] = np.repeat(first % n + (lengths - n) / 2, lengths)
    return Centred(ranks.T, np.zeros(d, dtype=np.float32)).with_unit_columns()


def with_curves(Z: Centred) -> tuple[Centred, np.ndarray]:
    """Rank scores followed by their squares, and the column that each came from.

    The squares reveal dependence that has no trend, as in a ring or a parabola.
    """
    n, d = Z.shape
    if Z.is_sparse:
        return Z, np.arange(d)
    squares = Centred.of(Z.values**2).values
    squares -= Z.values * np.einsum("ij,ij->j", squares, Z.values)
    sizes = np.linalg.norm(squares, axis=0)
    # The square of a two-valued column is only that column again.
    curved = np.flatnonzero(sizes > 0.1 / np.sqrt(n))
    both = np.hstack([Z.values, squares[:, curved] / sizes[curved]])
    return Centred.of(both), np.r_[:d, curved]


def crowd_test(
    Z: Centred, variable: np.ndarray, crowd: np.ndarray, report: Reporter = SILENT
) -> np.ndarray:
    """P-values for many weak links: a column's sum of squared correlations with the `crowd`.

    The sum is the quadratic form z'Kz, where K is the crowd's Gram matrix, and leaves out the
    columns of the same variable.
    """
    n, d = Z.shape
    if len(np.unique(variable[crowd])) < _MIN_CROWD:
        return np.ones(d)
    members = Z.columns(crowd)
    by_rows = members.shape[1] > n
    gram = members.row_gram() if by_rows else members.cross(members)
    sums = np.empty(d)
    for block in gen_batches(d, 1000):
        report(block.start / d)
        part = Z.columns(block)
        if by_rows:
            sums[block] = np.einsum("ij,ji->i", part.tdot(gram), part.dense())
        else:
            correlations = gram[block] if crowd.all() else part.cross(members)
            sums[block] = np.einsum("ij,ij->i", correlations, correlations)

    own_sums, n_own = crowd.astype(float), crowd.astype(float)
    for categorical in np.flatnonzero(np.bincount(variable) > 1):
        report(1)
        own = np.flatnonzero(variable == categorical)
        own_sums[own] = Z.columns(own).cross(Z.columns(own)) ** 2 @ crowd[own]
        n_own[own] = crowd[own].sum()

    # The second and third central moments of K's n - 1 eigenvalues, times their number.
    m = n - 1
    level = float(np.trace(gram)) / m
    squares, cubes = (gram**2).sum(dtype=float), (gram @ gram.T * gram).sum(dtype=float)
    second = max(squares - m * level**2, 1e-12)
    third = max(cubes - 3 * level * squares + 2 * m * level**3, 0)
    kurtosis = _excess_kurtosis(Z)
    variance = 2 * second / (m * (m + 2)) + kurtosis * members.power_sums(2, axis=1).var() / n
    z = (sums - own_sums - level + n_own / m) / np.sqrt(variance)
    return _upper_tail(z, np.sqrt(8) * third / second**1.5 + 2 * kurtosis / n)


def pair_test(
    Z: Centred, variable: np.ndarray, tested: np.ndarray, report: Reporter = SILENT
) -> np.ndarray:
    """P-values for one strong link: a column's largest correlation with another variable."""
    n, d = Z.shape
    heaviness = np.maximum(np.sqrt(n) * abs(Z.power_sums(3)), np.sqrt(_excess_kurtosis(Z)))
    # Ranks without ties are uniform, and have a kurtosis of 1.8.
    spread_out = (abs(n * Z.power_sums(4) - 1.8) < 0.1) & (heaviness < 0.1)
    n_partners = np.maximum(d - np.bincount(variable)[variable], 1)
    p = np.ones(d)
    for block in gen_batches(d, 500):
        report(block.start / d)
        columns = block.start + np.flatnonzero(tested[block])
        strength = abs(Z.columns(columns).cross(Z))
        strength[variable[columns, None] == variable] = 0
        partner = strength.argmax(axis=1)
        r = np.minimum(strength[np.arange(len(columns)), partner].astype(float), 1 - 1e-9)
        # Two columns that are seldom unusual correlate strongly through a single coincidence.
        skewness = heaviness[columns] * heaviness[partner] / np.sqrt(n)
        heavy = _upper_tail(r * np.sqrt(n - 1), skewness)
        student = special.stdtr(n - 2, -r * np.sqrt((n - 2) / (1 - r**2)))
        # For plain ranks the truth lies between the two, and the gap matters when rows are few.
        tail = np.where(spread_out[columns] & spread_out[partner], np.sqrt(student * heavy), heavy)
        p[columns] = 2 * tail * n_partners[columns]
    return p


def _excess_kurtosis(Z: Centred) -> np.ndarray:
    return np.maximum(Z.shape[0] * Z.power_sums(4) - 3, 0)


def _upper_tail(z: np.ndarray, skewness: np.ndarray) -> np.ndarray:
    """P(Z > z) for the standardised gamma distribution with that skewness."""
    shape = 4 / np.maximum(skewness, 0.01) ** 2
    return special.gammaincc(shape, np.maximum(shape + z * np.sqrt(shape), 0))
