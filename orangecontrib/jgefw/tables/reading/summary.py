"""One pass over a table, dense or sparse, that tells the rules what each column holds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Table, Variable

from ...linalg.arrays import Matrix, dense
from ...progress import Reporter
from .wording import WORDS

Labels = tuple[str, ...]

BLOCK_CELLS = 1_000_000
VALUES_AT_EACH_END = 10
TEXT_ROWS = 2000
SAMPLE_ROWS = 500
LAST_ROWS = 5  # a spreadsheet may have empty rows or a footnote below its totals


@dataclass(frozen=True, eq=False)
class Summary:
    """A column is an index into `variables`: the features, then the targets, then the metas.

    The arrays have an entry for each feature, and describe `X`, the rows below any header rows.
    `labels` are those of the categorical features, with "" for any that only a header row has,
    or only one of the last rows, which are then among the `totals` with that word.
    `texts` are the first filled cells of the text metas.
    """

    data: Table
    n_header_rows: int
    variables: tuple[Variable, ...]
    X: Matrix
    is_numeric: np.ndarray
    is_whole: np.ndarray
    low: np.ndarray
    high: np.ndarray
    n_missing: np.ndarray
    n_values: np.ndarray
    labels: dict[int, Labels]
    totals: dict[int, str]
    texts: dict[int, Labels]
    values: np.ndarray  # of all features in a row; each one's are from its `start` to its `stop`
    counts: np.ndarray
    start: np.ndarray
    stop: np.ndarray

    def tally(self, j: int) -> tuple[np.ndarray, np.ndarray]:
        """The distinct values, ascending, and their counts.

        Of many numbers only both ends are kept; the last of the lower end counts those between.
        """
        own = slice(self.start[j], self.stop[j])
        return self.values[own], self.counts[own]

    def sample(self, columns: np.ndarray) -> np.ndarray:
        """Some rows of these features, with the gaps filled."""
        rows = every_nth(np.arange(self.X.shape[0]), SAMPLE_ROWS)
        return filled(dense(self.X[np.ix_(rows, columns)]))

    def cells(self, j: int, n_rows: int | None = None) -> Iterator[str]:
        """Any column's first cells as text, header rows included. A gap is ""."""
        variable, data = self.variables[j], self.data
        for part in (data.X, data.Y if data.Y.ndim == 2 else data.Y[:, None], data.metas):
            if j < part.shape[1]:
                break
            j -= part.shape[1]
        for cell in dense(part[:n_rows, j : j + 1]).ravel():
            if cell is None or cell != cell:
                yield ""
            else:
                yield (variable.values[int(cell)] if variable.is_discrete else str(cell)).strip()


def summarize(data: Table, n_header_rows: int, report: Reporter) -> Summary:
    features, variables = data.domain.attributes, data.domain.variables + data.domain.metas
    X = data.X[n_header_rows:] if n_header_rows else data.X
    X = X.tocsc() if sp.issparse(X) else X
    # Many times faster than `is_continuous`, which tells on half a million features.
    is_numeric = np.array([isinstance(v, ContinuousVariable) for v in features], dtype=bool)
    labels = {j: features[j].values for j in np.flatnonzero(~is_numeric).tolist()}
    room = np.full(len(features), 2 * VALUES_AT_EACH_END)
    room[~is_numeric] = [len(key) for key in labels.values()]
    start = np.cumsum(room) - room
    values, counts = np.zeros(room.sum()), np.zeros(room.sum(), dtype=np.int32)
    low, high = np.full((2, len(features)), np.nan)
    n_missing, n_values = np.zeros((2, len(features)), dtype=int)
    is_whole = np.zeros(len(features), dtype=bool)

    for columns, block, n_unstored in _sorted_blocks(X, report):
        is_new = ~np.isnan(block)
        n_known = np.count_nonzero(is_new, axis=1)
        is_whole[columns] = np.count_nonzero(block == np.floor(block), axis=1) == n_known
        low[columns], high[columns] = block[:, 0], block[np.arange(len(block)), n_known - 1]
        n_missing[columns] = X.shape[0] - n_known - n_unstored
        is_new[:, 1:] &= block[:, 1:] != block[:, :-1]
        n_values[columns] = np.count_nonzero(is_new, axis=1)
        i, place, at = _ends(is_new, n_values[columns], room[columns])
        kept = values[start[columns[i]] + place] = block[i, at]
        n_below = at + n_unstored[i] * (kept > 0)
        n_up_to = np.where(np.roll(place, -1), np.roll(n_below, -1), (n_known + n_unstored)[i])
        counts[start[columns[i]] + place] = n_up_to - n_below

    stop = start + np.minimum(n_values, room)
    for j in labels if n_header_rows else ():
        unused = set(dense(data.X[:n_header_rows, j]).ravel()) - set(values[start[j] : stop[j]])
        labels[j] = tuple("" if code in unused else s for code, s in enumerate(labels[j]))
    texts: dict[int, Labels] = {}
    table = Summary(
        data, n_header_rows, variables, X, is_numeric, is_whole, low, high, n_missing, n_values,
        labels, _take_totals(data, labels), texts, values, counts, start, stop,
    )  # fmt: skip
    for j, meta in enumerate(data.domain.metas, start=len(data.domain.variables)):
        report(1)
        if meta.is_string:
            texts[j] = tuple(filter(None, list(table.cells(j, TEXT_ROWS))[n_header_rows:]))
    return table


