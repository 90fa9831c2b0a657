"""What each column is for and how it is read, in the first table and in every later one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Instance, Table, Variable
from Orange.data.util import SharedComputeValue
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Identity, Transformation

from ...explanation.seen import UNSEEN, Seen
from ...linalg.arrays import Matrix, dense
from ...stored import Stored
from ..any_table import as_table
from .recoding import PLAIN_NUMBERS, Recoding, categories, labeled


class Role(StrEnum):
    FEATURE = "feature"
    ADJUSTED = "adjusted for"
    IN_FOCUS = "in focus"
    LEFT_OUT = "left out"  # as the user asked
    ID = "ID"  # or anything else that labels a row, such as a date
    UNUSED = "unused"


@dataclass(frozen=True)
class Column(Stored):
    """A `variable` of the first table. As a `compute_value`, it gives its numbers in any table."""

    variable: Variable
    recoding: Recoding = PLAIN_NUMBERS
    role: Role = field(default=Role.FEATURE, compare=False)
    seen: Seen = field(default=UNSEEN, compare=False)

    @classmethod
    def of(
        cls, feature: Variable, recoding: Recoding | None = None, role: Role = Role.FEATURE
    ) -> "Column":
        """A feature that stands in for a column of another type is read from that column."""
        how = feature.compute_value
        if isinstance(how, Column) and how.name == feature.name:
            return cls(how.variable, recoding or how.recoding, role)
        if recoding is None and isinstance(feature, DiscreteVariable):
            recoding = categories(feature.values)
        return cls(feature, recoding or PLAIN_NUMBERS, role)

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def classes(self) -> dict[float, str]:
        """What the codes stand for, if they are not numbers."""
        return self.recoding.answers if self.recoding.is_categorical else {}

    @property
    def is_required(self) -> bool:
        """A row cannot do without what is adjusted for, unless rows did at first."""
        return self.role == Role.ADJUSTED and not self.seen.gaps

    @property
    def coded(self) -> DiscreteVariable | None:
        """The categories that Orange derived it from, by Continuize or the like."""
        first = self.variable
        while (earlier := _source(first)) is not None:
            first = earlier
        return first if first is not self.variable and first.is_discrete else None

    def as_read(self) -> Variable:
        """Of the same name, with the classes as its values, or else a number."""
        own, classes = self.variable, tuple(self.classes.values())
        if self.recoding.is_categorical:
            is_same = own.is_discrete and own.values == classes
            return own if is_same else DiscreteVariable(own.name, classes)
        return own if own.is_continuous else ContinuousVariable(own.name)

    def __call__(self, rows: Table | Instance) -> np.ndarray:
        numbers = self.read(table := as_table(rows))
        return numbers if table is rows else numbers[0]

    def read(self, table: Table) -> np.ndarray:
        """A cell that cannot be read is a gap, and so is every cell of a column that is absent."""
        numbers = np.full(len(table), np.nan)
        for source in self.sources(table.domain):
            found = self.recoding.apply(source, table.get_column(source))
            if self._is_to_be_coded(source, table.domain):
                found = np.where(self._new_answers(table) == "", found, np.nan)
            numbers = np.where(np.isnan(numbers) & np.isfinite(found), found, numbers)
        return numbers

    def is_as_in(self, variable: Variable) -> bool:
        """Whether the cells of that variable are the numbers already."""
        if isinstance(variable, DiscreteVariable):
            return self.recoding == categories(variable.values)
        return self.recoding is PLAIN_NUMBERS or self.recoding == PLAIN_NUMBERS

    def lost(self, table: Table) -> np.ndarray:
        """The text of each cell that was filled in and yet reads as a gap, and elsewhere ""."""
        lost, gaps = np.full(len(table), "", dtype=object), np.isnan(self.read(table))
        for source in self.sources(table.domain)[-1:] if gaps.any() else ():
            if self._is_to_be_coded(source, table.domain):
                return self._new_answers(table)
            places, labels = labeled(source, table.get_column(source)[gaps])
            lost[gaps] = np.array(["" if self.recoding.means_gap(s) else s for s in labels])[places]
        return lost

    def _is_to_be_coded(self, source: Variable, domain: Domain) -> bool:
        return source not in domain and self.coded is not None and self.coded in domain

    def _new_answers(self, table: Table) -> np.ndarray:
        """In deriving a column, Orange takes them for gaps, which it may even fill."""
        assert self.coded is not None
        own, listed = table.domain[self.coded], self.coded.values
        places, labels = labeled(own, table.get_column(own))
        texts = ["" if s in listed or self.recoding.means_gap(s) else s for s in labels]
        return np.array(texts, dtype=object)[places]

    def sources(self, domain: Domain) -> list[Variable]:
        """What Orange derives as it did at first, and then the column of this name, of any type.

        A column that went through Normalize is not the raw one, nor is the raw one that.
        """
        wanted, own = self.variable, by_name(domain, self.name)
        if own is not None and (own == wanted or _is_filled(wanted) and not _is_rescaled(own)):
            return [own]
        derived = [wanted] if wanted.compute_value and _can_derive(wanted, domain) else []
        if own is None or _is_rescaled(own):
            return derived
        if _is_rescaled(wanted):
            # It may have been saved with its numbers, as principal components are.
            return derived or ([own] if _source(wanted) is None else [])
        return [*derived, own]

    def is_in(self, domain: Domain) -> bool:
        return bool(self.sources(domain))


@dataclass(frozen=True)
class Schema(Stored):
    columns: tuple[Column, ...] = ()

    def __len__(self) -> int:
        return len(self.columns)

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __getitem__(self, place: int) -> Column:
        return self.columns[place]

    def part(self, places: Iterable[int]) -> "Schema":
        return Schema(tuple(self.columns[place] for place in places))

    def having(self, *roles: Role) -> np.ndarray:
        return np.flatnonzero(np.isin(self._roles, roles))

    @cached_property
    def _roles(self) -> np.ndarray:
        return np.array([column.role for column in self.columns], dtype=object)

    @cached_property
    def places(self) -> dict[str, int]:
        return {column.name: place for place, column in enumerate(self.columns)}

    @cached_property
    def categorical(self) -> np.ndarray:
        return np.array([column.recoding.is_categorical for column in self.columns], dtype=bool)

    def read(self, table: Table) -> Matrix:
        """Sparse if the table is. It may be the table's own array, so do not write to it."""
        X, features = table.X, table.domain.attributes
        places = self._places_among(table.domain)
        others = [i for i, j in enumerate(places) if j < 0 or not self[i].is_as_in(features[j])]
        if not others and places == [*range(len(features))]:
            return X.tocsr() if sp.issparse(X) else X

        def numbers(i: int) -> np.ndarray:
            if places[i] < 0:
                return self[i].read(table)
            return self[i].recoding.apply(features[places[i]], dense(X[:, i]).ravel())

        if not features:
            X = np.empty((len(table), len(places)))
        elif sp.issparse(X):
            X, same = X.tocsc()[:, places], np.setdiff1d(range(len(places)), others).astype(int)
            pieces = [X[:, same], *(sp.csc_matrix(numbers(i)[:, None]) for i in others)]
            return sp.hstack(pieces, format="csc")[:, np.argsort([*same, *others])].tocsr()
        else:
            X = X.take(places, axis=1)
        for i in others:
            X[:, i] = numbers(i)
        return X

    def _places_among(self, domain: Domain) -> list[int]:
        """-1 for what is no feature there. The first table's own variables take no search."""
        features = {id(feature): j for j, feature in enumerate(domain.attributes)}
        found = ([c.variable] if id(c.variable) in features else c.sources(domain) for c in self)
        return [features.get(id(own[0]), -1) if own else -1 for own in found]


