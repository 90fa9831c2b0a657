"""The noise screen: which variables are related to any other, and so worth fitting."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import false_discovery_control
from sklearn.utils import gen_batches

from ..linalg.centred import Centred
from ..progress import SILENT, Reporter
from .dependence import crowd_test, pair_test
from .encoding import Encoded
from .ranks import Ranked
from .repeats import sample_rows

FALSE_DISCOVERY_RATE = 0.01
MIN_ROWS = 16
_MAX_ROWS = 5000
_MAX_GRAM_SIDE = 2500
_MAX_PAIRED_COLUMNS = 4000


@dataclass(frozen=True)
class Screening:
    """Per encoded column: its variable's status and p-value, and whether the model gets it."""

    status: np.ndarray
    p_values: np.ndarray
    fitted: np.ndarray

    @classmethod
    def skipped(cls, n_columns: int) -> "Screening":
        return cls(np.full(n_columns, "untested"), np.ones(n_columns), np.ones(n_columns, bool))


def screen(encoded: Encoded, rng: np.random.Generator, report: Reporter = SILENT) -> Screening:
    n, d = encoded.matrix.shape
    if n < MIN_ROWS or _count(encoded.variable) < 2:
        return Screening.skipped(d)
    common = is_common(encoded)
    status, p_values, original = np.full(d, "rare", "U8"), np.ones(d), common.copy()
    if common.any():
        tested = encoded.columns(common)
        limit = _MAX_GRAM_SIDE if common.sum() > _MAX_GRAM_SIDE else _MAX_ROWS
        if n > limit:
            tested = tested.rows(sample_rows(n, limit, rng))
        related, p_values[common], original[common] = _test(tested, report.part(0, 0.95))
        humps = ~related
        humps[humps] = has_humps(tested.matrix.columns(humps), report.part(0.95, 1))
        status[common] = np.select([related, humps], ["related", "humps"], "noise")

    # With no related columns the model still runs, on the best that there are.
    choices = (original & (status == "related"), status == "related", original, np.ones(d, bool))
    fitted = next(choice for choice in choices if _count(encoded.variable[choice]) >= 2)
    return Screening(status, p_values, fitted)


def is_common(encoded: Encoded) -> np.ndarray:
    """False where a variable is unusual in so few rows that standardising makes giants of them."""
    return encoded.support >= np.clip(0.02 * encoded.matrix.shape[0], 2, 50)


def _test(encoded: Encoded, report: Reporter) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per column: whether it is related, the p-value, and whether it is not a mere copy."""
    ranked = Ranked.of(encoded, report.part(0, 0.2))
    Z, witness = ranked.ranks, ranked.witness
    variable = np.unique(encoded.variable, return_inverse=True)[1]
    width = np.bincount(variable)[variable]
    columns = np.arange(len(variable))
    source = np.where(witness, columns, ranked.source)

    crowd = witness
    p_crowd = crowd_test(Z, variable, crowd, encoded.gaps, report.part(0.2, 0.4))
    p_pair = _pair_p_values(ranked, variable, p_crowd, report.part(0.4, 0.7))
    for repeat in range(3):
        if repeat:
            p_crowd = crowd_test(
                Z, variable, crowd, encoded.gaps, report.part(0.6 + repeat / 10, 1)
            )
        p = np.ones(variable.max() + 1)
        np.minimum.at(p, variable, 2 * width * np.minimum(p_crowd, p_pair)[source])
        related = (false_discovery_control(np.minimum(p, 1)) <= FALSE_DISCOVERY_RATE)[variable]
        # A crowd with less noise in it makes a sharper test.
        before, crowd = crowd.sum(), related & witness
        if not crowd.any() or abs(crowd.sum() - before) <= 0.1 * before:
            break
    return related, p[variable], np.isin(variable, variable[ranked.source == columns])


def _pair_p_values(
    ranked: Ranked, variable: np.ndarray, p_crowd: np.ndarray, report: Reporter
) -> np.ndarray:
    """Pairs cost d squared, so only the likeliest columns are paired, and only if in doubt."""
    certain = p_crowd < 1e-12
    p = np.where(certain, p_crowd, 1.0)
    pool = np.flatnonzero(ranked.witness)
    pool = pool[np.argsort(p_crowd[pool], kind="stable")[:_MAX_PAIRED_COLUMNS]]
    if certain[pool].all():
        return p
    paired, owner = ranked.ranks.columns(pool), pool
    if 2 * len(pool) <= _MAX_PAIRED_COLUMNS:
        paired, owner = ranked.with_shapes(pool)
    p_paired = pair_test(paired, variable[owner], ~certain[owner], ranked.gaps(owner), report)
    np.minimum.at(p, owner, p_paired * np.bincount(owner)[owner])
    return p


def has_humps(X: Centred, report: Reporter = SILENT) -> np.ndarray:
    """Whether a column's histogram has a deep valley between two peaks."""
    n, d = X.shape
    found = np.zeros(d, dtype=bool)
    if X.is_sparse or d == 0:
        return found
    n_bins, window = 24, 4
    for block in gen_batches(d, max(1, 200_000 // n)):
        report(block.start / d)
        cells = np.sort(X.values.T[block], axis=1)
        low, span = cells[:, :1], np.maximum(cells[:, -1:] - cells[:, :1], 1e-30)
        bins = np.minimum((cells - low) / span * n_bins, n_bins - 1).astype(int)
        bins += n_bins * np.arange(len(cells))[:, None]
        # A spike on one value, as filled gaps make, is not a hump.
        distinct = np.diff(cells, axis=1, prepend=-np.inf) > 0
        weights = np.where(_tie_lengths(distinct) > max(5, n / 10), 0, 1)
        counts = np.bincount(bins.ravel(), weights.ravel(), n_bins * len(cells))
        counts = counts.reshape(-1, n_bins)
        heights = np.lib.stride_tricks.sliding_window_view(counts, window, axis=1).sum(axis=2)
        left = np.maximum.accumulate(heights, axis=1)
        right = np.maximum.accumulate(heights[:, ::-1], axis=1)[:, ::-1]
        peaks = np.minimum(left, right)
        valley = (peaks - heights > 3.3 * np.sqrt(peaks + heights)) & (heights < peaks / 2)
        found[block] = (valley & (peaks > n / 10)).any(axis=1) & (distinct.sum(axis=1) >= 12)
    return found


def _tie_lengths(starts: np.ndarray) -> np.ndarray:
    lengths = np.diff(np.flatnonzero(starts), append=starts.size)
    return np.repeat(lengths, lengths).reshape(starts.shape)


def _count(variable: np.ndarray) -> int:
    return len(np.unique(variable))
