"""From a target to scores, an order and a suggested count."""

from dataclasses import dataclass, replace

import numpy as np

from ..preparation.encoding import Encoded
from ..progress import SILENT, Reporter
from ..relatedness.screen import Screening, Status
from ..tuning import NEGLIGIBLE_SHARE
from .forward import Forward
from .goals import Goal
from .steering import Mark, Steering

# Variables are taken one by one until the total has leveled off, and within these numbers of
# columns. The rest are ordered by what each would add next.
_FEWEST_STEPS, _MOST_STEPS = 120, 500
# In a very large table, only so many columns contend, those that follow the target best.
_CONTENDERS, _CONTENDING_CELLS = 4000, 10_000_000


@dataclass(frozen=True)
class _Gains:
    """For each variable: what it `added` at which `step`, and the one taken that it is like.

    `relevance` orders those that did not contend.
    """

    added: np.ndarray
    step: np.ndarray
    relevance: np.ndarray
    similar_to: np.ndarray


@dataclass(frozen=True)
class ColumnOrder:
    """`order` lists the table's variables from best to worst; other arrays have one entry each.

    The first `n_leading` are worth suggesting, and the first `n_allowed` may be kept at all.
    """

    order: np.ndarray
    scores: np.ndarray
    similar_to: np.ndarray
    n_suggested: int
    n_always: int
    n_leading: int
    n_allowed: int

    @property
    def ranking(self) -> np.ndarray:
        return np.argsort(self.order) + 1

    def suggesting(self, count: int) -> "ColumnOrder":
        """Two can be plotted, and keeping all is no choice."""
        count = min(max(count, 2), self.n_leading, max(len(self.order) - 1, 1))
        return replace(self, n_suggested=max(count, self.n_always))

    def continued(self, other: "ColumnOrder") -> "ColumnOrder":
        """The suggested variables, and then the rest as the other has them."""
        is_own = self.ranking <= self.n_suggested
        order = np.r_[self.order[: self.n_suggested], other.order[~is_own[other.order]]]
        scores = np.where(is_own, self.scores, other.scores)
        scores[order[self.n_always :]] = np.minimum.accumulate(scores[order[self.n_always :]])
        similar_to = np.where(is_own, self.similar_to, other.similar_to)
        return replace(self, order=order, scores=scores, similar_to=similar_to)


def order_by(
    goal: Goal, steering: Steering, report: Reporter = SILENT, most_contenders: int | None = None
) -> ColumnOrder:
    """Order by the marks, then by trust, then by the gains."""
    screening, d = goal.screening, len(goal.screening.status)
    gains = _gains(goal, steering, report, most_contenders)
    if goal.weights is not None:
        gains = _Gains(goal.weights, np.zeros(d), np.zeros(d), gains.similar_to)
    always, never = steering.mask(Mark.ALWAYS, d), _barred(screening, steering)
    trust = np.where(always, Status.UNTESTED, np.minimum(screening.status, Status.UNTESTED))
    order = np.lexsort((-gains.relevance, -gains.added, gains.step, -trust, never, ~always))
    scores = np.where((trust == Status.UNTESTED) & ~never, gains.added, 0)
    competing, n_always = screening.candidates & ~never, int(always.sum())
    if goal.weights is None:
        # One variable can make the next more useful, but a score never rises.
        scores[order[n_always:]] = np.minimum.accumulate(scores[order[n_always:]])
        scores /= scores.max() or 1
    n_leading = max(int((always | competing & (trust == trust[competing].max(initial=0))).sum()), 1)
    added = gains.added[order[:n_leading]]
    n_useful = n_always + int((added[n_always:] >= goal.least).sum())
    place = np.argsort(order)
    similar_to = np.where(place[gains.similar_to] > place, -1, gains.similar_to)
    ordering = ColumnOrder(order, scores, similar_to, 0, n_always, n_leading, int((~never).sum()))
    return ordering.suggesting(min(_leveled_off(added, n_always), n_useful))


def _gains(goal: Goal, steering: Steering, report: Reporter, most_contenders: int | None) -> _Gains:
    unit, screening, target, prior = goal.unit, goal.screening, goal.target, goal.prior
    d = len(screening.status)
    if not len(prior):
        return _Gains(np.zeros(d), np.zeros(d), np.zeros(d), np.full(d, -1))
    always, relevance = steering.mask(Mark.ALWAYS, d), np.zeros(d)
    competing = screening.candidates & ~_barred(screening, steering)
    most = most_contenders or max(_CONTENDERS, _CONTENDING_CELLS // unit.matrix.shape[0])
    most = max(most * len(prior) // len(unit.variable), 1)
    if len(prior) > most:
        relevance[unit.variables] = prior * unit.summed((unit.matrix.tdot(target) ** 2).sum(axis=1))
        contending = np.lexsort((-relevance, ~competing, ~always))[: most + always.sum()]
        prior = prior[np.isin(unit.variables, contending)]
        unit = unit.columns(np.isin(unit.variable, contending))
    variables = unit.variables
    forward = Forward(unit, target, prior, goal.ridge)
    forward.take(d, always[variables], report)
    if goal.marked is not None and goal.marked.shape[1]:
        shares = unit.summed(unit.matrix.tdot(goal.marked) ** 2)
        shares = shares * (prior * (competing | always)[variables])[:, None]
        forward.take(d, np.isin(range(len(variables)), shares.argmax(axis=0)), report)
    if goal.n_steps:
        forward.take(goal.n_steps, competing[variables], report)
    else:
        _take_until_level(forward, unit, competing[variables], report)

    added, step, similar_to = np.zeros(d), np.full(d, d), np.full(d, -1)
    added[variables] = forward.gains_of_all()
    step[variables[forward.taken]] = np.arange(len(forward.taken))
    similar_to[variables] = np.where(forward.stand_in < 0, -1, variables[forward.stand_in])
    return _Gains(added, step, relevance, similar_to)


def _barred(screening: Screening, steering: Steering) -> np.ndarray:
    return steering.mask(Mark.NEVER, len(screening.status)) | (screening.status == Status.ADJUSTED)


def _take_until_level(
    forward: Forward, unit: Encoded, allowed: np.ndarray, report: Reporter
) -> None:
    width = len(unit.variable) / len(unit.starts)
    steps, most = int(_FEWEST_STEPS / np.sqrt(width)), int(_MOST_STEPS / width)
    forward.take(steps, allowed, report)
    while len(forward.taken) >= steps < most:
        if 2 * _leveled_off(np.array(forward.gains)) <= steps:
            return
        steps = min(steps * 3 // 2, most)
        forward.take(steps, allowed, report)


def _leveled_off(gains: np.ndarray, fewest: int = 1) -> int:
    """The first count from `fewest` at which twice as many would add a negligible share."""
    totals, fewest = np.r_[0, gains.cumsum()], max(fewest, 1)
    doubled = totals[np.minimum(2 * np.arange(len(totals)), len(gains))]
    return fewest + int(np.r_[(doubled <= (1 + NEGLIGIBLE_SHARE) * totals)[fewest:], True].argmax())