def by_name(domain: Domain, name: str) -> Variable | None:
    """Spaces around a name come and go as files are saved."""
    if name not in domain:
        name = _by_bare_name(domain).get(" ".join(name.split()), name)
    return domain[name] if name in domain else None  # noqa: SIM401 (a Domain has no `get`)


@lru_cache(maxsize=1)
def _by_bare_name(domain: Domain) -> dict[str, str]:
    return {" ".join(variable.name.split()): variable.name for variable in domain}


def original(feature: Variable) -> Variable | None:
    how = feature.compute_value
    return how.variable if isinstance(how, Column) else None


def _source(variable: Variable) -> Variable | None:
    return getattr(variable.compute_value, "variable", None)


def _is_filled(variable: Variable) -> bool:
    """Whether it is a column of a file, with at most its gaps filled."""
    how = variable.compute_value
    return how is None or isinstance(how, ReplaceUnknowns) and _is_filled(how.variable)


def _is_rescaled(variable: Variable) -> bool:
    how = variable.compute_value
    if isinstance(how, Identity | ReplaceUnknowns | Column):
        return _is_rescaled(how.variable)
    is_derived = isinstance(how, Transformation | SharedComputeValue)
    return is_derived and (how.variable is None or how.variable.is_continuous)


def _can_derive(variable: Variable, domain: Domain) -> bool:
    if variable in domain or not variable.compute_value:
        return variable in domain
    if isinstance(variable.compute_value, Column):
        return variable.compute_value.is_in(domain)
    if (source := _source(variable)) is not None:
        return _can_derive(source, domain)
    if (arguments := getattr(variable.compute_value, "args", None)) is not None:  # of a Formula
        return all(_can_derive(source, domain) for _, source in arguments)
    return "bow-feature" in variable.attributes or _responds(variable, domain)


@lru_cache(maxsize=100)
def _responds(variable: Variable, domain: Domain) -> bool:
    """If it does not say what it comes from: whether a made-up row and a blank one differ in it."""
    columns, rng = [*domain], np.random.default_rng(0)
    filled = ["1" if v.is_string else rng.random() * v.is_continuous for v in columns]
    blank = ["" if v.is_string else np.nan for v in columns]
    probe = Table.from_numpy(
        Domain([], metas=columns), np.empty((2, 0)), metas=np.array([filled, blank], dtype=object)
    )
    try:
        first, second = probe.transform(domain).get_column(variable).astype(float)
    except Exception:  # it may need a table of another add-on's kind
        return True
    return not np.array_equal(first, second, equal_nan=True)
