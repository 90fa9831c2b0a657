"""How a column of a later table differs from the one that a result was learned from."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from Orange.data import Table
from scipy.special import bdtrc

from ...explanation.seen import UNSEEN, Seen
from ..notices import counted, named, quoted
from ..reading.cell_numbers import Kind
from ..reading.schema import Column, Role, by_name
from ..recipe import ReadAs

# Lost cells make the answers wrong if they are so many, and in this share of the rows.
_FEWEST_LOST, _SHARE_LOST = 3, 0.05
_MORE_GAPS = 0.1
_BY_CHANCE = 0.001


class Gravity(IntEnum):
    NONE = 0
    SLIGHT = 1  # as new rows of the same kind may bring
    NOTABLE = 2
    GRAVE = 3  # the answers would be wrong


@dataclass(frozen=True, eq=False)
class Change:
    """The `finding` follows the column's name in a sentence."""

    column: Column
    gravity: Gravity = Gravity.NONE
    finding: str = ""
    cure: str = ""
    now: Seen = UNSEEN

    @property
    def sentence(self) -> str:
        return f"{quoted(self.column.name)} {self.finding}."


def find_change(column: Column, table: Table, n_columns: int) -> Change:
    """The gravest that there is, among so many columns that are looked at."""
    if by_name(table.domain, column.name) is None and not column.is_in(table.domain):
        cure = "Add it, or give it its old name in Edit Domain."
        return Change(column, Gravity.GRAVE, "is absent", cure)
    if not column.is_in(table.domain):
        finding = "was not rescaled as it was at first, by Normalize or the like"
        return Change(column, Gravity.GRAVE, finding, "Connect the table as it was read.")
    values = column.read(table)
    found = [
        _lost_cells(column, table, values),
        _shift(column, values, n_columns),
        _gaps(column, values),
    ]
    gravest = max(filter(None, found), key=lambda change: change.gravity, default=Change(column))
    return replace(gravest, now=Seen.of(values, bool(column.recoding.answers)))


def _lost_cells(column: Column, table: Table, values: np.ndarray) -> Change | None:
    cells, recoding = column.lost(table), column.recoding
    if not (lost := Counter(cells[cells != ""].tolist())):
        return None
    examples, rows = named([cell for cell, _ in lost.most_common()]), counted(lost.total(), "row")
    # Words among numbers may have been gaps as often in the first table.
    n_new = min(lost.total(), np.isnan(values).sum() - column.seen.gaps * len(table))
    is_many = n_new >= max(_FEWEST_LOST, _SHARE_LOST * len(table))
    gravity, cure = Gravity.GRAVE if is_many else Gravity.NOTABLE, "Correct such cells in the file."
    kinds = {recoding.read(cell)[0] for cell in lost}
    if column.role == Role.ADJUSTED and column.classes:
        gravity, finding = Gravity.GRAVE, f"is {examples} in {rows}, a batch that was never seen"
        cure = "Such rows get no answer. Learn the model again, with rows of that batch."
    elif recoding.kind != ReadAs.NUMBERS or column.coded is not None:
        if recoding.kind == ReadAs.CATEGORIES and _is_usual_novelty(column.seen, cells != ""):
            gravity = Gravity.SLIGHT
        finding = f"has {examples} in {rows}, which the model does not know"
        cure = "Such answers count as gaps. If they are old ones, rename them in Edit Domain."
    elif Kind.FORMATTED in kinds:
        gravity, finding = Gravity.GRAVE, f"has numbers that cannot be read in {rows}: {examples}"
        cure = "Set the decimal and grouping separators in CSV File Import."
    elif recoding.span and Kind.WORD not in kinds:
        scale, cure = "{:g} to {:g}".format(*recoding.span), "Such cells count as gaps."
        gravity, finding = Gravity.NOTABLE, f"is off its scale of {scale} in {rows}: {examples}"
    else:
        finding = f"is no number in {rows}: {examples}"
    return Change(column, gravity, finding, cure)


def _is_usual_novelty(seen: Seen, is_new: np.ndarray) -> bool:
    """New answers keep coming about as often as the first table had an answer only once."""
    n_once = np.count_nonzero(seen.shares * seen.n_known < 1.5)
    chance = min((n_once + 1) / seen.n_known, 1) if seen.n_known else 0
    return bool(bdtrc(is_new.sum() - 1, len(is_new), chance) > _BY_CHANCE)


def _shift(column: Column, values: np.ndarray, n_columns: int) -> Change | None:
    seen, new = column.seen, np.sort(values[np.isfinite(values)])
    if column.recoding.kind == ReadAs.NUMBERS and seen.is_in_another_unit(new):
        factor, finding = seen.factor(new), "lies far from its old values"
        if abs(np.log(factor)) > np.log(1.5):
            times = f"{float(f'{max(factor, 1 / factor):.2g}'):,.10g}"
            finding = f"is about {times} times {'larger' if factor > 1 else 'smaller'} than it was"
        cure = "If it is in another unit, convert it in the file."
        return Change(column, Gravity.GRAVE, finding, cure)
    if seen.has_moved(new, n_columns):
        way = "higher" if new.mean() > seen.mean else "lower"
        finding = "has other shares of its answers" if column.classes else f"has moved {way}"
        cure = "If the rows or the way of measuring have changed, learn the model again."
        return Change(column, Gravity.NOTABLE, finding, cure)
    return None


def _gaps(column: Column, values: np.ndarray) -> Change | None:
    n_gaps, before = np.isnan(values).sum(), column.seen.gaps
    if n_gaps and column.is_required:
        finding = f"is blank in {counted(n_gaps, 'row')}"
        return Change(
            column, Gravity.NOTABLE, finding, "Such rows get no answer until it is filled."
        )
    if n_gaps and bdtrc(n_gaps - 1, len(values), before + _MORE_GAPS * (1 - before)) < _BY_CHANCE:
        finding = f"is blank in {n_gaps / len(values):.0%} of the rows, and was in {before:.0%}"
        return Change(column, Gravity.NOTABLE, finding, "Answers without it are less sure.")
    return None
