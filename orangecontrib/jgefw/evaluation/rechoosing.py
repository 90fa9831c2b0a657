"""The guarantee against leaks: no figure is higher than that of a choice made blind.

A choice is blind if the rows that test it had no part in it. The user's marks and frozen lists are
not, since they were made with all rows in view. So whatever is measured on trials is measured on
each of `Rechosen.versions`, and the lowest counts. The blind trials are always among them.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..progress import Reporter
from ..ranking.steering import Steering
from .trials import Halves, Trials


@dataclass(frozen=True, eq=False)
class Rechosen:
    """The choice made again without the rows held out: `blind`, and with any marks."""

    blind: Trials
    marked: Trials | None

    @classmethod
    def of(
        cls,
        halves: Halves,
        steering: Steering,
        report: Reporter,
        n_folds: int = 2,
        count: int | None = None,
    ) -> "Rechosen":
        blind = halves.trials(replace(steering, marks={}), report, n_folds, count)
        if not steering.marks:
            return cls(blind, None)
        return cls(blind, halves.trials(steering, report.paused(1), n_folds, count))

    def versions(self, listed: np.ndarray | None = None) -> list[Trials]:
        """Columns that are `listed` were not taken from the top of the ranking."""
        versions = [self.blind]
        if self.marked is not None:
            versions.append(self.marked)
        if listed is not None:
            versions.append([(test, listed) for test, _ in self.blind])
        return versions
