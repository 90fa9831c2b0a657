"""A permutation test of whether a table's columns are related to each other at all."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from ..methods.dependence import rank_scores, with_curves
from ..methods.encoding import Encoded
from ..methods.repeats import first_copy
from ..methods.screen import is_common
from ..solver.centred import Centred
from ..solver.progress import Reporter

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
    rows = rng.permutation(n)[: np.clip(_CELLS // d, *_ROWS)]
    Z = rank_scores(Centred.of(encoded.matrix.rows(rows).dense()))
    original = first_copy(Z) == np.arange(d)
    Z, variable = Z.columns(original), encoded.variable[original]
    if 2 * len(variable) <= _MAX_PAIRED:
        Z, source = with_curves(Z)
        variable = variable[source]
    variable = np.unique(variable, return_inverse=True)[1]

    statistics = [_statistics(Z.values.T, variable)]
    for done, shuffled in enumerate(islice(_shuffles(Z.values.T, variable, rng), n_permutations)):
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
    columns: np.ndarray, variable: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Endless shuffles of columns that are in random order; those of one variable stay together."""
    d, n = columns.shape
    n_variables = variable.max() + 1
    rotations = np.lib.stride_tricks.sliding_window_view(np.hstack([columns, columns]), n, axis=1)
    while True:
        if columns.size <= _SHUFFLED_UP_TO:
            orders = rng.permuted(np.tile(np.arange(n), (n_variables, 1)), axis=1)
            yield np.take_along_axis(columns, orders[variable], axis=1)
        else:
            # As exact a test, and far cheaper. It loses a little power: some pairs stay aligned.
            yield rotations[np.arange(d), rng.integers(n, size=n_variables)[variable]]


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
