"""Rules for columns that measure nothing: constants, dates, IDs and a survey tool's own."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, TimeVariable, Variable
from scipy.special import pdtr

from ...linalg.arrays import dense
from ...progress import Reporter
from ..notices import listed, quoted
from .answer_places import MAX_LEVELS
from .findings import Finding, Findings, LeftOut, Misreading, Offer
from .schema import Role
from .summary import Labels, Summary, in_blocks
from .wording import PATTERNS

IDENTIFIER = "looks like an ID or a row number"
LIKE_DATE = "looks like a date"

ROUNDING_ERROR = 8 * np.finfo(float).eps
# From 1970 to 2050: in days as spreadsheets count them, and since 1990 in seconds and milliseconds.
DATE_RANGES = np.array([[25_569, 55_000], [6.3e8, 2.5e9], [6.3e11, 2.5e12]])
EARLIEST_DATE, LATEST_DATE = 1900_00_00, 2100_00_00
MIN_IDS = 8
MIN_NAMED_IDS = 10
MOSTLY_DISTINCT = 0.9
MAX_REPEATED_SHARE = 0.05
FALSE_ALARMS_PER_TABLE = 1e-3
# A counter may start again, say for each site, and a sample of the rows has holes in it.
MIN_DISTINCT_SHARE = 0.2
MIN_RISING_SHARE = 0.95
MIN_UNIT_STEP_SHARE = 0.45
MAX_QUESTIONS = 20_000
MIN_ANSWERS_SHARE = 2 / 3
MAX_TOOLS_NAMED = 12


def constant_or_empty(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    with np.errstate(invalid="ignore", over="ignore"):
        span = table.high - table.low
    constant = np.isfinite(span) & (span <= ROUNDING_ERROR * np.abs(table.high))
    for j in np.flatnonzero(constant | (table.n_values == 0)).tolist():
        yield LeftOut(j, "constant" if constant[j] else "empty", is_guess=False)


def dates(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    numeric, axis = found.undecided_numeric(table), time_axis(table)
    for j in numeric.tolist():
        if isinstance(table.variables[j], TimeVariable):
            yield LeftOut(j, "a date or time", role=Role.ID)
        elif j == axis:
            yield LeftOut(j, "the time axis", role=Role.ID)
    for j in numeric[table.low[numeric] > DATE_RANGES.min()].tolist():
        report.stop_if_asked()
        fits = ((DATE_RANGES[:, 0] < table.low[j]) & (table.high[j] < DATE_RANGES[:, 1])).any()
        if (fits and is_named(table.variables[j], "date_name")) or _is_yyyymmdd(table, j):
            yield LeftOut(j, LIKE_DATE, role=Role.ID)
    are_dates = cache(_are_dates)
    for j, labels in found.undecided(table.labels).items():
        if are_dates(labels):
            yield LeftOut(j, LIKE_DATE, role=Role.ID)


def identifiers(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    n_rows, n_values = table.X.shape[0], table.n_values
    n_known = n_rows - table.n_missing
    distinct = n_values >= MOSTLY_DISTINCT * n_known
    ids = [j for j in found.undecided(table.labels) if distinct[j] and n_values[j] >= MIN_IDS]
    ids += [j for j in table.texts if is_named(table.variables[j], "id_name")]

    numeric = found.undecided_numeric(table)
    whole = numeric[(table.is_whole & (table.high >= min(MIN_IDS - 1, n_rows / 2)))[numeric]]
    for j in whole[(distinct | (n_values >= MIN_NAMED_IDS))[whole]].tolist():
        report.stop_if_asked()
        is_id = is_named(table.variables[j], "id_name")
        if is_id and (distinct[j] or _comes_in_runs(table, j)):
            ids.append(j)
        elif is_id or is_named(table.variables[j], "code_name"):
            yield Offer(j, note="may be a code and no measurement")
    varied = n_values >= np.maximum(MIN_IDS, MIN_DISTINCT_SHARE * n_known)
    for columns in in_blocks(whole[varied[whole]], n_rows):
        report.stop_if_asked()
        ids += columns[_are_counters(table, columns, FALSE_ALARMS_PER_TABLE / len(whole))].tolist()
    yield from (LeftOut(j, IDENTIFIER, role=Role.ID) for j in ids)


def survey_tool_columns(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """A name such as "Status" counts only beside others that give the tool away. Words never do."""
    n_features = table.X.shape[1]
    if n_features > MAX_QUESTIONS or sp.issparse(table.X) or is_bag_of_words(table.data.domain):
        return
    names = [re.sub(r"[\W_]+", "", variable.name).lower() for variable in table.variables]
    sure, possible, devices = (
        {j for j, name in enumerate(names) if PATTERNS[pattern].fullmatch(name)}
        for pattern in ("sure_tool_name", "possible_tool_name", "device_name")
    )
    # In a table of phones, the screen is a measurement.
    n_answers = np.sum(table.is_whole & (table.n_values > 2) & (table.n_values <= MAX_LEVELS + 2))
    n_others = n_features - len(devices) - np.sum(table.n_values <= 2)
    is_survey = n_answers > MIN_ANSWERS_SHARE * n_others > 0
    has_progress = any(
        name == "progress" and top == 100 for name, top in zip(names, table.high, strict=False)
    )
    if sure or (has_progress and "finished" in names):
        sure |= possible | devices
    own = [
        table.variables[j].name for j in found.scored(table, sure | devices if is_survey else sure)
    ]
    if found_names := listed(
        [quoted(name) for name in own if name not in found.overruled], MAX_TOOLS_NAMED
    ):
        yield Misreading(
            f"The survey tool's own columns, or weights, may be among the features: {found_names}.",
            "If they are no answers, select them, right-click, and choose Leave Out.",
        )


def is_named(variable: Variable, pattern: str) -> bool:
    return bool(PATTERNS[pattern].search(variable.name.strip()))


def is_bag_of_words(domain: Domain) -> bool:
    return any(variable.attributes.get("bow-feature") for variable in domain.attributes)


def time_axis(table: Summary) -> int | None:
    """The column that a table from the Timeseries add-on names as its time."""
    axis = table.data.attributes.get("time_variable")
    name = getattr(axis, "name", axis)
    is_known = isinstance(name, str) and name in table.data.domain
    return table.variables.index(table.data.domain[name]) if is_known else None


def _comes_in_runs(table: Summary, j: int) -> bool:
    """Each value's rows follow one another, or are as many as most others', as a subject's do."""
    values = dense(table.X[:, j]).ravel()
    sizes = np.unique(values, return_counts=True)[1]
    is_even = np.bincount(sizes)[2:].max(initial=0) >= MOSTLY_DISTINCT * len(sizes)
    return bool(is_even or MOSTLY_DISTINCT * np.count_nonzero(np.diff(values)) < len(sizes))


