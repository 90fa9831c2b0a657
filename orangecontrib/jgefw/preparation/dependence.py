"""Tests of whether a column depends on others, against shuffling that column's rows.

Each approximates the permutation distribution from its moments, so nothing here is random, and
the order of rows and columns cannot matter. Columns are centred and of unit length, and 0 at
their `gaps`. Columns that share their gaps correlate more widely by chance: fewer rows count.
"""

import numpy as np
from scipy import special
from sklearn.utils import gen_batches

from ..linalg.centred import Centred
from ..progress import SILENT, Reporter

_MIN_CROWD = 6


def crowd_test(
    Z: Centred,
    variable: np.ndarray,
    crowd: np.ndarray,
    gaps: np.ndarray | None = None,
    report: Reporter = SILENT,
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
    diagonal = members.power_sums(2, axis=1)
    variance = 2 * second / (m * (m + 2)) + kurtosis * diagonal.var() / n
    expected = level - n_own / m
    if gaps is not None:
        shares = _known_shares(gaps)
        with_gaps = (n / m) * (diagonal.astype(np.float32) @ shares - n_own * shares.max(axis=0))
        variance *= np.maximum(with_gaps / np.maximum(expected, 1e-12), 1) ** 2
        expected = with_gaps
    z = (sums - own_sums - expected) / np.sqrt(variance)
    return _upper_tail(z, np.sqrt(8) * third / second**1.5 + 2 * kurtosis / n)


def pair_test(
    Z: Centred,
    variable: np.ndarray,
    tested: np.ndarray,
    gaps: np.ndarray | None = None,
    report: Reporter = SILENT,
) -> np.ndarray:
    """P-values for one strong link: a column's largest correlation with another variable."""
    n, d = Z.shape
    heaviness = np.maximum(np.sqrt(n) * abs(Z.power_sums(3)), np.sqrt(_excess_kurtosis(Z)))
    # Ranks without ties are uniform, and have a kurtosis of 1.8.
    spread_out = (abs(n * Z.power_sums(4) - 1.8) < 0.1) & (heaviness < 0.1)
    n_partners = np.maximum(d - np.bincount(variable)[variable], 1)
    shares = None if gaps is None else _known_shares(gaps)
    p = np.ones(d)
    for block in gen_batches(d, 500):
        report(block.start / d)
        columns = block.start + np.flatnonzero(tested[block])
        strength = abs(Z.columns(columns).cross(Z))
        if shares is not None:
            strength /= np.sqrt(np.maximum(n * shares[:, columns].T @ shares, 1))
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


def _known_shares(gaps: np.ndarray) -> np.ndarray:
    """Each cell's share of its column's known cells."""
    known = (~gaps).astype(np.float32)
    return known / np.maximum(known.sum(axis=0), 1)


def _excess_kurtosis(Z: Centred) -> np.ndarray:
    return np.maximum(Z.shape[0] * Z.power_sums(4) - 3, 0)


def _upper_tail(z: np.ndarray, skewness: np.ndarray) -> np.ndarray:
    """P(Z > z) for the standardised gamma distribution with that skewness."""
    shape = 4 / np.maximum(skewness, 0.01) ** 2
    return special.gammaincc(shape, np.maximum(shape + z * np.sqrt(shape), 0))
