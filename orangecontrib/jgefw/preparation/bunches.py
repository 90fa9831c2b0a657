"""Rows that come in bunches, as the visits of one subject do.

A bunch is a few rows that are all far nearer to each other than to any other row. Many small
bunches are repeated measurements, whereas a few large ones are the table's groups.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..linalg.neighbours import nearest_neighbours
from ..progress import SILENT, Reporter
from ..tuning import BUNCH_FREE_SHARE, BUNCH_GAP, MIN_ROWS
from .encoding import Encoded

_MAX_COLUMNS = 100
_MAX_SIZE = 30
_PROBED_ROWS = 60


def first_in_bunch(unit: Encoded, report: Reporter = SILENT) -> np.ndarray:
    """For each row, the first of its bunch; or itself, unless most rows come in bunches."""
    n = unit.matrix.shape[0]
    alone = np.arange(n)
    if n < 2 * MIN_ROWS or len(unit.starts) < 1 / BUNCH_FREE_SHARE:
        return alone
    probed = np.linspace(0, n - 1, _PROBED_ROWS).astype(int)
    points = _without_free_variables(_telling_columns(unit), probed)
    largest = min(_MAX_SIZE, int(np.sqrt(n)), n // MIN_ROWS)
    if _mates(points, probed, largest, report.paused())[1].any(axis=1).mean() < 0.5:
        return alone

    near, is_mate = _mates(points, alone, largest, report)
    first = np.minimum(alone, np.where(is_mate, near, n).min(axis=1))
    # All members of a bunch must agree on who is in it.
    agrees = (is_mate.sum(axis=1) + 1 == np.bincount(first, minlength=n)[first]) & (
        (first[near] == first[:, None]) | ~is_mate
    ).all(axis=1)
    sound = is_mate.any(axis=1) & ~np.isin(first, first[~agrees])
    if sound.mean() < 2 / 3:
        return alone
    rows, places = np.nonzero(is_mate)
    links = sparse.csr_array((np.ones(len(rows)), (rows, near[rows, places])), (n, n))
    _, bunch = connected_components(links.multiply(links.T).tocsr(), directed=False)
    return np.unique(bunch, return_index=True)[1][bunch]


def _telling_columns(unit: Encoded) -> Encoded:
    """Those that vary in most rows; among equals, chosen by their contents and not their order."""
    if len(unit.variable) <= _MAX_COLUMNS:
        return unit
    prints = abs(unit.matrix.tdot(np.sin(np.arange(unit.matrix.shape[0]))))
    return unit.columns(np.sort(np.lexsort((prints, -unit.support.round(1)))[:_MAX_COLUMNS]))


def _without_free_variables(unit: Encoded, rows: np.ndarray) -> np.ndarray:
    """The cells, less the few variables in which rows that agree in the others still differ."""
    cells = np.ascontiguousarray(unit.matrix.dense(), dtype=np.float32)
    n, d = len(cells), len(unit.starts)
    n_free = int(BUNCH_FREE_SHARE * d)
    near = nearest_neighbours(cells, min(n - 1, _MAX_COLUMNS), rows=rows)[0]
    squares = unit.summed(((cells[near] - cells[rows, None]) ** 2).T)
    nearest = np.sort(squares, axis=0)[: d - n_free].sum(axis=0).argmin(axis=0)
    # Two rows taken at random differ by 2 / n.
    differences = squares[:, nearest, np.arange(len(rows))].mean(axis=1) * n / 2
    loosest = np.argsort(-differences, kind="stable")[:n_free]
    free = loosest[differences[loosest] > (BUNCH_GAP**2) * np.median(differences)]
    return cells[:, ~np.isin(unit.owner, free)]


def _mates(
    points: np.ndarray, rows: np.ndarray, largest: int, report: Reporter
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest rows of each of `rows`, and which of them come before a wide gap."""
    near, squares = nearest_neighbours(points, largest + 1, report, rows)
    distances = np.sqrt(squares)
    widest = np.diff(distances, axis=1).argmax(axis=1)[:, None]
    inside, outside = (np.take_along_axis(distances, widest + k, axis=1) for k in (0, 1))
    return near, (np.arange(largest + 1) <= widest) & (outside > BUNCH_GAP * inside)
