"""What a column held when a model was learned, and how later values differ from that."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, kolmogorov

from ..stored import Stored

_TAIL = 0.005
_LEVELS = np.r_[np.linspace(0, 1, 101), _TAIL, 1 - _TAIL]
_MOST_VALUES = 25
# Fewer values say nothing of their table.
FEWEST, _FEWEST_FAR = 10, 3
# Values are in another unit if this share lies a whole range beyond the old ones, or if they
# shrank to this part of the range, and left it.
_FAR_SHARE, _NARROW = 0.1, 1 / 8
# No choice of rows is likely to shrink or stretch a column this much, and keep its shape.
_UNIT_FACTOR = 5
_MOVED, _BY_CHANCE = 0.2, 0.001


@dataclass(frozen=True, eq=False)
class Seen(Stored):
    """Of `n_known` cells: the distinct `values`, or else the percentiles, and the share up to each.

    `gaps` is the share of the other cells. An old model has only the ends, and 0 for `n_known`.
    """

    values: np.ndarray
    shares: np.ndarray
    mean: float
    gaps: float
    n_known: int

    @classmethod
    def of(cls, cells: np.ndarray, are_answers: bool = False) -> "Seen":
        known = np.sort(cells[np.isfinite(cells)].astype(float))
        if not len(known):
            return cls(known, known, np.nan, 1, 0)
        values = known[np.r_[True, known[1:] > known[:-1]]]
        if len(values) > _MOST_VALUES and not are_answers:
            values = np.unique(np.interp(_LEVELS * (len(known) - 1), np.arange(len(known)), known))
        shares = np.diff(known.searchsorted(values, "right"), prepend=0) / len(known)
        return cls(values, shares, float(known.mean()), 1 - len(known) / len(cells), len(known))

    @property
    def commonest(self) -> float:
        return float(self.values[self.shares.argmax()])

    def quantiles(self, levels: np.ndarray) -> np.ndarray:
        return self.values[self.shares.cumsum().searchsorted(levels - 1e-9)]

    def span(self, tail: float) -> tuple[float, float]:
        """Without this share at either end, unless nothing would be left."""
        places = self.shares.cumsum().searchsorted([tail, 1 - tail - 1e-9])
        low, high = self.values[places.clip(max=len(self.values) - 1)]
        return (low, high) if self.n_known and low < high else (self.values[0], self.values[-1])

    def up_to(self, limits: np.ndarray) -> np.ndarray:
        return np.r_[0, self.shares.cumsum()][self.values.searchsorted(limits, "right")]

    def has_moved(self, new: np.ndarray, n_tests: int) -> bool:
        """By the test of Kolmogorov and Smirnov. The `new` values are sorted, as below."""
        if not self.n_known or len(new) < FEWEST:
            return False
        n = 1 / (1 / self.n_known + 1 / len(new))
        distance = self._distance(new)
        return distance > _MOVED and kolmogorov(distance * np.sqrt(n)) < _BY_CHANCE / n_tests

    def factor(self, new: np.ndarray) -> float:
        """By which the `new` values seem to have been multiplied. It is NaN if none fits."""
        old = np.abs(self.values) @ self.shares if self.n_known else abs(self.mean)
        factor = np.abs(new).mean() / (old or np.nan)
        if self.n_known:
            then = self.quantiles(levels := _LEVELS[25:96])
            ratios = np.quantile(new, levels) / np.where(then == 0, np.nan, then)
            factor = np.median(ratios[ratios > 0]) if (ratios > 0).any() else factor
        fits = factor > 0 and not (self.n_known and self.has_moved(new / factor, 1))
        return float(factor) if fits else np.nan

    def is_in_another_unit(self, new: np.ndarray) -> bool:
        low, high = self.span(_TAIL)
        is_far = abs(new - (low + high) / 2) > 1.5 * (high - low)
        n_far = np.count_nonzero(is_far & ((new < self.values[0]) | (self.values[-1] < new)))
        # A zero is one in any unit. And a short table shows little of a long tail.
        is_many = n_far >= max(_FEWEST_FAR, _FAR_SHARE * np.count_nonzero(new))
        beyond = 1 / (self.n_known + 1) if self.n_known else 0
        if is_many and bdtrc(n_far - 1, len(new), beyond) < _BY_CHANCE:
            return True
        if len(new) < FEWEST:
            return False
        if 0 < new[-1] - new[0] < _NARROW * (high - low) and (new[-1] < low or high < new[0]):
            return True
        return self.has_moved(new, 1) and abs(np.log(self.factor(new))) > np.log(_UNIT_FACTOR)

    def _distance(self, new: np.ndarray) -> float:
        """Within rounding, since a factor turns equal values into nearly equal ones."""
        slack, old = 1e-3 * np.ptp(self.values) / len(self.values), self.shares.cumsum()
        up_to = new.searchsorted(self.values + slack, "right") / len(new)
        below = new.searchsorted(self.values - slack) / len(new)
        return max(abs(up_to - old).max(), (below - old + self.shares - _LEVELS[1]).max())


UNSEEN = Seen(np.empty(0), np.empty(0), np.nan, 0, 0)
