"""What structure and summaries are judged by, on the rows that a trial held out.

A figure is a share of variance. `shares` has a row with one for each count of features.
"""

from dataclasses import dataclass

import numpy as np

from ..linalg.arrays import even_sample
from ..preparation.encoding import Encoded
from ..preparation.overlap import leading_columns
from ..progress import Reporter
from .recovery import Recoverable
from .splits import predicted_squares
from .trials import Trials

# A limit of time.
_MAX_TARGETS = 500


@dataclass(frozen=True)
class Regression:
    """Of `Y`, whose columns start a new one of the `variables` at `starts`."""

    unit: Encoded
    Y: np.ndarray
    starts: np.ndarray
    variables: np.ndarray
    gaps: np.ndarray | None = None

    @classmethod
    def of_structure(cls, unit: Encoded, target: np.ndarray) -> "Regression":
        return cls(unit, target, np.zeros(1, dtype=int), np.full(1, -1))

    @classmethod
    def of_summary(cls, table: Recoverable) -> "Regression":
        counted = np.flatnonzero(table.counted)
        some = counted[even_sample(len(counted), _MAX_TARGETS)]
        own = table.unit.columns(np.isin(table.unit.variable, some))
        return cls(table.unit, own.matrix.dense(), own.starts, own.variables, own.gaps)

    def shares(self, trials: Trials, counts: np.ndarray, report: Reporter) -> np.ndarray:
        """A variable counts in the trials that drop it. If none is dropped, nothing is lost."""
        gained, totals, n_dropped = np.zeros((3, len(counts), len(self.starts)))
        for test, order in trials:
            report.stop_if_asked()
            test, (X, widths) = test[: len(self.Y)], leading_columns(self.unit, order, counts)
            found = predicted_squares(X, self.Y, [test], widths, self.gaps)
            dropped = np.array([~np.isin(self.variables, order[:k]) for k in counts])
            gained += dropped * np.add.reduceat(found, self.starts, axis=1)
            totals += dropped * np.add.reduceat((self.Y[test] ** 2).sum(axis=0), self.starts)
            n_dropped += dropped
        lost = 1 - (gained / np.maximum(totals, 1e-300)).clip(0, 1)
        return 1 - (n_dropped * lost).sum(axis=1)[:, None] / n_dropped.sum(axis=1)[:, None].clip(1)
