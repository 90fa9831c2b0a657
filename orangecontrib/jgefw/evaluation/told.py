"""What known rows were told to be when they were held out, and the figures that follow."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..linalg.arrays import rms

# The normal quantile of a 95% range. Folds share their training rows, so their mean varies a third
# more than that of independent tests does.
_Z_95 = 1.96 * np.sqrt(4 / 3)
_UNSEEN = 1 - 0.632
# A row is wild if it is off by so many times the usual error of the others, and costs this share.
_WILD_ERROR, _WILD_COST = 4, 0.05


@dataclass(frozen=True, eq=False)
class Told:
    """A row of the table is among the `rows` once for each time that it was held out.

    Only the `classes` count. Without any, the values are numbers.
    """

    rows: np.ndarray
    truth: np.ndarray
    guess: np.ndarray
    classes: np.ndarray

    @cached_property
    def shares(self) -> np.ndarray:
        """Of each class that is right, or the one share of a number's variance."""
        if len(self.classes):
            members = self.truth[:, None] == self.classes
            return (self.guess == self.truth) @ (members / np.maximum(members.sum(axis=0), 1))
        spread = rms(self.truth - self.truth.mean())
        return np.array([1 - min(self.error / spread, 1) ** 2 if spread else 0])

    @property
    def error(self) -> float:
        return rms(self.guess - self.truth)

    def usual_error(self, of_logarithms: bool) -> float:
        """Without a wild row. A guess from a trial without logarithms may have none."""
        told = self if self.wild is None else self.without(self.wild)
        if of_logarithms:
            return rms(np.log(told.guess.clip(told.truth.min() / 2) / told.truth))
        return told.error

    @cached_property
    def worst(self) -> np.ndarray:
        """The rows that were ever missed, by how far or how often."""
        rows, row = np.unique(self.rows, return_inverse=True)
        missed = self.guess != self.truth if len(self.classes) else abs(self.guess - self.truth)
        missed = np.bincount(row, missed) / np.bincount(row)
        return rows[np.argsort(-missed, kind="stable")[: np.count_nonzero(missed)]]

    @cached_property
    def wild(self) -> int | None:
        """The one row that makes a number's figure, if one does."""
        if len(self.classes) or len(self.worst) < 2:
            return None
        others = self.without(row := int(self.worst[0]))
        is_far = rms((self.guess - self.truth)[self.rows == row]) > _WILD_ERROR * others.error
        is_costly = (
            abs(others.shares - self.shares)[0] > _WILD_COST or self.error > 2 * others.error
        )
        return row if is_far and is_costly else None

    @cached_property
    def once(self) -> "Told":
        """Each row as it was first held out, or first told wrong. They are in the table's order."""
        order = np.argsort(self.guess == self.truth, kind="stable")
        rows, firsts = np.unique(self.rows[order], return_index=True)
        firsts = order[firsts]
        return replace(self, rows=rows, truth=self.truth[firsts], guess=self.guess[firsts])

    def without(self, row: int) -> "Told":
        own = self.rows != row
        return replace(self, rows=self.rows[own], truth=self.truth[own], guess=self.guess[own])

    def likely(self, units: np.ndarray, apparent: float) -> tuple[float, float]:
        """A 95% range: Wilson's for an accuracy, and Fisher's for a share of variance.

        Rows of one of the `units` count once. The trials' models lacked rows that were picked for
        being like no other, so the upper end starts nearer the `apparent` figure, as in Efron's
        .632 rule. A wild row may or may not have its like among new ones.
        """
        tame = self if self.wild is None else self.without(self.wild)
        low, high = sorted([self.shares.mean(), tame.shares.mean()])
        values, signs = np.array([low, high + _UNSEEN * max(apparent - high, 0)]), np.array([-1, 1])
        if len(self.classes):
            sizes = np.array([len(np.unique(units[self.truth == own])) for own in self.classes])
            doubt = _Z_95**2 * (1 / sizes.clip(1)).sum() / len(sizes) ** 2
            reach = np.sqrt(doubt * values * (1 - values) + doubt**2 / 4)
            return tuple((values + doubt / 2 + signs * reach) / (1 + doubt))
        # A few large errors tell less than many of one size.
        tails = max((np.mean(((tame.guess - tame.truth) / (tame.error or 1)) ** 4) - 1) / 2, 1)
        reach = _Z_95 * np.sqrt(tails / max(len(np.unique(units)) - 3, 1e-9))
        ends = np.arctanh(np.sqrt(values.clip(max=1 - 1e-12))) + signs * reach
        return tuple(np.tanh(ends.clip(0)) ** 2)
