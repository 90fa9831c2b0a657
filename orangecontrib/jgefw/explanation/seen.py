"""What a column held when a model was learned."""

from dataclasses import dataclass

import numpy as np

from ..stored import Stored

_LEVELS = np.linspace(0, 1, 201)


@dataclass(frozen=True, eq=False)
class Seen(Stored):
    """In `n_known` cells: the distinct `values` with their `shares`, or else their quantiles.

    `gaps` is the share of the other cells.
    """

    values: np.ndarray
    shares: np.ndarray
    mean: float
    gaps: float
    n_known: int

    @classmethod
    def of(cls, cells: np.ndarray, are_answers: bool = False) -> "Seen":
        known = cells[np.isfinite(cells)].astype(float)
        values, counts = np.unique(known, return_counts=True)
        if len(values) > len(_LEVELS) and not are_answers:
            values, counts = np.unique(np.quantile(known, _LEVELS), return_counts=True)
        mean = float(known.mean()) if len(known) else np.nan
        return cls(values, counts / counts.sum(), mean, 1 - len(known) / len(cells), len(known))

    @property
    def commonest(self) -> float:
        return float(self.values[self.shares.argmax()])


UNSEEN = Seen(np.empty(0), np.empty(0), np.nan, 0, 0)
