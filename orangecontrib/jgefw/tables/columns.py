"""Which features of a table are scored, and the matrix that a selector gets.

    columns = inspect_columns(data)     # never refuses; has the notes and notices
    matrix = to_matrix(columns)         # raises Unusable
    selector.set_params(categorical_features=matrix.categorical).fit(matrix.X)

Column i of `matrix.X` is feature `columns.used[i]`, and its row i is row `matrix.rows[i]`.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table

from ..progress import SILENT, Reporter
from .inspection.blocks import Extents, extents
from .inspection.identifiers import guess_labels
from .inspection.misreadings import as_notices, find_misreadings
from .notices import Notice, Unusable, counted, listed, named, quoted

EMPTY = "empty"
CONSTANT = "constant"

MIN_ROWS = 4
FEW_ROWS = 20
ROUNDING_ERROR = 8 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Columns:
    """Features are given by their index in `data.domain.attributes`.

    `notes` has the reason for each feature that is left out, and remarks on odd ones that are not.
    `guessed` are those that are left out on a guess, or would be had the user not included them.
    """

    data: Table
    used: np.ndarray
    notes: Mapping[int, str]
    guessed: frozenset[int]
    notices: tuple[Notice, ...]
    extent: Extents


@dataclass(frozen=True, eq=False)
class Scorable:
    """The used columns without the empty rows. `X` may be the table's own array: do not write."""

    X: Any
    categorical: np.ndarray
    rows: np.ndarray
    notices: tuple[Notice, ...]


def inspect_columns(
    data: Table, include: Collection[str] = (), report: Reporter = SILENT
) -> Columns:
    """Decide which features to score. Those named in `include` are not left out on a guess."""
    variables = data.domain.attributes
    extent = extents(data.X, report.part(0, 0.3))
    if not len(data):
        return Columns(data, np.arange(len(variables)), {}, frozenset(), (), extent)

    certain = _without_variation(extent)
    varying = np.setdiff1d(np.arange(len(variables)), list(certain))
    guesses = guess_labels(data, varying, extent, report.part(0.3, 0.8))
    included = {j for j, variable in enumerate(variables) if variable.name in include}
    misreadings = find_misreadings(data, extent, report.part(0.8, 1))

    labels = {j: reason for j, reason in guesses.items() if j not in included}
    notes = {}
    warned = []
    for found in misreadings:
        j = found.feature
        if j in certain or (j in labels and not found.leave_out):
            continue
        if j is not None and found.leave_out:
            guesses[j] = found.note
            labels.pop(j, None)
            if j in included:
                continue
        elif j is not None:
            notes[j] = found.note
        warned.append(found)

    left_out = certain | {j: reason for j, reason in guesses.items() if j not in included}
    for j in np.flatnonzero(extent.n_missing > len(data) / 2).tolist():
        notes.setdefault(j, f"{100 * extent.n_missing[j] // len(data)}% missing")
    notes |= {j: f"{guesses[j]}, scored as you asked" for j in included & guesses.keys()}
    notes |= {j: f"left out: {reason}" for j, reason in left_out.items()}
    notices = (*as_notices(warned), *_table_notices(data, certain | labels))
    used = np.setdiff1d(varying, list(left_out)).astype(int)
    return Columns(data, used, notes, frozenset(guesses), notices, extent)


def to_matrix(columns: Columns) -> Scorable:
    data, used = columns.data, columns.used
    _check_columns(columns)
    X = data.X if len(used) == data.X.shape[1] else data.X[:, used]
    if sp.issparse(X):
        X = X.tocsr()
    n_missing = columns.extent.n_missing[used]
    rows = _rows_with_values(X) if n_missing.all() else np.arange(len(data))
    n_empty = len(data) - len(rows)
    if n_empty:
        X = X[rows]

    notices = []
    n_distinct = _count_distinct_rows(X, FEW_ROWS)
    if n_distinct < MIN_ROWS:
        raise Unusable(
            f"Too few rows differ: the table has {counted(n_distinct, 'distinct row')}, "
            f"and scoring needs at least {MIN_ROWS}."
        )
    if n_distinct < FEW_ROWS:
        text = f"The table has only {n_distinct} distinct rows, which tell features apart poorly."
        notices.append(Notice("warning", text))
    if n_gaps := n_missing.sum() - n_empty * len(used):
        text = f"Gaps ({counted(n_gaps, 'cell')}) were filled for scoring; the output keeps them."
        notices.append(Notice("information", text))
    if n_empty:
        notices.append(Notice("information", f"Scoring skipped {counted(n_empty, 'empty row')}."))
    categorical = np.array([data.domain.attributes[j].is_discrete for j in used])
    return Scorable(X, categorical, rows, tuple(notices))


def _without_variation(extent: Extents) -> dict[int, str]:
    with np.errstate(invalid="ignore", over="ignore"):
        span = extent.high - extent.low
    constant = np.isfinite(span) & (span <= ROUNDING_ERROR * np.abs(extent.high))
    reasons = dict.fromkeys(np.flatnonzero(constant).tolist(), CONSTANT)
    return reasons | dict.fromkeys(np.flatnonzero(np.isnan(extent.low)).tolist(), EMPTY)


def _table_notices(data: Table, left_out: dict[int, str]) -> Iterator[Notice]:
    if left_out:
        variables = data.domain.attributes
        names = [f"{quoted(variables[j].name)} ({left_out[j]})" for j in sorted(left_out)]
        yield Notice("information", f"Left out {listed(names, limit=5)}.")
    if data.has_weights():
        yield Notice(
            "information", "Instance weights are ignored in scoring; the output keeps them."
        )


def _check_columns(columns: Columns) -> None:
    data, used = columns.data, columns.used
    variables = data.domain.attributes
    if len(data) < MIN_ROWS:
        rows = counted(len(data), "row") if len(data) else "no rows"
        raise Unusable(
            f"The table has {rows}; scoring needs at least {MIN_ROWS}.\n"
            "If you expected more, check the sheet chosen in File and any filter on the rows."
        )
    if not variables:
        raise Unusable(
            "The table has no features to score.\n"
            "Targets and meta attributes are not scored; Select Columns can make them features."
        )
    if not len(used) and not columns.guessed:
        raise Unusable("Every feature is constant or empty, so there is nothing to rank.")
    if not len(used):
        raise Unusable("Every feature was left out, so there is nothing to rank; see the notes.")
    if len(used) == 1:
        raise Unusable(
            f"Only one feature, {quoted(variables[used[0]].name)}, can be scored; "
            "ranking needs at least two."
        )
    infinite = used[np.isinf(columns.extent.low[used]) | np.isinf(columns.extent.high[used])]
    if len(infinite):
        raise Unusable(
            f"There are infinite values in {named([variables[j].name for j in infinite])}.\n"
            "Empty those cells in the file, or drop the rows with Select Rows."
        )


def _rows_with_values(X: Any) -> np.ndarray:
    gaps = (X != X).sum(axis=1)  # unlike isnan, this works on sparse matrices too
    return np.flatnonzero(np.asarray(gaps).ravel() < X.shape[1])


def _count_distinct_rows(X: Any, enough: int) -> int:
    seen: set[bytes] = set()
    for i in range(X.shape[0]):
        if sp.issparse(X):
            stored = slice(X.indptr[i], X.indptr[i + 1])
            seen.add(X.indices[stored].tobytes() + X.data[stored].tobytes())
        else:
            seen.add(X[i].tobytes())
        if len(seen) == enough:
            break
    return len(seen)
