"""What a table calls its rows, and how a row is found again once the file has changed."""

import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
from Orange.data import Table, Variable

from ...linalg.arrays import dense, even_sample
from ...preparation.repeats import fingerprints
from ..names import LONG
from ..recipe import RowKey
from .cell_numbers import read_cell
from .non_measurements import MOSTLY_DISTINCT
from .recoding import canonical, labeled
from .schema import by_name

_MAX_CELLS = 40
# A row is much as it was if this share of its cells is within so many standard deviations.
_MOSTLY, _NEAR = 0.7, 0.25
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
        texts = tuple((features[j].name, _text(features[j], cells[j])) for j in own)
        key = RowKey(None, texts, (self._of_names, self._checksum(row)))
        if self.naming is not None and (text := self.names([row])[0]):
            key = replace(key, name=(self.naming.name, text))
            if len(self._having(self.naming, text, np.arange(len(self._data)))) > 1:
                key = replace(key, name=None, cells=((self.naming.name, text), *texts))
        key = replace(key, turn=int(self._equal(key).searchsorted(row)))
        self._found[key] = row
        return key

    def find(self, key: RowKey) -> int | None:
        if key not in self._found:
            self._found[key] = next(iter(self._like(key).tolist()), None)
        return self._found[key]

    def _like(self, key: RowKey) -> np.ndarray:
        """A name is believed of a row that is much as it was, since names can be given anew.

        Numbers often are, as a file is sorted. So a number does not outweigh an equal row.
        """
        if not key.name or (variable := by_name(self._data.domain, key.name[0])) is None:
            return self._equal(key)[key.turn :]
        named = self._having(variable, key.name[1], np.arange(len(self._data)))
        if len(both := self._equal(key, named)):
            return both
        equal = self._equal(key)
        if key.name[1].isdecimal() and len(equal) > key.turn:
            return equal[key.turn :]
        is_alike = len(named) == 1 and self._is_much_alike(key, named)
        return named if is_alike else named[:0]

    def _equal(self, key: RowKey, among: np.ndarray | None = None) -> np.ndarray:
        """If the features have changed, half of the cells must still have theirs, and be enough."""
        rows, cells = np.arange(len(self._data)) if among is None else among, self._present(key)
        for variable, text in cells:
            rows = self._having(variable, text, rows)
        rows = rows if 2 * len(cells) >= len(key.cells) else rows[:0]
        prints = fingerprints(self._data.X[rows][:, self._features])
        _, firsts, kinds = np.unique(prints, return_index=True, return_inverse=True)
        checksums = np.array([*map(self._checksum, rows[firsts])], dtype=np.int64)[kinds]
        if key.checksums[0] == self._of_names:
            return rows[checksums == key.checksums[1]]
        return rows if len({*checksums}) == 1 else rows[:0]

    def _is_much_alike(self, key: RowKey, row: np.ndarray) -> bool:
        n_alike = 0
        for variable, text in self._present(key):
            numbers = (
                self._data.get_column(variable).astype(float) if variable.is_continuous else [0]
            )
            n_alike += len(self._having(variable, text, row, _NEAR * np.nanstd(numbers)))
        return n_alike >= _MOSTLY * len(key.cells)

    def _present(self, key: RowKey) -> list[tuple[Variable, str]]:
        found = ((by_name(self._data.domain, name), text) for name, text in key.cells)
        return [(variable, text) for variable, text in found if variable is not None]

    @cached_property
    def _names(self) -> np.ndarray:
        return self._data.get_column(self.naming)

    @cached_property
    def _of_names(self) -> int:
        features = self._data.domain.attributes
        return _checksum(f"{features[j].name} {features[j].is_discrete}" for j in self._features)

    def _checksum(self, row: int) -> int:
        features, cells = self._data.domain.attributes, dense(self._data.X[[row]]).ravel()
        own = (j for j in self._features.tolist() if cells[j] or features[j].is_discrete)
        return _checksum(f"{features[j].name} {_text(features[j], cells[j], 12)}" for j in own)

    def _having(
        self, variable: Variable, text: str, rows: np.ndarray, slack: float = 0
    ) -> np.ndarray:
        """Whatever type the column now has, and to the digits that a spreadsheet keeps."""
        if variable.is_continuous:
            numbers = self._data.get_column(variable)[rows].astype(float)
            return rows[np.isclose(numbers, as_number(variable, text), rtol=1e-13, atol=slack)]
        if variable.name not in self._columns:
            places, labels = labeled(variable, self._data.get_column(variable))
            self._columns[variable.name] = places, np.array(labels, dtype=object)
        places, texts = self._columns[variable.name]
        is_same = texts == text
        if not is_same.any():
            is_same = np.array([*map(canonical, texts)], dtype=object) == canonical(text)
        return rows[is_same[places[rows]]]


def _text(variable: Variable, cell: float, digits: int = 15) -> str:
    return variable.str_val(cell) if variable.is_discrete else f"{cell:.{digits}g}"


def _checksum(texts: Iterable[str]) -> int:
    return zlib.crc32("\n".join(sorted(texts)).encode(errors="replace"))


def as_number(variable: Variable, text: str) -> float:
    """NaN if it is none. A date may be given as one, or as Orange's seconds."""
    if variable.is_time:
        with suppress(ValueError):
            # Parsing would change how the table's own dates are shown.
            return copy(variable).parse(text)
    return read_cell(text)[1]


def _name(variable: Variable, cell: object) -> str:
    """Empty for a cell that names nothing, such as a measurement."""
    if variable.is_string:
        return str(cell).strip()
    number = float(cell)  # type: ignore[arg-type]
    if not number.is_integer():
        return ""
    return variable.str_val(number) if variable.is_discrete or variable.is_time else f"{number:.0f}"
