"""What gives a row its group, its probable value or a score. It looks at that row alone."""

import hashlib
import io
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np
from Orange.data import Table

from ...evaluation.scorers import FittedModel
from ...explanation.predictor import Linear
from ...explanation.seen import UNSEEN, Seen
from ...explanation.unusual import Cloud
from ...linalg.arrays import dense
from ...preparation.prepared import Prepared
from ...stored import Stored
from ..reading.schema import Column, Role, Schema
from ..recipe import ReadAs


@dataclass(frozen=True, eq=False)
class Predictor(Stored):
    """A row usually had `n_usual` of the columns. `told` is what the first table's rows got."""

    schema: Schema
    n_usual: float
    told: Seen = field(default=UNSEEN, kw_only=True)

    def read(self, table: Table) -> np.ndarray:
        """The one rule for gaps. A row that lacks too much is blank throughout.

        It does so with under half of the usual cells, or without one that is adjusted for and was
        never blank. So does a row from a table that has no such column at all.
        """
        X = dense(self.schema.read(table))
        known = np.isfinite(X)
        needed = [c.role == Role.ADJUSTED and not c.seen.gaps for c in self.schema]
        has_enough = (2 * known.sum(axis=1) >= self.n_usual) & known[:, needed].all(axis=1)
        has_enough &= all(column.find(table.domain) is not None for column in self.schema)
        return np.where(known & has_enough[:, None], X, np.nan)

    def __call__(self, table: Table) -> np.ndarray:
        raise NotImplementedError

    @cached_property
    def _digest(self) -> bytes:
        """Orange compares derived variables often. Without its memo, a pickle goes by value."""
        pickler = pickle.Pickler(file := io.BytesIO(), protocol=4)
        pickler.fast = True
        values = (getattr(self, own.name) for own in fields(self))
        pickler.dump([value for value in values if not isinstance(value, Schema)])
        pickler.dump([column.seen for column in self.schema])
        return hashlib.sha256(file.getvalue()).digest()

    def __eq__(self, other: object) -> bool:
        is_alike = isinstance(other, Predictor) and self._digest == other._digest
        return is_alike and self.schema == other.schema  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash(self._digest)


@dataclass(frozen=True, eq=False)
class Rule(Predictor):
    """A table of points: for each answer, and for each unit above a number's mean.

    A gap gives no points.
    """

    linear: Linear

    @classmethod
    def of(cls, model: FittedModel, prepared: Prepared, schema: Schema) -> "Rule":
        """The same model in the table's own units and answers."""
        raw = dense(prepared.raw[:, model.variables][model.rows]).astype(float)
        columns, slopes = [], []
        for i, values in zip(model.variables.tolist(), raw.T, strict=True):
            known = np.flatnonzero(~np.isnan(values))
            numbers, firsts = np.unique(values[known], return_index=True)
            if schema[i].classes:
                slopes.append(model.points(i, known[firsts]))
            else:
                slopes.append(
                    np.diff(model.points(i, known[firsts[[0, -1]]]).T).T / np.ptp(numbers)
                )
            columns.append(having_seen(schema[i], values))
        n_usual = float(np.median((~np.isnan(raw)).sum(axis=1)))
        return cls(Schema(tuple(columns)), n_usual, replace(model.linear, slopes=np.vstack(slopes)))

    @property
    def points(self) -> list[np.ndarray]:
        """The rows of the slopes that are each column's."""
        return by_column(self.schema, self.linear.slopes)

    def totals(self, X: np.ndarray) -> np.ndarray:
        inputs = [
            values == column.seen.values if column.classes else values - column.seen.mean
            for column, values in zip(self.schema, X.T[:, :, None], strict=True)
        ]
        totals = self.linear.scores(np.nan_to_num(np.hstack(inputs, dtype=float)))
        return np.where(np.isnan(X).all(axis=1, keepdims=True), np.nan, totals)

    def __call__(self, table: Table) -> np.ndarray:
        return self.linear.values(self.totals(self.read(table)))


@dataclass(frozen=True, eq=False)
class Score(Predictor):
    """The mean of offset + slope * answer over the items that were answered."""

    name: str
    slopes: Sequence[float]
    offsets: Sequence[float]

    def __call__(self, table: Table) -> np.ndarray:
        return np.ma.masked_invalid(self.values(table)).mean(axis=1).filled(np.nan)

    def values(self, table: Table) -> np.ndarray:
        return self.read(table) * self.slopes + self.offsets


@dataclass(frozen=True, eq=False)
class Usual(Predictor):
    """Gives 1 to a row whose numbers lie outside the `cloud`, or that has a cell we do not know."""

    cloud: Cloud

    def __call__(self, table: Table) -> np.ndarray:
        X = self.read(table)
        is_unusual = self.cloud.are_outside(X[:, ~self.schema.categorical]).astype(float)
        is_unusual[np.isnan(X).all(axis=1)] = np.nan
        for column in self.schema:
            is_unusual[column.lost(table) != ""] = 1
        return is_unusual


def by_column(schema: Schema, rows: np.ndarray) -> list[np.ndarray]:
    """A number has one of the rows, and a category one for each of its answers."""
    widths = [len(column.seen.values) if column.classes else 1 for column in schema]
    return np.split(rows, np.cumsum(widths)[:-1])


def having_seen(column: Column, values: np.ndarray) -> Column:
    """From now on, a category that no row had is as unknown as one that was never listed."""
    seen, recoding = Seen.of(values, bool(column.recoding.answers)), column.recoding
    if recoding.kind == ReadAs.CATEGORIES:
        numbers = tuple(pair for pair in recoding.numbers if pair[1] in seen.values)
        recoding = replace(recoding, numbers=numbers)
    return replace(column, recoding=recoding, seen=seen)
