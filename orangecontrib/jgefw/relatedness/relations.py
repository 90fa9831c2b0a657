"""Relations between columns that hold by construction, and so are no evidence of structure."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..preparation.prepared import Prepared
from ..preparation.scaling import cells_of
from ..progress import SILENT, Reporter
from ..tuning import FALSE_DISCOVERY_RATE, MIN_SUPPORT, NEARLY_EXACT
from .copies import exact_copies, find_copies

# Limits of time. In a wider table only exact copies are sought.
_MAX_COLUMNS, _MAX_ROWS, _MAX_SUMMED = 1000, 1000, 300
# Any column is a sum of others, unless the rows outnumber them by this many.
_SPARE_ROWS = 10
# Parts are much alike if their correlations have an eigenvalue below this.
_COLLINEAR = 1 / 16
# In steps of a total: rounding alone shifts it from its parts by less than this.
_MAX_SHIFT = 0.75


class Kind(Enum):
    COPY = "the same as its one source, in other units, reversed or rounded"
    SUM = "the sum of its sources"
    MEAN = "the mean of its sources"
    FORMULA = "fixed by its sources in some other way, as a band, a code or a weighted score is"
    REST = "what its sources leave of a fixed total"
    CHOICE = "never ticked together with its sources, as the answers to one question are"


@dataclass(frozen=True)
class Relation:
    """`variable` and `sources` are columns of the table.

    Ticks that most rows lack may exclude each other for any reason. Their relation is no evidence
    either, but that it was made so is not `certain`.
    """

    kind: Kind
    variable: int
    sources: tuple[int, ...]
    certain: bool = True


def find_relations(prepared: Prepared, report: Reporter = SILENT) -> tuple[Relation, ...]:
    """Totals come first, since a copy may be a copy of one."""
    unit = prepared.unit
    telling = unit.support * len(prepared.rows) > MIN_SUPPORT - 0.5
    variable = np.unique(unit.variable[telling])
    if len(variable) > _MAX_COLUMNS:
        single = np.bincount(unit.owner)[unit.owner] == 1
        found = exact_copies(unit, np.flatnonzero(telling & single))
        return tuple(Relation(Kind.COPY, copy.column, (copy.source,)) for copy in found)
    rows, categorical = prepared.raw_rows, prepared.categorical
    cells = cells_of(prepared.raw[rows[:_MAX_ROWS]], variable)
    n_values = np.count_nonzero(np.diff(np.sort(cells), axis=1) > 0, axis=1) + 1
    copies = [
        Relation(Kind.COPY if whole else Kind.FORMULA, int(variable[j]), (int(variable[source]),))
        for j, source, whole in find_copies(cells, n_values, categorical[variable], report.paused())
    ]
    original = ~np.isin(variable, [copy.variable for copy in copies])
    ticked = variable[original & (n_values <= 2)]
    choices = list(_choices(cells_of(prepared.raw, ticked)[:, rows], ticked))
    answers = [j for choice in choices for j in (choice.variable, *choice.sources)]
    numeric = original & ~(categorical[variable] & (n_values > 2))
    totals: dict[int, Relation] = {}
    # A blank may stand for nothing, as where points are shared out or only the best are ranked.
    for blank in (np.nan, 0) if np.isnan(cells).any() else (0,):
        left = numeric & ~np.isin(variable, list(totals))
        if left.sum() > _MAX_SUMMED:
            break
        numbers = np.nan_to_num(cells[left], nan=blank)
        for total in _totals(numbers, variable[left], report.paused(1)):
            is_new = totals.keys().isdisjoint(total.sources) or total.kind is not Kind.REST
            if is_new and not {total.variable, *total.sources} <= {*answers}:
                totals.setdefault(total.variable, total)
    return (*totals.values(), *copies, *choices)


def _totals(cells: np.ndarray, variable: np.ndarray, report: Reporter) -> Iterator[Relation]:
    """Columns that are a linear combination of others, up to rounding."""
    # The gappiest columns are given up until enough rows are complete.
    by_gaps = np.argsort(np.isnan(cells).sum(axis=1), kind="stable")
    complete = ~np.logical_or.accumulate(np.isnan(cells[by_gaps]))
    d = int((complete.sum(axis=1) > np.arange(len(cells)) + _SPARE_ROWS).sum())
    if d < 3:
        return
    cells, variable = cells[by_gaps[:d]][:, complete[d - 1]], variable[by_gaps[:d]]
    unit = _unit_rows(cells)
    R = unit @ unit.T
    # The inverse of the Cholesky factor of the columns so far that are no totals.
    inverse = np.zeros((d, d))
    free: list[int] = []
    # A total follows its parts more than they follow each other, so it comes after them.
    for j in np.argsort((R**2).sum(axis=1), kind="stable"):
        report.stop_if_asked()
        known = inverse[: len(free), : len(free)]
        row = known @ R[free, j]
        left, weights = R[j, j] - row @ row, row @ known
        if left < NEARLY_EXACT:
            needed = weights**2 > max(left, 1e-10) * np.einsum("ij,ij->j", known, known)
            members = np.r_[np.array(free, dtype=int)[needed], j]
            weights_of_all = np.r_[weights[needed], -1]
            if found := _as_total(cells[members], variable[members], weights_of_all):
                yield found
                continue
        if left > 1e-8:
            inverse[len(free), : len(free) + 1] = np.r_[-weights, 1] / np.sqrt(left)
            free.append(j)


def _as_total(cells: np.ndarray, variable: np.ndarray, weights: np.ndarray) -> Relation | None:
    """The relation, if any, behind these weights, under which the unit columns cancel out."""
    if len(variable) < 3:
        return None
    odd = np.flatnonzero(np.sign(weights) * np.sign(weights).sum() <= 0)
    # With reversed parts the signs do not tell the total, which then is the one that weighs most.
    heaviest = np.lexsort((variable, abs(weights / abs(weights).max()).round(6)))[-1]
    steps = np.diff(np.sort(cells))
    rounding = steps.min(axis=1, where=steps > 0, initial=np.inf) + 1e-6 * abs(cells).max(axis=1)
    k = len(variable) - 1
    tried = [(Kind.SUM, odd[0], 1), (Kind.MEAN, odd[0], 1 / k)] if len(odd) == 1 else []
    tried += [(Kind.FORMULA, heaviest, 0)] if len(odd) else [(Kind.REST, heaviest, -1)]
    for kind, total, weight in tried:
        parts = np.delete(np.arange(k + 1), total)
        factors = np.full(k, weight) if weight else _fitted_factors(cells[parts], cells[total])
        errors = cells[total] - factors @ cells[parts]
        allowed = rounding[total] + abs(factors) @ rounding[parts]
        if np.ptp(errors) <= allowed and errors.var() < NEARLY_EXACT * cells[total].var():
            is_shifted = weight > 0 and abs(errors.mean()) > _MAX_SHIFT * rounding[total]
            sources = tuple(sorted(variable[parts].tolist()))
            return Relation(Kind.FORMULA if is_shifted else kind, int(variable[total]), sources)
    return None


def _fitted_factors(parts: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Zeros if the parts are much alike: any band of a spectrum can be made from its neighbors."""
    unit = _unit_rows(parts)
    R = unit @ unit.T
    if np.linalg.eigvalsh(R)[0] < _COLLINEAR:
        return np.zeros(len(parts))
    return np.linalg.solve(R, unit @ (total - total.mean())) / np.einsum("ij,ij->i", unit, parts)