def _are_dates(labels: Labels) -> bool:
    days = (re.sub(r"[ Tt]\d\d?:\d\d.*", "", label.strip()) for label in labels if label)
    return all(map(PATTERNS["date"].fullmatch, days))


def _is_yyyymmdd(table: Summary, j: int) -> bool:
    if not (table.is_whole[j] and table.low[j] > EARLIEST_DATE and table.high[j] < LATEST_DATE):
        return False
    month, day = np.divmod(dense(table.X[:, j]) % 1_00_00, 100)
    return not ((month < 1) | (month > 12) | (day < 1) | (day > 31)).any()


def _are_counters(table: Summary, columns: np.ndarray, chance: float) -> np.ndarray:
    """Whole numbers that count up, or that repeat too seldom to be measurements."""
    values = dense(table.X[:, columns]).T
    values = np.where(np.abs(values) < 2**53, values, np.nan)
    above_low = np.nan_to_num(values - np.fmin.reduce(values, axis=1)[:, None]).astype(np.int64)
    unit = np.maximum(np.gcd.reduce(above_low, axis=1), 1)

    # Measurements that crowd a short range of whole numbers collide, as birthdays do.
    n_known = table.X.shape[0] - table.n_missing[columns]
    n_repeats = n_known - table.n_values[columns]
    n_possible = np.maximum(above_low.max(axis=1) / unit + 1, 2)
    expected = n_known + n_possible * np.expm1(n_known * np.log1p(-1 / n_possible))
    seldom_repeats = (n_repeats <= MAX_REPEATED_SHARE * n_known) & (
        pdtr(n_repeats, expected) < chance
    )

    steps = np.diff(values, axis=1)
    n_steps = np.isfinite(steps).sum(axis=1)
    rises = (steps > 0).sum(axis=1) >= MIN_RISING_SHARE * n_steps
    by_one = (steps == unit[:, None]).sum(axis=1) > MIN_UNIT_STEP_SHARE * n_steps
    return seldom_repeats | (rises & by_one)
