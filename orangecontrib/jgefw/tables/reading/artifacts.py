"""Rules for what a form or a file's maker puts into a table, and would pass for structure."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd
import scipy.sparse as sp

from ...linalg.arrays import even_sample
from ...progress import Reporter
from ..notices import Topic, counted, listed, named, quoted
from ..recipe import ReadAs
from .findings import Finding, Findings, LeftOut, Misreading, Together
from .non_measurements import IDENTIFIER
from .schema import Role
from .summary import Summary
from .wording import PATTERNS

SAME_ANSWERS = (
    "Such rows make unrelated questions look related. "
    "Delete them in the file, or select the other rows in Data Table."
)
SKIPPED = (
    "Questions that only some were asked look related for that reason alone. "
    "Choose the deciding column under Adjust for, or keep those who were asked with Select Rows."
)
REPEATED = (
    "Rows that repeat make unrelated columns look related, and the verdict takes each for new. "
    "Keep one row per subject with Select Rows or Group by."
)

MAX_COLUMNS = 1000  # no form is longer
MAX_CELLS = 1_000_000
MIN_RESPONDENTS = 16
MIN_SUBJECTS = 8
MIN_SKIPPED = 8
MIN_BLOCK = 3
MIN_SERIES = 6
MAX_ANSWERS = 11
MAX_COMPARED = 100
MAX_FILTER_VALUES = 6
MAX_ROWS_NAMED = 30
DOUBTFUL_Z = 2
ALIKE = 0.5
SMALL_SHARE = 0.25


def skipped_blocks(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """The options of a question all hold one value in the rows that another column marks."""
    if not _may_be_a_form(table):
        return
    columns = found.scored(table)
    columns = columns[table.n_values[columns] <= MAX_ANSWERS]
    ticks = {j for j, recoding in found.recodings.items() if recoding.kind == ReadAs.TICKS}
    questions = ["" if j in ticks else _question(table.variables[j].name) for j in columns.tolist()]
    X, blocks = _numbers(table, found, columns), defaultdict(list)
    for j, question in zip(columns.tolist(), questions, strict=True):
        report.stop_if_asked()
        cells = np.nan_to_num(table.X[: len(X), j], nan=np.inf)
        may_decide = j not in ticks and table.n_values[j] <= MAX_FILTER_VALUES
        for value in np.unique(cells) if may_decide else ():
            for run in _constant_runs(X, rows := cells == value, columns, questions):
                if questions[run[0]] != question and _is_skipped(X[:, run], rows):
                    blocks[(*columns[run].tolist(),), j].append(value)
    told: set[int] = set()
    for (block, j), values in sorted(blocks.items(), key=lambda item: -len(item[0][0])):
        if told.isdisjoint(block):
            told.update(block)
            said = [
                "blank" if np.isinf(v) else quoted(table.variables[j].str_val(v)) for v in values
            ]
            yield Misreading(
                f"{named([table.variables[k].name for k in block])} seem to have been asked of "
                f"some rows only, and not where {quoted(table.variables[j].name)} is "
                f"{' or '.join(said)}.",
                SKIPPED,
            )


def _constant_runs(
    X: np.ndarray, rows: np.ndarray, columns: np.ndarray, questions: list[str]
) -> Iterator[list[int]]:
    """Neighboring columns of one question that hold one and the same value in all these rows."""
    some = X[np.flatnonzero(rows)[:MAX_COMPARED]]
    constant = np.flatnonzero((some == some[0]).all(axis=0))
    keys = ((columns[k] - i, questions[k], some[0, k], k) for i, k in enumerate(constant.tolist()))
    runs = ([key[-1] for key in run] for _, run in groupby(keys, lambda key: key[:-1]))
    return (
        run
        for run in runs
        if len(run) >= MIN_BLOCK and min(rows.sum(), (~rows).sum()) >= MIN_SKIPPED
    )


def _is_skipped(block: np.ndarray, rows: np.ndarray) -> bool:
    """Not by chance, and not because the columns are dummies, of which a row has only one."""
    n_filled = (abs(block - block[rows][0]) > 0).sum(axis=1)
    expected = rows.sum() * np.mean(n_filled[~rows] > 0)
    explains = rows.sum() >= SMALL_SHARE * (n_filled == 0).sum()
    return bool(expected >= MIN_SKIPPED and explains and n_filled.max() > 1 > n_filled[rows].max())


def _question(name: str) -> str:
    """An option's name without what tells it from the others, as in `Q5_1` or `Owns [Bell]`."""
    return re.sub(r"\d+\W*$|(?<=[(\[:]).*|(?<= - ).*|(?<=[_.])[^_.]*$", "", name, count=1)


