"""A permutation test of whether a table's columns are related to each other at all."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ..linalg.centred import Centred
from ..preparation.encoding import Encoded
from ..preparation.ranks import Ranked
from ..preparation.screen import is_common
from ..progress import Reporter

_MAX_COLUMNS = 10_000
_MAX_PAIRED = 200
_ROWS = (300, 3000)
_CELLS = 200_000
_SHUFFLED_UP_TO = 50_000


def relatedness_p_value(
    encoded: Encoded, n_permutations: int, rng: np.random.Generator, report: Reporter
) -> float:
    """The chance that shuffling each variable separately leaves them looking as related."""
    encoded = encoded.columns(_within_budget(encoded, rng))
    n, d = encoded.matrix.shape
    if len(np.unique(encoded.variable)) < 2:
        return 1.0
    encoded = encoded.rows(rng.permutation(n)[: np.clip(_CELLS // d, *_ROWS)])
    encoded = replace(encoded, matrix=Centred.of(encoded.matrix.dense()))
    ranked = Ranked.of(encoded, report.paused())
    columns = np.flatnonzero(ranked.witness)
    Z = ranked.ranks.columns(columns)
    if 3 * len(columns) <= _MAX_PAIRED:
        Z, columns = ranked.with_shapes(columns)
    variable = np.unique(encoded.variable[columns], return_inverse=True)[1]

    statistics = [_statistics(Z.values.T, variable)]
    shuffles = _shuffles(Z.values.T, variable, ranked.gaps(columns), rng)
    for done, shuffled in enumerate(islice(shuffles, n_permutations)):
        report(done / n_permutations)
        statistics.append(_statistics(shuffled, variable))

    # Treating the real table as one more shuffle keeps the test exact for the best of three.
    table = np.array(statistics)
    extremeness = ((table - table.mean(axis=0)) / (table.std(axis=0) + 1e-12)).max(axis=1)
    return float(np.mean(extremeness >= extremeness[0] - 1e-4))


def _within_budget(encoded: Encoded, rng: np.random.Generator) -> np.ndarray:
    common = np.flatnonzero(is_common(encoded))
    return np.sort(rng.permutation(common)[:_MAX_COLUMNS])


def _shuffles(
    columns: np.ndarray, variable: np.ndarray, gaps: np.ndarray | None, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Endless shuffles, in which one variable's columns stay together and gaps stay in place."""
    d, n = columns.shape
    n_variables = variable.max() + 1
    if gaps is None and columns.size > _SHUFFLED_UP_TO:
        # The rows are in random order, so rotating gives as exact a test, and a far cheaper one.
        # It loses a little power, since some pairs stay aligned.
        rotations = np.lib.stride_tricks.sliding_window_view(np.tile(columns, 2), n, axis=1)
        while True:
            yield rotations[np.arange(d), rng.integers(n, size=n_variables)[variable]]
    missing = np.zeros((d, n), dtype=bool) if gaps is None else gaps.T
    starts = n * np.arange(d)[:, None]
    known_first = starts + np.argsort(missing, axis=1, kind="stable")
    cells = columns.ravel()
    while True:
        keys = rng.random((n_variables, n), dtype=np.float32)[variable] + 2 * missing
        shuffled = np.empty_like(cells)
        shuffled[known_first] = cells[starts + np.argsort(keys, axis=1)]
        yield shuffled.reshape(d, n)


def _statistics(columns: np.ndarray, variable: np.ndarray) -> tuple[float, float, float]:
    """Measures of many weak, several moderate, and one strong correlation. Rows are columns."""
    d, n = columns.shape
    total = None
    if d > _MAX_PAIRED:
        if d > n:
            sums = np.einsum("ij,ij->i", columns @ (columns.T @ columns), columns)
        else:
            sums = ((columns @ columns.T) ** 2).sum(axis=1)
        total = sums.sum(dtype=float)
        likeliest = np.argpartition(sums, -_MAX_PAIRED)[-_MAX_PAIRED:]
        columns, variable = columns[likeliest], variable[likeliest]
    squares = (columns @ columns.T).astype(float) ** 2 * (variable[:, None] != variable)
    return squares.sum() if total is None else total, (squares**3).sum() ** (1 / 3), squares.max()
