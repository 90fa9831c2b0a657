"""How much of each variable some columns recover, by ridge regression on rows held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.utils import gen_batches

from ..linalg.arrays import Matrix
from ..linalg.centered import CELLS_PER_BLOCK
from ..preparation.encoding import Encoded
from ..preparation.limits import MAX_CATEGORIES
from ..preparation.overlap import columns_of, overlaps
from ..preparation.prepared import Prepared, Treatment, prepare
from ..progress import SILENT, Reporter
from ..relatedness.screen import Screening, Status, screen
from .splits import N_FOLDS, held_out, predicted_squares

# Limits of time. Kept variables past the last predictor count for themselves alone.
MAX_PREDICTORS = 600
_LEAST_ROWS, _MAX_CELLS, _MAX_PRODUCTS = 1000, 4_000_000, 20_000_000


@dataclass(frozen=True)
class Recovery:
    """Each variable's share of variance that is predicted: 1 if it is kept, NaN if not scored.

    `mostly_from` is the kept variable that says most about a dropped one, and otherwise -1.
    """

    of_variable: np.ndarray
    mostly_from: np.ndarray

    @classmethod
    def none(cls, n_variables: int) -> "Recovery":
        return cls(np.full(n_variables, np.nan), np.full(n_variables, -1))


@dataclass(frozen=True, eq=False)
class Recoverable:
    """A table's first rows with their real values, and the `units` in which they are held out.

    `counted` marks the related variables, or else all that vary.
    """

    unit: Encoded
    units: np.ndarray
    counted: np.ndarray
    are_related: bool

    @classmethod
    def of(
        cls, prepared: Prepared, screening: Screening, units: np.ndarray | None = None
    ) -> "Recoverable":
        most = max(_LEAST_ROWS, _MAX_CELLS // (len(prepared.unit.variable) + 1))
        rows = prepared.raw_rows[:most]
        related = screening.status == Status.RELATED
        counted = related if related.any() else screening.status > Status.CONSTANT
        units = (prepared.rows if units is None else units)[: len(rows)]
        return cls(prepared.encode(rows, clip=False), units, counted, bool(related.any()))

    @classmethod
    def of_table(cls, X: Matrix, categorical: np.ndarray, report: Reporter) -> "Recoverable":
        """As JGEFW's defaults see the table."""
        rng = np.random.default_rng(0)
        prepared = prepare(X, Treatment(categorical), rng, report.part(0, 0.4))
        return cls.of(prepared, screen(prepared, True, rng, report.part(0.4, 1)))

    def recover(self, kept: Sequence[int] | np.ndarray, report: Reporter = SILENT) -> Recovery:
        """`kept` lists columns of the table, best first; those that do not vary recover nothing."""
        found, unit = Recovery.none(len(self.counted)), self.unit
        (n, d), scored = unit.matrix.shape, unit.places(np.asarray(kept, dtype=int))
        limit = max(min(MAX_PREDICTORS, n, _MAX_PRODUCTS // max(d, 1)), MAX_CATEGORIES)
        sources = scored[columns_of(unit, scored)[1].cumsum() <= limit]
        P = unit.matrix.columns(columns_of(unit, sources)[0]).dense()
        folds = held_out(self.units, N_FOLDS, N_FOLDS, np.random.default_rng(0))
        gained = np.zeros(d)
        if len(sources):
            for block in gen_batches(d, 1 + CELLS_PER_BLOCK // (n + 4 * P.shape[1])):
                report(block.start / d)
                Y = unit.columns(np.arange(d)[block])
                gained[block] = predicted_squares(P, Y.matrix.dense(), folds, [P.shape[1]], Y.gaps)
            closest = overlaps(unit, sources).argmax(axis=1)
            found.mostly_from[unit.variables] = unit.variables[sources[closest]]
        found.of_variable[unit.variables] = unit.summed(gained).clip(0, 1)
        found.of_variable[unit.variables[scored]], found.mostly_from[list(kept)] = 1, -1
        return found

    def shares(self, selections: Sequence[Sequence[int]], report: Reporter) -> np.ndarray:
        """For each selection, the mean over the counted variables."""
        found = map(self.recover, selections, report.parts(len(selections)))
        return np.array([recovery.of_variable[self.counted].mean() for recovery in found])
