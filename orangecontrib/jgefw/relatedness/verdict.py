"""A permutation test of whether a table's columns are related to each other at all."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..progress import Reporter
from ..tuning import CURVES_PART
from .curves import curve_test, heap_test
from .evidence import Evidence

# Limits of time. A glance at a few columns and rows is enough for most tables.
_PILOTS = ((60, 300), (1000, 500))
_SHUFFLES_PER_PILOT = 19
_MAX_COLUMNS = 10_000
_MAX_COMPARED = 200
_ROWS = (300, 3000)
_CELLS = 200_000
_SHUFFLED_UP_TO = 50_000
# No shuffle comes near this many standard deviations, so a glance raises no false alarms.
_OVERWHELMING = 12


def relatedness_p_value(
    evidence: Evidence, n_permutations: int, rng: np.random.Generator, report: Reporter
) -> float:
    """The chance that shuffling each variable separately leaves them looking as related.

    Or, if that is far smaller, the chance of such a curve or such heaps.
    """
    n, d = evidence.matrix.shape
    for n_columns, n_rows in _PILOTS:
        if d <= n_columns and n <= n_rows:
            break
        pilot = _sample(evidence, n_columns, n_rows, rng)
        totals = _statistics(pilot, _SHUFFLES_PER_PILOT, rng, report.paused())[:, 0]
        if totals[0] > totals[1:].mean() + _OVERWHELMING * totals[1:].std():
            return 1 / (1 + n_permutations)
    d = min(d, _MAX_COLUMNS)
    sample = _sample(evidence, d, int(np.clip(_CELLS // max(d, 1), *_ROWS)), rng)
    table = _statistics(sample, n_permutations, rng, report)
    # Treating the real table as one more shuffle keeps the test exact for the best of three.
    extremeness = ((table - table.mean(axis=0)) / (table.std(axis=0) + 1e-12)).max(axis=1)
    p, least = float(np.mean(extremeness >= extremeness[0] - 1e-4)), 1 / (1 + n_permutations)
    if p > least and d:
        shaped = np.minimum(curve_test(evidence), 2 * heap_test(evidence)).min(initial=1)
        p = min(p, max(CURVES_PART * len(evidence.variable) * float(shaped), least))
    return p


def _sample(evidence: Evidence, n_columns: int, n_rows: int, rng: np.random.Generator) -> Evidence:
    n, d = evidence.matrix.shape
    # Columns that vary in many rows say most, and shuffling does not change which they are.
    columns = np.sort(np.lexsort((rng.random(d), -evidence.support.round(1)))[:n_columns])
    sample = evidence.columns(columns).rows(rng.permutation(n)[:n_rows])
    # One row that is extreme in every column moves all their means the same way.
    oddness = (sample.matrix.dense() ** 2).sum(axis=1)
    return sample.rows(np.delete(np.arange(len(oddness)), oddness.argmax())) if n > 3 else sample


def _statistics(
    evidence: Evidence, n_permutations: int, rng: np.random.Generator, report: Reporter
) -> np.ndarray:
    """A row of three for the table itself, and one for each shuffle."""
    family = np.unique(evidence.family, return_inverse=True)[1]
    if family.max(initial=0) == 0:
        return np.zeros((1 + n_permutations, 3))

    def detrended(columns: np.ndarray) -> np.ndarray:
        if (left := evidence.detrended(columns)) is columns:
            return columns
        return left / np.maximum(np.linalg.norm(left, axis=1, keepdims=True), 1e-6)

    columns = detrended(evidence.matrix.dense().T)
    rows = [_measures(columns, family)]
    shuffles = _shuffles(columns, family, evidence.gaps, evidence.strata[0], rng)
    for done, shuffled in enumerate(islice(shuffles, n_permutations)):
        report(done / n_permutations)
        rows.append(_measures(detrended(shuffled), family))
    return np.array(rows)


def _shuffles(
    columns: np.ndarray,
    family: np.ndarray,
    gaps: np.ndarray | None,
    strata: np.ndarray,
    rng: np.random.Generator,
) -> Iterator[np.ndarray]:
    """Endless shuffles within strata. A family's columns stay together, and gaps stay in place."""
    d, n = columns.shape
    n_families = family.max() + 1
    if gaps is None and not strata.any() and columns.size > _SHUFFLED_UP_TO:
        # The rows are in random order, so rotating gives as exact a test, and a far cheaper one.
        # It loses a little power, since some pairs stay aligned.
        rotations = np.lib.stride_tricks.sliding_window_view(np.tile(columns, 2), n, axis=1)
        while True:
            yield rotations[np.arange(d), rng.integers(n, size=n_families)[family]]
    blocks = (4 * strata + 2 * (np.zeros((d, n)) if gaps is None else gaps.T)).astype(np.float32)
    starts = n * np.arange(d)[:, None]
    by_block = starts + np.argsort(blocks, axis=1, kind="stable")
    cells = columns.ravel()
    while True:
        keys = rng.random((n_families, n), dtype=np.float32)[family] + blocks
        shuffled = np.empty_like(cells)
        shuffled[by_block] = cells[starts + np.argsort(keys, axis=1)]
        yield shuffled.reshape(d, n)


def _measures(columns: np.ndarray, family: np.ndarray) -> tuple[float, float, float]:
    """Of many weak, several moderate, and one strong correlation. Rows are columns.

    What a row of the table shares with itself is left out, so that no single one decides.
    """
    d, n = columns.shape
    squares, total = columns**2, None
    if d > _MAX_COMPARED:
        if d > n:
            sums = np.einsum("ij,ij->i", columns @ (columns.T @ columns), columns)
        else:
            sums = ((columns @ columns.T) ** 2).sum(axis=1)
        sums -= squares @ squares.sum(axis=0)
        total = sums.sum(dtype=float)
        likeliest = np.argpartition(sums, -_MAX_COMPARED)[-_MAX_COMPARED:]
        columns, squares, family = columns[likeliest], squares[likeliest], family[likeliest]
    shared = ((columns @ columns.T) ** 2 - squares @ squares.T).astype(float)
    shared *= family[:, None] != family
    cubes = np.cbrt(np.vdot(shared, shared * shared))
    return shared.sum() if total is None else total, cubes, shared.max()
