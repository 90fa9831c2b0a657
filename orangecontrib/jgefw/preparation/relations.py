"""Relations between columns that hold by construction, and so are no evidence of structure."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np
from scipy.linalg import lapack, solve_triangular
from scipy.sparse.csgraph import connected_components

from ..progress import SILENT, Reporter
from ..tuning import MIN_MEASURED_VALUES, MIN_SUPPORT, ROUNDING_SHARE
from .prepared import Prepared
from .scaling import cells_of

# Wider tables are searched for exact copies alone.
_MAX_COLUMNS = 1000
_MAX_SUMMED = 300
_MAX_ROWS = 1000


class Kind(Enum):
    COPY = "the same as its one source, in other units or rounded"
    SUM = "the sum of its sources"
    MEAN = "the mean of its sources"
    REST = "what its sources leave of a fixed total"
    CHOICE = "never ticked together with its sources, which are other answers to one question"


@dataclass(frozen=True)
class Relation:
    """`variable` and `sources` are columns of the table."""

    kind: Kind
    variable: int
    sources: tuple[int, ...]


def find_relations(prepared: Prepared, report: Reporter = SILENT) -> tuple[Relation, ...]:
    """No source of a copy or a total is itself a copy or a total."""
    unit = prepared.unit
    single = np.bincount(unit.owner)[unit.owner] == 1
    telling = single & (unit.support * len(prepared.rows) > MIN_SUPPORT - 0.5)
    if telling.sum() > _MAX_COLUMNS:
        return tuple(_exact_copies(prepared, telling))
    variable = unit.variable[telling]
    rows = np.searchsorted(prepared.sampled, prepared.rows)
    # Short of its top rows, a rare tick would seem to exclude every other.
    ticks = cells_of(prepared.raw, variable[unit.step[telling] ** 2 * len(rows) > 3.9])[:, rows]
    ticked = variable[unit.step[telling] ** 2 * len(rows) > 3.9]
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MAX_ROWS)).astype(int)]
    numeric = variable[~prepared.categorical[variable]]
    cells = cells_of(prepared.raw[rows], numeric)
    report(0.3)
    copies = list(_copies(cells, numeric, report.part(0.3, 0.8)))
    original = ~np.isin(numeric, [copy.variable for copy in copies])
    totals = list(_totals(cells[original], numeric[original]))
    choices = list(_choices(ticks, ticked, prepared.n_variables))
    answers = {j for choice in choices for j in (choice.variable, *choice.sources)}
    totals = [total for total in totals if total.variable not in answers]
    computed = {total.variable for total in totals}
    return (
        *(copy for copy in copies if copy.sources[0] not in computed),
        *totals,
        *choices,
        *(
            Relation(total.kind, copy.variable, total.sources)
            for copy in copies
            for total in totals
            if copy.sources[0] == total.variable
        ),
    )


def _exact_copies(prepared: Prepared, eligible: np.ndarray) -> Iterator[Relation]:
    """Columns that are equal up to scale and sign, found from a few projections of each."""
    unit = prepared.unit
    n = unit.matrix.shape[0]
    columns = np.flatnonzero(eligible & ~prepared.categorical[unit.variable])
    prints = unit.matrix.tdot(np.random.default_rng(0).standard_normal((n, 4)))[columns]
    prints *= np.sign(prints[:, :1])
    order = np.argsort(prints.sum(axis=1))
    starts = np.flatnonzero(abs(np.diff(prints[order], axis=0)).max(axis=1, initial=0) > 1e-4) + 1
    bounds = np.r_[0, starts, len(order)]
    for run in np.flatnonzero(np.diff(bounds) > 1):
        source, *copies = np.sort(unit.variable[columns[order[bounds[run] : bounds[run + 1]]]])
        if len(np.unique(cells_of(prepared.raw, np.array([source])))) >= MIN_MEASURED_VALUES:
            yield from (Relation(Kind.COPY, int(copy), (int(source),)) for copy in copies)


def _copies(cells: np.ndarray, variable: np.ndarray, report: Reporter) -> Iterator[Relation]:
    """Columns that never put two rows in opposite orders. The finest of them is the source."""
    unit = _unit_rows(cells)[0].astype(np.float32)
    correlations = np.triu(unit @ unit.T, 1)
    first, second = np.nonzero(abs(correlations) > 0.75)
    signs = np.sign(correlations[first, second])
    # Most pairs contradict each other within a few rows, which is far cheaper to see.
    steps = np.sign(np.nan_to_num(np.diff(cells[:, : 2 * _MAX_ROWS], axis=1))).astype(np.float32)
    agree = abs(steps @ steps.T)[first, second] == (abs(steps) @ abs(steps).T)[first, second]
    if not agree.any():
        return
    n_values = np.count_nonzero(np.diff(np.sort(cells), axis=1) > 0, axis=1) + 1
    linked = np.zeros(correlations.shape, dtype=bool)
    for a, b, sign in zip(first[agree], second[agree], signs[agree], strict=True):
        report.stop_if_asked()
        fewer, more = sorted(n_values[[a, b]])
        if fewer > 2 and more >= MIN_MEASURED_VALUES and not linked[:, b].any():
            linked[a, b] = _in_same_order(cells[a], sign * cells[b])
    family = connected_components(linked, directed=False)[1]
    for shared in np.flatnonzero(np.bincount(family) > 1):
        members = np.flatnonzero(family == shared)
        source = members[n_values[members].argmax()]
        for copy in members[members != source]:
            yield Relation(Kind.COPY, int(variable[copy]), (int(variable[source]),))


def _in_same_order(a: np.ndarray, b: np.ndarray) -> bool:
    known = ~np.isnan(a + b)
    a, b = a[known], b[known]
    return len(a) >= MIN_MEASURED_VALUES and bool((np.diff(b[np.lexsort((b, a))]) >= 0).all())


def _totals(cells: np.ndarray, variable: np.ndarray) -> Iterator[Relation]:
    """Columns that are a sum of others with equal weights, up to rounding."""
    # The gappiest columns are given up until enough rows are complete.
    by_gaps = np.argsort(np.isnan(cells).sum(axis=1), kind="stable")
    complete = ~np.logical_or.accumulate(np.isnan(cells[by_gaps]))
    d = int((complete.sum(axis=1) > np.arange(len(cells)) + 2 * MIN_MEASURED_VALUES).sum())
    if not 3 <= d <= _MAX_SUMMED:
        return
    unit, lengths = _unit_rows(cells[by_gaps[:d]][:, complete[d - 1]])
    variable, R = variable[by_gaps[:d]], unit @ unit.T
    # A total follows its parts more than they follow each other, so it comes after them.
    order = np.argsort((R**2).sum(axis=1), kind="stable")
    factor = np.zeros((d, d))
    free: list[int] = []
    for j in order[lengths[order] > 0]:
        k = len(free)
        row = solve_triangular(factor[:k, :k], R[free, j], lower=True) if k else np.empty(0)
        left = 1 - row @ row
        if left < ROUNDING_SHARE:
            inverse = lapack.dtrtri(factor[:k, :k], lower=1)[0]
            weights = row @ inverse
            needed = weights**2 / (inverse**2).sum(axis=0) > max(left, 1e-10)
            parts = np.array(free)[needed]
            weights = np.linalg.solve(R[np.ix_(parts, parts)], R[parts, j])
            if 1 - weights @ R[parts, j] < ROUNDING_SHARE:
                members = np.r_[parts, j]
                if found := _as_total(variable[members], np.r_[weights, -1] / lengths[members]):
                    yield found
            continue
        factor[k, : k + 1] = *row, np.sqrt(left)
        free.append(j)


def _as_total(variable: np.ndarray, weights: np.ndarray) -> Relation | None:
    """The relation, if any, that makes these weights of the variables add up to a constant."""
    if len(variable) < 3:
        return None
    signs = np.sign(weights) * np.sign(np.sign(weights).sum())
    total = int(signs.argmin()) if signs.min() < 0 else len(variable) - 1
    shares = np.delete(weights, total) / -weights[total]
    sources = tuple(sorted(np.delete(variable, total).tolist()))
    for kind, share in (Kind.SUM, 1), (Kind.MEAN, 1 / len(shares)), (Kind.REST, -1):
        if np.allclose(shares, share, rtol=0.05, atol=0):
            return Relation(kind, int(variable[total]), sources)
    return None


def _choices(cells: np.ndarray, variable: np.ndarray, n_variables: int) -> Iterator[Relation]:
    """Two-valued columns of which no row has more than one at its higher value."""
    high, low = (cells == end.reduce(cells, axis=1, keepdims=True) for end in (np.fmax, np.fmin))
    two_valued = (high | low | np.isnan(cells)).all(axis=1)
    ticks, variable = high[two_valued].astype(np.float32), variable[two_valued]
    known = (high | low)[two_valued].astype(np.float32)
    apart = ticks @ ticks.T == 0
    # How often each two would be ticked together by chance.
    shared = ticks @ known.T
    expected = shared * shared.T / np.maximum(known @ known.T, 1)
    free = np.ones(len(ticks), dtype=bool)
    for first in np.argsort(-ticks.sum(axis=1), kind="stable"):
        members, open_ = [first], free & apart[first] & free[first]
        while open_.any():
            members.append(np.flatnonzero(open_)[expected[members][:, open_].sum(axis=0).argmax()])
            open_ &= apart[members[-1]]
        if (
            expected[np.ix_(members, members)].sum() - expected[members, members].sum()
            > 2 * MIN_SUPPORT
        ):
            free[members] = False
            *sources, last = sorted(variable[members].tolist())
            yield Relation(Kind.CHOICE, last, tuple(sources))


def _unit_rows(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row centred and of length 1, with gaps at 0; and the length that it had."""
    gaps = np.isnan(cells)
    means = np.nansum(cells, axis=1, keepdims=True) / np.maximum((~gaps).sum(axis=1), 1)[:, None]
    centred = np.where(gaps, 0, cells - means)
    largest = np.maximum(abs(centred).max(axis=1, keepdims=True, initial=0), 1e-300)
    centred /= largest
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    return centred / np.maximum(lengths, 1e-300), (lengths * largest)[:, 0]
