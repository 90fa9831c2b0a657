"""How a column of a later table differs from the one that a result was learned from."""

from collections import Counter
from dataclasses import dataclass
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
_BY_CHANCE = 0.001


class Gravity(IntEnum):
    NONE = 0
    SLIGHT = 1  # as new rows of the same kind may bring
    NOTABLE = 2
    GRAVE = 3  # the answers would be wrong


@dataclass(frozen=True, eq=False)
class Change:
    """What a column holds `now`. The `finding` follows its name in a sentence."""

    column: Column
    now: Seen = UNSEEN
    gravity: Gravity = Gravity.NONE
    finding: str = ""
    cure: str = ""

    @property
    def sentence(self) -> str:
        return f"{quoted(self.column.name)} {self.finding}."


def find_change(column: Column, table: Table, n_columns: int) -> Change:
    """The gravest that there is, among so many columns that are looked at."""
    if column.find(table.domain) is None:
        if by_name(table.domain, column.name) is None:
            cure = "Add it, or give it its old name in Edit Domain."
            return Change(column, UNSEEN, Gravity.GRAVE, "is absent", cure)
        finding = "was not rescaled as it was at first, by Normalize or the like"
        return Change(column, UNSEEN, Gravity.GRAVE, finding, "Connect the table as it was read.")
    values = column.read(table)
    now = Seen.of(values, bool(column.recoding.answers))
    found = [_lost_cells(column, table), _shift(column, values, n_columns), _gaps(column, values)]
    gravity, finding, cure = max(found, key=lambda own: own[0])
    return Change(column, now, gravity, finding, cure)


Finding = tuple[Gravity, str, str]
_NOTHING = Gravity.NONE, "", ""


def _lost_cells(column: Column, table: Table) -> Finding:
    cells = column.lost(table)
    if not (lost := Counter(cells[cells != ""].tolist())):
        return _NOTHING
    examples, rows = named([cell for cell, _ in lost.most_common()]), counted(lost.total(), "row")
    is_many = lost.total() >= max(_FEWEST_LOST, _SHARE_LOST * len(table))
    gravity, recoding = Gravity.GRAVE if is_many else Gravity.NOTABLE, column.recoding
    if column.role == Role.ADJUSTED and column.classes:
        cure = (
            "The model cannot allow for a batch that it never saw. Learn it again with such rows."
        )
        return Gravity.GRAVE, f"is {examples} in {rows}, a batch that was never seen", cure
    if recoding.kind != ReadAs.NUMBERS:
        if recoding.kind == ReadAs.CATEGORIES and _is_usual_novelty(column.seen, cells != ""):
            gravity = Gravity.SLIGHT
        cure = "Such answers count as gaps. If they are old ones, rename them in Edit Domain."
        return gravity, f"has {examples} in {rows}, which the model does not know", cure
    kinds = {recoding.read(cell)[0] for cell in lost}
    if Kind.FORMATTED in kinds:
        cure = "Set the decimal and grouping separators in CSV File Import."
        return Gravity.GRAVE, f"has numbers that cannot be read in {rows}: {examples}", cure
    cure = "Such cells count as gaps. Correct them in the file."
    if recoding.span and Kind.WORD not in kinds:
        scale = "{:g} to {:g}".format(*recoding.span)
        return Gravity.NOTABLE, f"is off its scale of {scale} in {rows}: {examples}", cure
    return gravity, f"is no number in {rows}: {examples}", cure


def _is_usual_novelty(seen: Seen, is_new: np.ndarray) -> bool:
    """New answers keep coming about as often as the first table had an answer only once."""
    n_once = np.count_nonzero(seen.shares * seen.n_known < 1.5)
    chance = min((n_once + 1) / seen.n_known, 1) if seen.n_known else 0
    return bool(bdtrc(is_new.sum() - 1, len(is_new), chance) > _BY_CHANCE)


def _shift(column: Column, values: np.ndarray, n_columns: int) -> Finding:
    seen, new = column.seen, np.sort(values[np.isfinite(values)])
    if column.recoding.kind == ReadAs.NUMBERS and seen.is_in_another_unit(new):
        factor, finding = seen.factor(new), "lies far from its old values"
        if abs(np.log(factor)) > np.log(1.5):
            times = f"{float(f'{max(factor, 1 / factor):.2g}'):,.10g}"
            finding = f"is about {times} times {'larger' if factor > 1 else 'smaller'} than it was"
        cure = "If it is in another unit, convert it in the file."
        return Gravity.GRAVE, finding, cure
    if seen.has_moved(new, n_columns):
        way = "higher" if new.mean() > seen.mean else "lower"
        finding = "has other shares of its answers" if column.classes else f"has moved {way}"
        cure = (
            "If these rows are of another kind, or it is measured otherwise, learn the model again."
        )
        return Gravity.NOTABLE, finding, cure
    return _NOTHING


def _gaps(column: Column, values: np.ndarray) -> Finding:
    n_gaps, halfway = np.isnan(values).sum(), (1 + column.seen.gaps) / 2
    if (
        not n_gaps
        or bdtrc(n_gaps - 1, len(values), min(halfway, column.seen.gaps + 0.2)) > _BY_CHANCE
    ):
        return _NOTHING
    finding = (
        f"is blank in {n_gaps / len(values):.0%} of the rows, and was in {column.seen.gaps:.0%}"
    )
    return Gravity.NOTABLE, finding, "Answers without it are less sure."
