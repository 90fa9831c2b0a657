"""From the cells of a column, in any table, to the numbers that are scored."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from Orange.data import Variable
from Orange.data.variable import MISSING_VALUES

from ...stored import Stored
from ..recipe import ReadAs
from .answer_places import best_placing
from .cell_numbers import Kind, read_cell
from .wording import is_no, is_yes


@dataclass(frozen=True)
class Recoding(Stored):
    """The `numbers` of some answers. Others mean `missing`, or an `undetected` amount.

    The `span` of a scale has its ends, used or not. What lies outside it is a gap.
    """

    kind: ReadAs
    numbers: tuple[tuple[str, float], ...] = ()
    missing: tuple[str, ...] = ()
    undetected: float | None = None
    span: tuple[float, float] | None = None
    note: str = field(default="", compare=False)
    numbered: bool = field(default=False, compare=False)  # the labels themselves give the numbers

    @property
    def is_categorical(self) -> bool:
        return self.kind in (ReadAs.CATEGORIES, ReadAs.TICKS)

    @cached_property
    def answers(self) -> dict[float, str]:
        """What each number stands for."""
        if self.kind == ReadAs.TICKS:
            return {0: "blank", 1: "ticked"}
        return dict(sorted({n: s for s, n in self.numbers[::-1] if np.isfinite(n)}.items()))

    def apply(self, variable: Variable, cells: np.ndarray) -> np.ndarray:
        """Go by the labels, since Orange may give the same answers another type in another file."""
        if self.kind == ReadAs.NUMBERS and variable.is_continuous:
            numbers = cells.astype(float)
            numbers[np.isin(numbers, [read_cell(cell)[1] for cell in self.missing])] = np.nan
        else:
            places, labels = labeled(variable, cells)
            numbers = np.array([*map(self.number, labels)])[places]
        if self.span:
            numbers[(numbers < self.span[0]) | (numbers > self.span[1])] = np.nan
        return numbers

    def number(self, label: str) -> float:
        if self.kind == ReadAs.NUMBERS:
            return self.read(label)[1]
        if (known := self._lookup.get(label, self._lookup.get(canonical(label)))) is not None:
            return known
        if self.kind == ReadAs.TICKS:
            return _tick(label)
        return self._step(label) if self.span and label else np.nan

    def means_gap(self, label: str) -> bool:
        """Whether it was meant as one, unlike a cell that we fail to read."""
        return not label or self.read(label)[0] is Kind.GAP

    def read(self, cell: str) -> tuple[Kind, float]:
        if self.missing and canonical(cell) in map(canonical, self.missing):
            return Kind.GAP, np.nan
        return read_cell(cell, np.nan if self.undetected is None else self.undetected)

    @cached_property
    def _lookup(self) -> dict[str, float]:
        return {canonical(label): n for label, n in self.numbers} | dict(self.numbers)

    def _step(self, label: str) -> float:
        """Of an answer that nobody gave at first, if it means the same as one or its opposite."""
        placing, own = best_placing([*dict(self.numbers), label]), dict(self.numbers)
        steps = {placing.places[s]: own[s] for s in own.keys() & placing.places.keys()}
        if placing.mirrored and self.span:
            steps = {-place: sum(self.span) - number for place, number in steps.items()} | steps
        return steps.get(placing.places.get(label, np.nan), np.nan)


PLAIN_NUMBERS = Recoding(ReadAs.NUMBERS)


def tick_box(labels: Iterable[str]) -> Recoding:
    ticks = tuple((label, 1.0) for label in labels if label)
    return Recoding(ReadAs.TICKS, ticks, note="a tick box: a blank counts as not ticked")


@lru_cache(maxsize=1024)
def categories(labels: tuple[str, ...]) -> Recoding:
    return Recoding(ReadAs.CATEGORIES, tuple((s, float(code)) for code, s in enumerate(labels)))


def labeled(variable: Variable, cells: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """For each cell its place among the labels, of which the last is "", for a blank."""
    places, distinct = pd.factorize(cells.copy() if variable.is_string else cells.astype(float))
    labels: Iterable[str] = (
        "" if cell in MISSING_VALUES else str(cell).strip() for cell in distinct
    )
    if variable.is_discrete:
        labels = (variable.values[int(code)] for code in distinct)
    elif variable.is_continuous:
        labels = (f"{value:.15g}" for value in distinct)
    return places, [*labels, ""]


def count_cells(variable: Variable, cells: np.ndarray) -> Counter[str]:
    places, labels = labeled(variable, cells)
    counts: Counter[str] = Counter()
    for place, count in zip(*np.unique(places, return_counts=True), strict=True):
        counts[labels[place]] += int(count)
    return counts


def canonical(label: str) -> str:
    """The same for "1.0" and "1", or for "Yes " and "yes"."""
    try:
        return f"{float(label):.15g}"
    except ValueError:
        return label.strip().casefold()


def _tick(label: str) -> float:
    if not label or is_no(label):
        return 0
    return 1 if is_yes(label) or np.isfinite(read_cell(label)[1]) else np.nan
