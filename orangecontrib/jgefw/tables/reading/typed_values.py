"""The column in focus, with what the user typed for it. The table itself never changes."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ..recipe import Recipe, Typed
from .columns import Columns
from .given import as_class, unscored_column
from .recoding import categories
from .row_keys import as_number
from .schema import Column, Role
from .wording import naturally_sorted

_NO_VALUE = "-", "--", "?", "skip"


class Fate(Enum):
    USED = auto()
    PASSED_OVER = auto()
    GONE = auto()
    CONTRADICTED = auto()
    NO_NUMBER = auto()


@dataclass(frozen=True)
class Entry:
    typed: Typed
    row: int | None
    fate: Fate


@dataclass(frozen=True, eq=False)
class Filled:
    """The `values` of a `column` in every row. Where the table has one, that counts."""

    column: Column
    values: np.ndarray
    entries: tuple[Entry, ...] = ()

    @classmethod
    def of(cls, columns: Columns, name: str, recipe: Recipe) -> "Filled":
        data, typed = columns.data, [own for own in recipe.typed if own.column == name]
        if name not in data.domain:
            blank = np.full((len(data), 1), "", dtype=object)
            data = Table.from_numpy(
                Domain([], metas=[StringVariable(name)]), np.empty((len(data), 0)), metas=blank
            )
        column = unscored_column(data, name, Role.IN_FOCUS, recipe)
        values = column.read(data)
        if data is columns.data and not typed:
            return cls(column, values)
        is_open = np.isnan(values).all() and all(own.column != name for own in recipe.readings)
        labels = {*column.classes.values(), *(own.value for own in typed)}
        passing = {"", *no_values(labels)} - {*column.classes.values()}
        column = _widened(column, [own.value for own in typed if own.value not in passing], is_open)
        codes = {as_class(label): code for code, label in column.classes.items()}
        entries = []
        for own in typed:
            row, value = columns.row_keys.find(own.row), codes.get(as_class(own.value), np.nan)
            if not column.recoding.is_categorical:
                value = as_number(column.variable, own.value)
            entries.append(Entry(own, row, fate := _fate(own.value in passing, value, row, values)))
            if fate is Fate.USED:
                values[row] = value
        return cls(column, values, tuple(entries))

    def rows(self, *fates: Fate) -> list[int]:
        return [own.row for own in self.entries if own.fate in fates and own.row is not None]


def no_values(labels: Collection[str]) -> list[str]:
    """Those that say that there is none. Beside a plus, a minus is a result."""
    return [s for s in labels if s.casefold() in _NO_VALUE and not (s == "-" and "+" in labels)]


def _widened(column: Column, texts: list[str], is_open: bool) -> Column:
    """With a variable that can hold the texts. If it `is_open`, they decide between the kinds."""
    own, recoding = column.as_read(), column.recoding
    are_numbers = np.isfinite([as_number(own, text) for text in texts]).all()
    if not recoding.is_categorical and (are_numbers or not is_open):
        return replace(column, variable=ContinuousVariable(own.name) if own.compute_value else own)
    old = {as_class(label): label for label in column.classes.values()}
    new = {as_class(text): text for text in texts[::-1] if as_class(text) not in old}
    labels = *old.values(), *naturally_sorted(new.values())
    if getattr(own, "values", None) != labels:
        own = DiscreteVariable(own.name, labels)
    return Column(own, replace(categories(labels), missing=recoding.missing), Role.IN_FOCUS)


def _fate(is_passed: bool, value: float, row: int | None, values: np.ndarray) -> Fate:
    if row is None:
        return Fate.GONE
    if is_passed:
        return Fate.PASSED_OVER
    if not np.isfinite(value):
        return Fate.NO_NUMBER
    is_free = np.isnan(values[row]) or np.isclose(values[row], value, rtol=1e-9, atol=0)
    return Fate.USED if is_free else Fate.CONTRADICTED
