"""Rules for the numeric features together: a row of totals, drift, uneven size."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import scipy.sparse as sp
from Orange.data import TimeVariable

from ...linalg.arrays import dense
from ...progress import Reporter
from ..notices import Notice, Topic, named, quoted
from .findings import Finding, Findings, Misreading, Together
from .missing_codes import MAX_RATING
from .non_measurements import MIN_RISING_SHARE, time_axis
from .shapes import rank_correlations
from .summary import LAST_ROWS, SAMPLE_ROWS, Summary, every_nth, filled

DRIFT = (
    "Score the changes from row to row, which Difference in the Timeseries add-on gives. "
    "If each column is the curve of one sample, use Transpose instead."
)
TOTALS = "Delete the row in the file, or drop it with Select Rows."
OVERALL_SIZE = Notice(
    "information",
    "Most features follow the row's overall size, such as its total count or its brightness.",
    'If size is not what you are after, tick "Overall size" under "Adjust for".',
)

COLUMNS_READ = 1000
MIN_ROWS_FOR_TRENDS = 20
TOTAL_TOLERANCE = 1e-3
MIN_SUMMED_CELLS = 3

DRIFT_ROWS_READ, DRIFT_COLUMNS_READ = 2000, 200
DRIFT_LAG = 3  # rows, which a drift outlasts
MIN_STRETCHES = 5
MIN_PERSISTENCE = 0.5
MAX_UNDOING = -0.25
MIN_USUAL_STEP = 0.35  # deviations; less, and a few jumps do the moving
MAX_CHANGING_TOGETHER = 0.4
MIN_DRIFTING, MIN_DRIFTING_SHARE = 3, 0.3

MIN_COLUMNS_FOR_SIZE = 20
MIN_COLUMNS_OF_COUNTS = 100
MAX_FILLED_SHARE = 0.5
MIN_SIZE_RATIO = 2
MIN_ERRORS = 4
MIN_FILLED_SHARE = 0.25
POOLED_CELLS = 20_000_000
MAX_NEGATIVE_SHARE = 0.05
MIN_CORRELATION_WITH_SIZE = 0.3
MIN_SHARE_FOLLOWING = 0.75


def row_of_totals(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    X, numeric = table.data.X, found.undecided_numeric(table)
    if X.shape[0] < LAST_ROWS or sp.issparse(X):
        return
    for row, word in table.totals.items():
        yield Misreading(f"Row {row + 1} says {quoted(word)}, which is no answer.", TOTALS)
        return
    known = np.flatnonzero(np.isfinite(X[-LAST_ROWS:, numeric]).any(axis=1))
    if not len(known):
        return
    row = len(X) - LAST_ROWS + known[-1]
    last, sums = X[row, numeric], np.sum(X[:row], axis=0, where=np.isfinite(X[:row]))[numeric]
    telling = np.isfinite(last) & (sums != 0)
    summed = numeric[telling & np.isclose(last, sums, rtol=TOTAL_TOLERANCE, atol=0)]
    names = [
        table.variables[j].name for j in summed if np.count_nonzero(X[:row, j]) >= MIN_SUMMED_CELLS
    ]
    if names and 2 * len(summed) >= telling.sum():
        yield Misreading(f"The last row ({row + 1}) looks like a total of {named(names)}.", TOTALS)


def drifting_rows(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """Each row goes on from the one before. In a table sorted by class it starts afresh."""
    numeric = found.undecided_numeric(table)
    numeric = every_nth(numeric[table.n_values[numeric] > MAX_RATING + 1], DRIFT_COLUMNS_READ)
    is_small = len(numeric) < MIN_DRIFTING or table.X.shape[0] < MIN_ROWS_FOR_TRENDS
    if is_small or found.has(Topic.TRANSPOSED):
        return
    X = np.column_stack([*map(_without_typos, dense(table.X[:DRIFT_ROWS_READ, numeric]).T)])
    is_timed = _is_timed(table)
    memories = np.array([_memory(column[np.isfinite(column)], is_timed) for column in X.T])
    drifts = memories > 0
    if drifts.sum() < max(MIN_DRIFTING, MIN_DRIFTING_SHARE * len(numeric)):
        return
    # A stretch is as long as it takes to get two independent rows.
    n, memory = table.X.shape[0], np.median(memories[drifts])
    yield Together(max(int(n * (1 - memory) / (1 + memory) / 2), MIN_STRETCHES) * np.arange(n) // n)
    # Columns that also change together are truly related, as the bands of a spectrum are.
    own = filled(np.diff(X[:, drifts], axis=0))
    if np.median(abs(rank_correlations(own, np.roll(own, 1, axis=1)))) < MAX_CHANGING_TOGETHER:
        names = named([table.variables[j].name for j in numeric[drifts]])
        yield Misreading(
            f"The rows seem to be in time order, and {names} drift along them. "
            "Columns that drift look related even if they are not.",
            DRIFT,
            topic=Topic.DRIFT,
        )


def _memory(series: np.ndarray, is_timed: bool) -> float:
    """The correlation of each value with the next, or 0 if the series does not drift."""
    if len(series) < MIN_ROWS_FOR_TRENDS / 2:
        return 0
    series = series[:, None]
    steps = np.diff(series, axis=0)
    if not rank_correlations(series[DRIFT_LAG:], series[:-DRIFT_LAG]) > MIN_PERSISTENCE:
        return 0
    # Scatter about a level undoes each step with the next, which makes them correlate at -0.5.
    goes_on = rank_correlations(steps[1:], steps[:-1]) > MAX_UNDOING
    is_gradual = np.median(abs(steps)) > MIN_USUAL_STEP * steps.std()
    drifts = is_gradual and (goes_on or is_timed)
    return rank_correlations(series[1:], series[:-1])[0] if drifts else 0


def _without_typos(column: np.ndarray) -> np.ndarray:
    """Scaled to at most 1, with gaps for the two smallest and the two largest values."""
    ordered = np.sort(column[np.isfinite(column)])
    low, high = ordered[[2, -3]] if len(ordered) > 4 else (0, 0)
    return np.where((column >= low) & (column <= high), column, np.nan) / (max(-low, high) or 1)


def overall_size(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """The rows' totals differ, and most columns rise with the total of the others."""
    numeric = found.undecided_numeric(table)
    is_small = len(numeric) < MIN_COLUMNS_FOR_SIZE or table.X.shape[0] < MIN_ROWS_FOR_TRENDS
    if is_small or found.recipe.adjust_size or found.has(Topic.TRANSPOSED):
        return
    X = table.sample(every_nth(numeric, COLUMNS_READ))
    # Where numbers can be negative, or are ratings, a row's total is not a size.
    if np.mean(X < 0) > MAX_NEGATIVE_SHARE or not X.any():
        return
    if np.mean(X != 0) < MAX_FILLED_SHARE and len(numeric) >= MIN_COLUMNS_OF_COUNTS:
        X = _pooled(table, numeric)
        short, long = np.quantile(X.sum(axis=1), [0.1, 0.9])
        likeness = rank_correlations(X[:, :1], X[:, 1:])[0]
        has_size = long > MIN_SIZE_RATIO * short and likeness * np.sqrt(len(X)) > MIN_ERRORS
    else:
        are_ratings = X.max() <= MAX_RATING and (X.round() == X).all()
        X = X[:, np.mean(X != 0, axis=0) > MIN_FILLED_SHARE] / abs(X).max()
        rising = rank_correlations(X, X.sum(axis=1, keepdims=True) - X) > MIN_CORRELATION_WITH_SIZE
        is_enough = not are_ratings and X.shape[1] >= MIN_COLUMNS_FOR_SIZE
        has_size = is_enough and rising.mean() >= MIN_SHARE_FOLLOWING
    if has_size:
        yield OVERALL_SIZE


def _pooled(table: Summary, columns: np.ndarray) -> np.ndarray:
    """Totals of two halves. One rare word says little of a document's length, but many do."""
    n_rows = min(SAMPLE_ROWS, max(MIN_ROWS_FOR_TRENDS, POOLED_CELLS // len(columns)))
    X = sp.csr_matrix(table.X[every_nth(np.arange(table.X.shape[0]), n_rows)])
    X.data = np.where(np.isfinite(X.data), X.data, 0)
    halves = np.zeros((X.shape[1], 2))
    halves[columns[::2], 0] = halves[columns[1::2], 1] = 1 / len(columns)
    return X @ halves


def _is_timed(table: Summary) -> bool:
    times = (v for v in table.variables if isinstance(v, TimeVariable))
    firsts = (table.data.get_column(v)[:DRIFT_ROWS_READ].astype(float) for v in islice(times, 2))
    in_order = any(abs(np.mean(np.sign(np.diff(t)))) > MIN_RISING_SHARE for t in firsts)
    return in_order or time_axis(table) is not None