def _choices(cells: np.ndarray, variable: np.ndarray) -> Iterator[Relation]:
    """Two-valued columns of which no row has more than one at its higher value."""
    high, low = (cells == end.reduce(cells, axis=1, keepdims=True) for end in (np.fmax, np.fmin))
    two_valued = (high | low | np.isnan(cells)).all(axis=1)
    ticks, variable = high[two_valued].astype(np.float32), variable[two_valued]
    known = (high | low)[two_valued].astype(np.float32)
    apart = ticks @ ticks.T == 0
    # How often each two would be ticked together by chance.
    shared = ticks @ known.T
    expected = apart * shared * shared.T / np.maximum(known @ known.T, 1)
    free = np.ones(len(ticks), dtype=bool)
    for first in np.argsort(-ticks.sum(axis=1), kind="stable"):
        members, open_, pull = [first], free & apart[first] & free[first], expected[first].copy()
        # Each member was picked from many, some of which keep apart by chance.
        surprise = 0.0
        while open_.any():
            members.append(np.where(open_, pull, -1).argmax())
            surprise += pull[members[-1]] - np.log(len(ticks))
            open_ &= apart[members[-1]]
            pull += expected[members[-1]]
        if surprise > -np.log(FALSE_DISCOVERY_RATE):
            free[members] = False
            *sources, last = sorted(variable[members].tolist())
            is_question = 2 * ticks[members].sum() > known[members].any(axis=0).sum()
            yield Relation(Kind.CHOICE, last, tuple(sources), certain=bool(is_question))


def _unit_rows(cells: np.ndarray) -> np.ndarray:
    """Each row centered and of length 1."""
    centered = cells - cells.mean(axis=1, keepdims=True)
    centered /= np.maximum(abs(centered).max(axis=1, keepdims=True, initial=0), 1e-300)
    return centered / np.maximum(np.linalg.norm(centered, axis=1, keepdims=True), 1e-300)
