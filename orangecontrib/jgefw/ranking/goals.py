"""What forward selection works toward. Each aim is a choice of target, and needs no new fit."""

from dataclasses import dataclass, replace

import numpy as np

from ..linalg.components import principal_components
from ..preparation.encoding import Encoded
from ..progress import Reporter
from ..relatedness.screen import Screening
from ..tuning import MAX_COMPONENTS, RIDGE, WIDE_FROM
from .steering import Aim

# Only so that a variable with nothing left of it is not divided by zero.
_NO_RIDGE = 1e-2
# So that a total comes after its parts, and is still taken if they may not be.
_PRIOR_OF_COMPUTED = 4e-4


@dataclass(frozen=True)
class Goal:
    """`prior` multiplies the gain of each variable of `unit`.

    `screening` says which of them compete. One that gains less than `least` is not suggested.
    Each column of `marked` gets its best variable first. `weights` rank in place of the gains.
    Variables are taken one by one for `n_steps`, or else until their total has leveled off.
    """

    unit: Encoded
    screening: Screening
    target: np.ndarray
    prior: np.ndarray
    ridge: float
    least: float = 0
    marked: np.ndarray | None = None
    weights: np.ndarray | None = None
    n_steps: int | None = None


def aimed(
    aim: str,
    unit: Encoded,
    screening: Screening,
    target: np.ndarray,
    influence: np.ndarray | float,
    weights: np.ndarray | None,
    report: Reporter,
) -> Goal:
    if not len(unit.variable):
        return Goal(unit, screening, target, np.empty(0), 0)
    if aim == Aim.SUMMARY:
        return _summary(unit, screening, report.paused())
    return replace(_structure(unit, screening, target, influence), weights=weights)


def _structure(
    unit: Encoded, screening: Screening, target: np.ndarray, influence: np.ndarray | float
) -> Goal:
    prior = _prior(unit, screening, influence)
    return Goal(unit, screening, target, prior, second_measures(screening))


def second_measures(screening: Screening) -> float:
    """The ridge under which a second measure of a signal still adds something."""
    return RIDGE * min(screening.candidates.sum() / WIDE_FROM, 1)


def _summary(unit: Encoded, screening: Screening, report: Reporter) -> Goal:
    """A gain is in variables recovered, so one that gains less than 1 stands for itself alone."""
    related = unit.of_variables(screening.candidates)
    shares = related.shares_known
    if related.gaps is not None:
        # At the length of a complete column, a patchy one would be worth keeping for its own gaps.
        related = related.scaled(np.sqrt(shares)[related.owner])
    target = principal_components(related.matrix, MAX_COMPONENTS, report).scores
    # A gain is the mean over a variable's columns. Their sum would favor many categories for what
    # they fit by chance, so the root of their effective number counts.
    squares = unit.matrix.squares()
    breadth = unit.summed(squares) / np.sqrt(unit.summed(squares**2))
    prior = breadth * _prior(unit, screening)
    return Goal(unit, screening, target, prior, _NO_RIDGE, least=np.median(shares) ** 2)


def _prior(unit: Encoded, screening: Screening, influence: np.ndarray | float = 1) -> np.ndarray:
    """A target that is made of the filled columns has their gaps, which only they can match.

    So a variable counts for the share of the rows that have it.
    """
    prior = influence * np.where(screening.computed, _PRIOR_OF_COMPUTED, 1)
    return prior[unit.variables] * unit.shares_known
