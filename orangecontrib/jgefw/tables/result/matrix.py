"""The matrix that a selector gets: the used columns, as they were read, in the rows with values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table

from ...linalg.arrays import even_sample
from ...preparation.limits import TooLarge
from ...ranking.steering import Mark
from ..any_table import rows_with_values
from ..notices import Notice, Unusable, counted, named, quoted
from ..reading.columns import Columns
from ..recipe import DEFAULTS, ReadAs, Recipe

MIN_DISTINCT_ROWS = 4
FEW_ROWS = 20
_ROWS_GLANCED_AT = 30


@dataclass(frozen=True, eq=False)
class Scorable:
    """The scored columns in the `rows` that are not empty. `X` may be the table's own array."""

    X: Any
    rows: np.ndarray
    notices: tuple[Notice, ...]


def refuse_if_too_large(data: Table, recipe: Recipe = DEFAULTS) -> None:
    """Before the table is read. Of a dense one, only features that vary in a few rows count."""
    X, unscored = data.X, recipe.marked(Mark.EXCLUDE)
    if sp.issparse(X):
        n_features, n_stored = X.shape[1], X.nnz
    else:
        some = X[even_sample(len(X), _ROWS_GLANCED_AT)]
        low, high = (end.reduce(some, initial=np.nan) for end in (np.fmin, np.fmax))
        n_features, n_stored = np.count_nonzero(low < high), None
    try:
        recipe.selector().check_size(X.shape[0], n_features - len(unscored), n_stored)
    except TooLarge as error:
        raise Unusable(str(error)) from error


def to_matrix(columns: Columns) -> Scorable:
    data, used = columns.data, columns.used
    _check_columns(columns)
    X = columns.scored.read(data)
    features = X if X.shape[1] == len(used) else X[:, : len(used)]
    rows = _rows_to_score(columns, features)
    if len(rows) < len(data):
        X = X[rows]
        features = X[:, : len(used)]
    n_empty = len(data) - columns.n_header_rows - len(rows)
    has_gaps = columns.how or columns.n_missing[used].any()

    notices = []
    n_distinct = _count_distinct_rows(features, FEW_ROWS)
    if n_distinct < MIN_DISTINCT_ROWS:
        raise Unusable(
            f"Too few rows differ: the table has {counted(n_distinct, 'distinct row')}, "
            f"and scoring needs at least {MIN_DISTINCT_ROWS}."
        )
    if n_distinct < FEW_ROWS:
        text = f"The table has only {n_distinct} distinct rows, which tell features apart poorly."
        notices.append(Notice("warning", text))
    if has_gaps and (n_gaps := (features != features).sum()):
        text = (
            f"Gaps ({counted(n_gaps, 'cell')}) were filled for the ranking; the output keeps them."
        )
        notices.append(Notice("information", text))
    if data.has_weights():
        text = "Instance weights are ignored in scoring; the output keeps them."
        notices.append(Notice("information", text))
    if n_empty:
        notices.append(Notice("information", f"Scoring skipped {counted(n_empty, 'empty row')}."))
    return Scorable(X, rows, tuple(notices))


def _rows_to_score(columns: Columns, X: Any) -> np.ndarray:
    n_missing = columns.n_missing
    rows = np.arange(columns.n_header_rows, X.shape[0])
    n_ticks = sum(columns.schema[j].recoding.kind == ReadAs.TICKS for j in columns.how)
    if not n_ticks and (columns.how or n_missing[columns.used].all()):
        return np.intersect1d(rows, rows_with_values(X), assume_unique=True)
    if n_ticks < X.shape[1] and n_missing.all():  # a blank line is not a row without ticks
        return np.intersect1d(rows, rows_with_values(columns.data.X), assume_unique=True)
    return rows


def _check_columns(columns: Columns) -> None:
    data, used = columns.data, columns.used
    variables = data.domain.attributes
    if len(data) < MIN_DISTINCT_ROWS:
        rows = counted(len(data), "row") if len(data) else "no rows"
        raise Unusable(
            f"The table has {rows}; scoring needs at least {MIN_DISTINCT_ROWS}.",
            "If you expected more, check the sheet chosen in File and any filter on the rows.",
        )
    if not variables:
        raise Unusable(
            "The table has no features to score.",
            "Targets and meta attributes are not scored; Select Columns can make them features.",
        )
    if not len(used) and not columns.optional:
        raise Unusable("Every feature is constant or empty, so there is nothing to rank.")
    if not len(used):
        raise Unusable("Every feature was left out, so there is nothing to rank; see the notes.")
    if len(used) == 1:
        raise Unusable(
            f"Only one feature, {quoted(variables[used[0]].name)}, can be scored; "
            "ranking needs at least two."
        )
    infinite = used[columns.is_infinite[used]]
    if len(infinite):
        raise Unusable(
            f"There are infinite values in {named([variables[j].name for j in infinite])}.",
            "Empty those cells in the file, or drop the rows with Select Rows.",
        )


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