def _take_totals(data: Table, labels: dict[int, Labels]) -> dict[int, str]:
    """Among answers, "Total" would be taken for "Totally"."""
    totals = {}
    for own, columns in by_labels(labels).items():
        words = [word for word in own if word.strip().casefold() in WORDS["totals"]]
        for j, word in product(columns, words):
            rows = np.flatnonzero(dense(data.X[:, j]).ravel() == own.index(word))
            if len(rows) == 1 and rows[0] >= len(data) - LAST_ROWS:
                totals[int(rows[0])], labels[j] = word, tuple(s * (s != word) for s in own)
    return totals


def by_labels(columns: Mapping[int, Labels]) -> dict[Labels, list[int]]:
    sharing = defaultdict(list)
    for j, labels in columns.items():
        sharing[labels].append(j)
    return sharing


def filled(X: np.ndarray) -> np.ndarray:
    if np.isfinite(X).all():
        return X
    return np.where(np.isfinite(X), X, np.ma.median(np.ma.masked_invalid(X), axis=0).filled(0))


def in_blocks(columns: np.ndarray, n_rows: int) -> list[np.ndarray]:
    """So few columns at a time that a dense copy of them is small."""
    step = max(1, BLOCK_CELLS // max(1, n_rows))
    return [columns[first : first + step] for first in range(0, len(columns), step)]


def every_nth(items: np.ndarray, limit: int) -> np.ndarray:
    """At most `limit` of them, at one fixed step."""
    return items[:: max(1, -(-len(items) // limit))]


def _sorted_blocks(X: Matrix, report: Reporter) -> Iterator[tuple[Any, ...]]:
    """A few columns, a sorted row for each, and how many zeros that row lacks.

    A sparse column's row has its stored cells and one zero, padded with NaN to a power of two.
    """
    n_rows, n_columns = X.shape
    n_stored = np.diff(X.indptr) if sp.issparse(X) else np.full(n_columns, n_rows)
    widths = 2 ** np.frexp(n_stored)[1] if sp.issparse(X) else n_stored
    blocks = [b for w in np.unique(widths) for b in in_blocks(np.flatnonzero(widths == w), w)]
    blocks = blocks if n_rows else []
    for done, columns in enumerate(blocks):
        report(done / len(blocks))
        n_zeros = n_rows - n_stored[columns]
        if sp.issparse(X):
            block = np.full((len(columns), widths[columns[0]]), np.nan)
            block[np.arange(block.shape[1]) < n_stored[columns, None]] = X[:, columns].data
            block[n_zeros > 0, -1] = 0
        else:
            is_run = columns[-1] - columns[0] < len(columns)  # a slice is copied much faster
            some = X[:, columns[0] : columns[-1] + 1] if is_run else X[:, columns]
            block = np.array(some.T, dtype=float, order="C")
        block.sort()
        yield columns, block, np.maximum(n_zeros - 1, 0)


def _ends(is_new: np.ndarray, n_values: np.ndarray, room: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each value that there is room for: its row, its place among those, and its first cell."""
    i, place = np.nonzero(np.arange(room.max()) < np.minimum(n_values, room)[:, None])
    n_skipped = np.maximum(n_values - room, 0)[i] * (place >= VALUES_AT_EACH_END)
    first = (np.cumsum(n_values) - n_values)[i]
    return i, place, np.flatnonzero(is_new)[first + place + n_skipped] - i * is_new.shape[1]
