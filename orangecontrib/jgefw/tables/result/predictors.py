"""What gives a row its group, its probable value or a score. It looks at that row alone."""

import hashlib
import io
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np
from Orange.data import Table

from ...evaluation.prediction import FittedModel
from ...explanation.neighbors import Neighbors
from ...explanation.predictor import Linear
from ...explanation.seen import UNSEEN, Seen
from ...explanation.unusual import Cloud, upper_limit
from ...linalg.arrays import dense
from ...stored import Stored
from ...tuning import FEW_DIRECTIONS
from ..reading.schema import Column, Schema
from ..recipe import ReadAs


@dataclass(frozen=True, eq=False)
class Predictor(Stored):
    """A row usually had `n_usual` of the columns. `told` is what the first table's rows got."""

    schema: Schema
    n_usual: float
    told: Seen = field(default=UNSEEN, kw_only=True)

    def read(self, table: Table) -> np.ndarray:
        """The one rule for gaps. A row that lacks too much is blank throughout.

        It does so with under half of the usual cells, without one that is required, or if its table
        has no such column at all.
        """
        X = dense(self.schema.read(table))
        known = np.isfinite(X)
        needed = [column.is_required for column in self.schema]
        has_enough = (2 * known.sum(axis=1) >= self.n_usual) & known[:, needed].all(axis=1)
        has_enough &= all(column.is_in(table.domain) for column in self.schema)
        return np.where(known & has_enough[:, None], X, np.nan)

    def __call__(self, table: Table) -> np.ndarray:
        raise NotImplementedError

    @cached_property
    def _digest(self) -> bytes:
        """Orange compares derived variables often. Without its memo, a pickle goes by value."""
        pickler = pickle.Pickler(file := io.BytesIO(), protocol=4)
        pickler.fast = True
        pickler.dump([own for own in self._fields if not isinstance(own, Schema)])
        pickler.dump([(str(c.role), c.seen) for schema in self._schemas for c in schema])
        return hashlib.sha256(file.getvalue()).digest()

    @property
    def _fields(self) -> list[object]:
        return [getattr(self, own.name) for own in fields(self)]

    @property
    def _schemas(self) -> list[Schema]:
        return [own for own in self._fields if isinstance(own, Schema)]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Predictor):
            return False
        return self._digest == other._digest and self._schemas == other._schemas

    def __hash__(self) -> int:
        return hash(self._digest)


@dataclass(frozen=True, eq=False)
class Rule(Predictor):
    """A table of points: for each answer, and for each unit above a number's mean.

    A gap gives no points.
    """

    linear: Linear

    @classmethod
    def of(cls, model: FittedModel, schema: Schema) -> "Rule":
        """The same model in the table's own units and answers."""
        raw, rows = (
            dense(model.cases.prepared.raw[:, model.variables]).astype(float),
            model.cases.rows,
        )
        columns, slopes, start = [], [], model.linear.intercepts
        # The model counted equal rows once, but a later table is compared with them all.
        for i, cells in zip(model.variables.tolist(), raw.T, strict=True):
            known = np.flatnonzero(~np.isnan(values := cells[rows]))
            numbers, firsts = np.unique(values[known], return_index=True)
            if schema[i].classes:
                columns.append(
                    having_seen(schema[i], np.where(np.isin(cells, numbers), cells, np.nan))
                )
                slopes.append(model.points(i, known[firsts]))
            else:
                columns.append(having_seen(schema[i], cells))
                low, high = model.points(i, known[firsts[[0, -1]]])
                slopes.append(slope := (high - low) / np.ptp(numbers))
                start = start + slope * (columns[-1].seen.mean - values[known].mean())
        n_usual = float(np.median((~np.isnan(raw[rows])).sum(axis=1)))
        linear = replace(model.linear, slopes=np.vstack(slopes), intercepts=start)
        return cls(Schema(tuple(columns)), n_usual, linear)

    @property
    def points(self) -> list[np.ndarray]:
        """The rows of the slopes that are each column's."""
        return by_column(self.schema, self.linear.slopes)

    def totals(self, table: Table) -> np.ndarray:
        X = self.read(table)
        totals = self.linear.scores(np.nan_to_num(as_inputs(self.schema, X)))
        return np.where(np.isnan(X).all(axis=1, keepdims=True), np.nan, totals)

    def __call__(self, table: Table) -> np.ndarray:
        return self.linear.values(self.totals(table))


@dataclass(frozen=True, eq=False)
class ByExample(Predictor):
    """Gives a row the group of its nearest example. Beyond the `reach`, none is like it."""

    neighbors: Neighbors
    reach: float

    @classmethod
    def of(cls, neighbors: Neighbors, schema: Schema, X: np.ndarray, share: float) -> "ByExample":
        """X has the first table's cells. This `share` of new rows is to lie beyond the reach."""
        # One coordinate does not tell one ring from another, so a row needs all of a few columns.
        n_usual = 2 * min(len(schema), FEW_DIRECTIONS)
        reach = upper_limit(neighbors.left_out()[1], share)
        return cls(Schema(tuple(map(having_seen, schema, X.T))), n_usual, neighbors, reach)

    def totals(self, table: Table) -> np.ndarray:
        return self.neighbors.scores(self.read(table))

    def __call__(self, table: Table) -> np.ndarray:
        return self.neighbors.values(self.totals(table))

    def are_far(self, table: Table) -> np.ndarray:
        return self.neighbors.distances(self.read(table)).min(axis=1) > self.reach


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


def as_inputs(schema: Schema, X: np.ndarray) -> np.ndarray:
    """A number less its mean, and for a category a 0 or 1 for each answer. A gap stays one."""
    pairs = zip(schema, X.T[:, :, None], strict=True)
    return np.hstack(
        [(x == c.seen.values) + 0 * x if c.classes else x - c.seen.mean for c, x in pairs]
    )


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