def same_answer_rows(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """Rows with one answer to a whole series of questions, if they alone make some related."""
    if not _may_be_a_form(table):
        return
    columns, series = found.scored(table), defaultdict[object, list[int]](list)
    for j in columns[(table.n_values[columns] > 2) & (table.high[columns] < MAX_ANSWERS)].tolist():
        recoding = found.recodings.get(j)
        if recoding and recoding.kind == ReadAs.ORDERED:
            series[recoding].append(j)
        elif j in table.labels:
            series[table.labels[j]].append(j)
        elif table.is_whole[j] and table.low[j] > -MAX_ANSWERS:
            series[table.high[j]].append(j)
    for members in sorted(series.values(), key=len, reverse=True):
        if len(members) < MIN_SERIES:
            break
        report.stop_if_asked()
        X = _numbers(table, found, np.array(members))
        answered = np.isfinite(X).sum(axis=1) >= max(MIN_SERIES, len(members) / 2)
        same = answered & (np.fmin.reduce(X, axis=1) == np.fmax.reduce(X, axis=1))
        if 1 < same.sum() < len(X) / 2 and _make_relations(X, same):
            rows = [str(row + 1 + table.n_header_rows) for row in np.flatnonzero(same)]
            yield Misreading(
                f"{counted(len(rows), 'row')} give one and the same answer to "
                f"{named([table.variables[j].name for j in members])}: "
                f"rows {listed(rows, MAX_ROWS_NAMED)}.",
                SAME_ANSWERS,
            )
            return


def _make_relations(X: np.ndarray, rows: np.ndarray) -> bool:
    """Whether many questions follow the rest with these rows, and do not without them."""

    def evidence(X: np.ndarray) -> np.ndarray:
        X = _centered(X)
        return _correlations(X, X.sum(axis=1, keepdims=True) - X) * np.sqrt(len(X))

    before, after = evidence(X), evidence(X[~rows])
    made = (before > DOUBTFUL_Z) & (after < DOUBTFUL_Z) & (before - after > DOUBTFUL_Z / 2)
    return bool(made.sum() >= max(MIN_BLOCK, SMALL_SHARE * X.shape[1]))


def repeated_rows(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """Rows of one named subject belong together, and so do those that come again further down."""
    columns = found.scored(table)
    if sp.issparse(table.X) or table.X.shape[0] < 2 * MIN_SUBJECTS or len(columns) < MIN_BLOCK:
        return
    columns = columns[even_sample(len(columns), MAX_COMPARED)]
    X = _numbers(table, found, columns)
    n_features = table.X.shape[1]
    places = [*range(min(n_features, MAX_COLUMNS)), *range(n_features, len(table.variables))]
    names = {j: table.variables[j].name.strip() for j in places}
    subjects = [j for j in places if PATTERNS["subject_name"].fullmatch(names[j])]
    for j in [*subjects, *(j for j in places if PATTERNS["id_name"].search(names[j]))]:
        report.stop_if_asked()
        cells = pd.Series(table.data.get_column(table.variables[j])[table.n_header_rows :])
        # Under pandas 1.5, `==` fails on the read-only text of a locked table.
        subject = pd.factorize(cells.mask(cells.isin([""])))[0]
        n, units = subject.max() + 1, np.where(subject < 0, -1 - np.arange(len(subject)), subject)
        if n >= MIN_RESPONDENTS and _are_alike(X[:, columns != j], subject[: len(X)]):
            yield Together(units, table.variables[j].name)
            yield Misreading(
                f"The rows repeat by {quoted(names[j])}.", REPEATED, topic=Topic.REPEATS
            )
            yield from [LeftOut(j, IDENTIFIER, role=Role.ID)] * (j < n_features)
            return
        # A few values under "animal" may be kinds, but under "animal ID" they are subjects.
        fewest = 2 if PATTERNS["id_name"].search(names[j]) else MIN_SUBJECTS
        if j in subjects and fewest <= n <= (1 - SMALL_SHARE) * (subject >= 0).sum():
            yield Together(units, table.variables[j].name)
            return
    if len(X) >= 2 * MIN_RESPONDENTS and (lag := _lag_of_copies(X)):
        text = f"The rows come again {lag:,} rows further down, as in stacked imputations."
        yield Together(np.arange(table.X.shape[0]) % lag)
        yield Misreading(text, REPEATED, topic=Topic.REPEATS)


def _are_alike(X: np.ndarray, subject: np.ndarray) -> bool:
    """Whether many rows share their subject, -1 for none, and then agree in most columns."""
    order = np.argsort(subject, kind="stable")
    pairs = np.flatnonzero((np.diff(subject[order]) == 0) & (subject[order][1:] >= 0))
    a, b = X[order[pairs]], X[order[pairs + 1]]
    if len(pairs) < SMALL_SHARE * len(X) or np.array_equal(a, b, equal_nan=True):
        return False
    return bool(np.median(_correlations(a, b)) > ALIKE)


def _lag_of_copies(X: np.ndarray) -> int:
    """The distance at which most cells come again, which the first rows' best matches suggest."""
    tallies = (np.unique(cells[np.isfinite(cells)], return_counts=True)[1] for cells in X.T)
    chance = np.array([((tally / max(tally.sum(), 1)) ** 2).sum() for tally in tallies])
    # Where the columns have few values, as in a planned experiment, rows nearly repeat anyway.
    if np.prod(chance) * len(X) > 1 / MIN_RESPONDENTS:
        return 0

    def agreement(lag: int) -> float:
        known = np.isfinite(X[lag:] + X[:-lag]).sum(axis=0)
        expected = known @ chance
        return float(((X[lag:] == X[:-lag]).sum() - expected) / max(known.sum() - expected, 1))

    rest = X[: len(X) - MIN_RESPONDENTS // 2]
    lags = {
        int((rest[i + MIN_RESPONDENTS :] == X[i]).sum(axis=1).argmax()) for i in range(MIN_SERIES)
    }
    for lag in sorted(MIN_RESPONDENTS + lag for lag in lags):
        if agreement(lag) - max(agreement(lag + 1), 0) > ALIKE:
            return 0 if np.array_equal(X[lag:], X[:-lag], equal_nan=True) else lag
    return 0


def _may_be_a_form(table: Summary) -> bool:
    n_rows, n_columns = table.X.shape
    return not sp.issparse(table.X) and n_columns <= MAX_COLUMNS and n_rows >= 2 * MIN_RESPONDENTS


def _numbers(table: Summary, found: Findings, columns: np.ndarray) -> np.ndarray:
    """The first rows of these features, as they are scored."""
    X = table.X[: MAX_CELLS // max(len(columns), 1), columns].astype(float)
    recodings = found.recodings
    for i, j in enumerate(columns.tolist()):
        if j in recodings:
            X[:, i] = recodings[j].apply(table.variables[j], X[:, i])
    return np.where(np.isfinite(X), X, np.nan)


def _centered(X: np.ndarray) -> np.ndarray:
    """With gaps at 0."""
    return np.nan_to_num(X - np.nansum(X, axis=0) / np.maximum(np.isfinite(X).sum(axis=0), 1))


def _correlations(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """Of each column of `A` with the same column of `B`."""
    A, B = (M / np.maximum(abs(M).max(axis=0), 1e-300) for M in (_centered(A), _centered(B)))
    return (A * B).sum(axis=0) / np.sqrt(np.maximum((A * A).sum(axis=0) * (B * B).sum(axis=0), 1))
