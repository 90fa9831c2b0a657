"""What structure and summaries are judged by, on the rows that a trial held out.

A figure is a mean of shares of variance. `shares` gives a row of them for each count of features,
over all the trials.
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
    """Of `Y`, whose columns start a new share at `starts`. Those of kept `variables` are whole."""

    unit: Encoded
    Y: np.ndarray
    starts: np.ndarray
    variables: np.ndarray

    @classmethod
    def of_structure(cls, unit: Encoded, target: np.ndarray) -> "Regression":
        return cls(unit, target, np.zeros(1, dtype=int), np.full(1, -1))

    @classmethod
    def of_summary(cls, table: Recoverable) -> "Regression":
        counted = np.flatnonzero(table.counted)
        some = counted[even_sample(len(counted), _MAX_TARGETS)]
        targets = table.unit.columns(np.isin(table.unit.variable, some))
        return cls(table.unit, targets.matrix.dense(), targets.starts, targets.variables)

    def shares(self, trials: Trials, counts: np.ndarray, report: Reporter) -> np.ndarray:
        gained, totals = np.zeros((len(counts), len(self.starts))), np.zeros(len(self.starts))
        for test, order in trials:
            report.stop_if_asked()
            test, (X, widths) = test[: len(self.Y)], leading_columns(self.unit, order, counts)
            own = np.add.reduceat((self.Y[test] ** 2).sum(axis=0), self.starts)
            found = np.add.reduceat(predicted_squares(X, self.Y, [test], widths), self.starts, 1)
            gained += np.where([np.isin(self.variables, order[:k]) for k in counts], own, found)
            totals += own
        return (gained / np.maximum(totals, 1e-300)).clip(0, 1)
