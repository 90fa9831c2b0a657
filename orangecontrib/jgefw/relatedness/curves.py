"""Structure without a trend: two columns that form a curve, and heaps within one column.

Both tests give a p-value for each of the evidence's columns.
"""

import numpy as np
from scipy import special
from scipy.stats import rankdata

from ..tuning import MIN_INDEPENDENT_ROWS, NEARLY_EXACT
from .evidence import Evidence

# Limits of time. The more columns there are, the fewer waves each gets.
MAX_CURVED, _ALL_WAVES, _ROWS, _CELLS = 1000, 400, (500, 2500), 250_000
# The numbers of waves that are tried, from a bend to a grid of thirteen by thirteen.
_ORDERS = np.array([2, 4, 7, 12])
# A heap's crest is judged by this share of the values, and a valley by half as many.
_CREST = 0.1


def curve_test(evidence: Evidence, tested: np.ndarray | None = None) -> np.ndarray:
    """A chi-square test on a grid of ranks, with waves in place of bins, as Neyman's is.

    It allows for how many partners there were.
    """
    n, d = evidence.matrix.shape
    p = np.ones(d)
    usable = np.flatnonzero(~evidence.bent[evidence.variable])
    if not 1 < len(usable) <= MAX_CURVED:
        return p
    orders = np.unique(_ORDERS.clip(max=max(_ALL_WAVES // len(usable), 2)))
    sample = evidence.first(int(np.clip(_CELLS // len(usable), *_ROWS)), usable)
    waves, freedom = _waves(sample, orders[-1])
    own = np.arange(len(usable)) if tested is None else np.flatnonzero(tested[usable])
    n = waves.shape[2]
    left, right = waves[own].reshape(-1, n), waves.reshape(-1, n)
    # Each sum is set against its own terms, so that shared gaps and a few rare rows prove nothing.
    squares = freedom * (left @ right.T) ** 2 / np.maximum(left**2 @ right.T**2, 1e-12)
    squares = squares.reshape(len(own), orders[-1], len(usable), orders[-1])
    counts, best = waves.any(axis=2).cumsum(axis=1), np.full(len(own), -np.inf)
    is_partner = sample.family[own, None] != sample.family
    for order in orders:
        df = np.maximum(np.outer(counts[own, order - 1], counts[:, order - 1]), 1)
        # Wilson and Hilferty's normal form of chi-square.
        z = np.cbrt(squares[:, :order, :, :order].sum(axis=(1, 3)) / df) - 1 + 2 / (9 * df)
        best = np.maximum(best, (z * np.sqrt(4.5 * df)).max(1, where=is_partner, initial=-np.inf))
    p[usable[own]] = special.ndtr(-best) * len(orders) * np.maximum(is_partner.sum(axis=1), 1)
    return p.clip(max=1)


def _waves(evidence: Evidence, count: int) -> tuple[np.ndarray, float]:
    """For each column, orthonormal cosines of its ranks, and the share of freedom left in them.

    A gap is 0 in each. A column of few values has as few waves, and zeros for the rest.
    """
    cells = np.ascontiguousarray(evidence.matrix.dense().T)
    known = np.ones(cells.shape, bool) if evidence.gaps is None else ~evidence.gaps.T
    n_known = np.maximum(known.sum(axis=1, keepdims=True), 1).astype(np.float32)
    # Centering leaves equal values unequal in their last digits.
    ranks = rankdata(np.where(known, cells.round(6), np.inf), axis=1).astype(np.float32)
    angles = np.pi * (ranks - 0.5) / n_known
    waves = np.zeros((len(cells), count, cells.shape[1]), np.float32)
    for order in range(count):
        wave = np.cos((order + 1) * angles) * known
        wave -= known * (wave.sum(axis=1, keepdims=True) / n_known)
        before = np.einsum("ij,ij->i", wave, wave)
        wave, earlier = evidence.detrended(wave), waves[:, :order]
        wave -= ((earlier @ wave[:, :, None]).swapaxes(1, 2) @ earlier)[:, 0]
        left = np.einsum("ij,ij->i", wave, wave)
        is_new = left > NEARLY_EXACT * before + 1e-3
        waves[is_new, order] = wave[is_new] / np.sqrt(left[is_new, None])
    return waves, 1 - evidence.strata[1].power(2).sum() / cells.shape[1]


def heap_test(evidence: Evidence) -> np.ndarray:
    """Whether a column's values thin out between two stretches in which they are dense.

    Equal values count once, since zeros and round numbers heap up without any groups. So would
    the few answers of a rating, once they are adjusted.
    """
    d = len(evidence.variable)
    p = np.ones(d)
    if evidence.matrix.basis.shape[1] > 1 or d > MAX_CURVED:
        return p
    for j, cells in enumerate(evidence.first(_ROWS[1], np.arange(d)).matrix.dense().T):
        values = np.unique(cells.round(6)).astype(float)
        if len(values) < 2 * MIN_INDEPENDENT_ROWS or evidence.bent[evidence.variable[j]]:
            continue
        k = round(_CREST * len(values))
        half = (k + 1) // 2
        crests, valleys = ((values[width:] - values[:-width]) / width for width in (k, half))
        below = np.minimum.accumulate(crests)[: -k - half]
        above = np.minimum.accumulate(crests[::-1])[::-1][k + half :]
        ratio = (valleys[k:-k] / np.maximum(below, above)).max()
        p[j] = special.fdtrc(2 * half, 2 * k, ratio) * len(values) ** 2 / (k * half)
    return p.clip(max=1)
