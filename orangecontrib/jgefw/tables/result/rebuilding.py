"""A summary's dropped features, rebuilt from the kept ones."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ...explanation.predictor import Linear
from ...explanation.unusual import error_limits, rebuilding
from ...linalg.arrays import dense
from ..reading.schema import Column, Schema
from .predictors import Rule, as_inputs, by_column

# A column with more answers names things, such as patients, which a saved model must not hold.
MAX_REBUILT, MAX_ANSWERS = 10_000, 50


@dataclass(frozen=True, eq=False)
class Rebuilder(Rule):
    """Its totals are the `dropped` numbers, and a vote for each of their categories.

    A number is far from its rebuilt value beyond its entry in `limits`.
    """

    dropped: Schema
    limits: np.ndarray

    @classmethod
    def learned(
        cls, kept: Schema, X: np.ndarray, dropped: Schema, Y: np.ndarray, share_far: float
    ) -> "Rebuilder":
        """From some rows of both, in random order."""
        inputs, targets = np.nan_to_num(_centered(kept, X)), _centered(dropped, Y)
        inputs -= (center := inputs.mean(axis=0))
        sizes = np.maximum(np.nan_to_num(abs(targets)).max(axis=0), 1e-300)
        linear = rebuilding(inputs, targets / sizes)
        slopes = linear.slopes * sizes
        start = np.hstack([c.seen.shares if c.classes else c.seen.mean for c in dropped])
        start += linear.intercepts * sizes - center @ slopes
        # As in any rule, a gap among categories gives no points.
        for column, points in zip(kept, by_column(kept, slopes), strict=True):
            points -= column.seen.shares @ points if column.classes else 0
        limits = np.full(len(dropped), np.inf)
        if (numeric := ~dropped.categorical).any():
            own = np.repeat(numeric, [*map(len, by_column(dropped, start))])
            limits[numeric] = sizes[own] * error_limits(
                inputs, (targets / sizes)[:, own], share_far
            )
        n_usual = float(np.median(np.isfinite(X).sum(axis=1)))
        return cls(kept, n_usual, Linear(slopes, start), dropped, limits)

    def __call__(self, table: Table) -> np.ndarray:
        """A column for each of the dropped."""
        totals = by_column(self.dropped, self.totals(table).T)
        return np.column_stack([*map(_value, self.dropped, totals)])

    def are_far(self, table: Table, rebuilt: np.ndarray) -> np.ndarray:
        present = [i for i, column in enumerate(self.dropped) if column.is_in(table.domain)]
        errors = abs(dense(self.dropped.part(present).read(table)) - rebuilt[:, present])
        return (errors > self.limits[present]).any(axis=1)


def _centered(schema: Schema, X: np.ndarray) -> np.ndarray:
    return as_inputs(schema, X) - np.hstack([c.seen.shares if c.classes else 0 for c in schema])


def _value(column: Column, totals: np.ndarray) -> np.ndarray:
    """An amount that was never negative is not rebuilt so."""
    if column.classes:
        return column.seen.values[totals.argmax(axis=0)] + 0 * totals[0]
    return totals[0].clip(min=0) if column.seen.values[0] >= 0 else totals[0]
