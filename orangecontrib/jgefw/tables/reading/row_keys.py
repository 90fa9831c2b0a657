"""What a table calls its rows, and how a row is found again once the file has changed."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import islice

import numpy as np
from Orange.data import Table, Variable

from ...linalg.arrays import dense, even_sample
from ..names import LONG
from ..recipe import RowKey
from .cell_numbers import read_cell
from .non_measurements import MOSTLY_DISTINCT
from .recoding import canonical, labeled
from .schema import by_name

_MAX_CELLS = 40
# Limits of time.
_MAX_TRIED, _ROWS_TRIED, _ROWS_SEARCHED = 20, 200, 200_000


class RowKeys:
    """Of a table in which one of the `labels` may name the rows, and `features` tell them apart."""

    def __init__(self, data: Table, labels: Sequence[Variable], features: np.ndarray) -> None:
        self._data, self._labels, self._features = data, labels, features
        self._columns: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self._found: dict[RowKey, int | None] = {}

    @cached_property
    def naming(self) -> Variable | None:
        """A column of short texts or whole numbers that tells most rows apart."""
        rows = even_sample(len(self._data), _ROWS_TRIED)
        for variable in self._labels[:_MAX_TRIED]:
            names = {_name(variable, cell) for cell in self._data.get_column(variable)[rows]}
            if sum(0 < len(name) <= LONG for name in names) >= MOSTLY_DISTINCT * len(rows):
                return variable
        return None

    def names(self, rows: Sequence[int] | np.ndarray) -> list[str]:
        """Empty where a row has none."""
        if self.naming is None:
            return [""] * len(rows)
        return [_name(self.naming, cell) for cell in self._names[np.asarray(rows, dtype=int)]]

    def search(self, text: str, most: int) -> list[int]:
        """The rows whose name has this text, or without names, the row of that number."""
        if (variable := self.naming) is None:
            return [int(text) - 1] if text.isdecimal() and 0 < int(text) <= len(self._data) else []
        names = (_name(variable, cell).casefold() for cell in self._names[:_ROWS_SEARCHED])
        found = [(len(name), row) for row, name in enumerate(names) if text.casefold() in name]
        return [row for _, row in sorted(found)[:most]]

    def key(self, row: int) -> RowKey:
        """A cell that is filled in says more of a row than a zero does."""
        features, cells = self._data.domain.attributes, dense(self._data.X[[row]]).ravel()
        own = self._features[np.isfinite(cells[self._features])]
        own = own[np.argsort(cells[own] == 0, kind="stable")[:_MAX_CELLS]]
        texts = tuple((features[j].name, labeled(features[j], cells[[j]])[1][0]) for j in own)
        name = None
        if self.naming is not None and not self._is_a_count and (text := self.names([row])[0]):
            name = self.naming.name, text
        key = RowKey(name, texts, int(self._like(RowKey(name, texts)).searchsorted(row)))
        self._found[key] = row
        return key

    def find(self, key: RowKey) -> int | None:
        if key not in self._found:
            self._found[key] = next(islice(self._like(key).tolist(), key.turn, None), None)
        return self._found[key]

    @cached_property
    def _names(self) -> np.ndarray:
        return self._data.get_column(self.naming)

    @cached_property
    def _is_a_count(self) -> bool:
        """Numbers from 1 may be given anew each time that the file is sorted."""
        if not (self.naming and self.naming.is_continuous):
            return False
        numbers = self._names.astype(float)
        return bool(np.nanmax(numbers) <= len(numbers))

    def _like(self, key: RowKey) -> np.ndarray:
        """A name of its own is enough. Of the cells, half must still have their column."""
        rows, domain = np.arange(len(self._data)), self._data.domain
        if key.name and (variable := by_name(domain, key.name[0])) is not None:
            rows = self._having(variable, key.name[1], rows)
            if len(rows) < 2:
                return rows
        cells = [(v, text) for name, text in key.cells if (v := by_name(domain, name)) is not None]
        for variable, text in cells:
            rows = self._having(variable, text, rows)
        return rows if 2 * len(cells) >= len(key.cells) else rows[:0]

    def _having(self, variable: Variable, text: str, rows: np.ndarray) -> np.ndarray:
        """Whatever type the column now has, and to the digits that a spreadsheet keeps."""
        if variable.is_continuous:
            numbers = self._data.get_column(variable)[rows].astype(float)
            return rows[np.isclose(numbers, as_number(variable, text), rtol=1e-13, atol=0)]
        if variable.name not in self._columns:
            places, labels = labeled(variable, self._data.get_column(variable))
            self._columns[variable.name] = places, np.array(labels, dtype=object)
        places, texts = self._columns[variable.name]
        is_same = texts == text
        if not is_same.any():
            is_same = np.array([*map(canonical, texts)], dtype=object) == canonical(text)
        return rows[is_same[places[rows]]]


def as_number(variable: Variable, text: str) -> float:
    """NaN if it is none. A date may be given as one, or as Orange's seconds."""
    if variable.is_time:
        with suppress(ValueError):
            return copy(variable).parse(
                text
            )  # parsing would change how the table's dates are shown
    return read_cell(text)[1]


def _name(variable: Variable, cell: object) -> str:
    """Empty for a cell that names nothing, such as a measurement."""
    if variable.is_string:
        return str(cell).strip()
    number = float(cell)  # type: ignore[arg-type]
    if not number.is_integer():
        return ""
    return variable.str_val(number) if variable.is_discrete or variable.is_time else f"{number:.0f}"
