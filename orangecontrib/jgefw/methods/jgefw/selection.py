"""From a fitted model to scores, a ranking and a suggested count."""

from dataclasses import dataclass

import numpy as np

from ...preparation.encoding import Encoded
from ...preparation.screen import Screening, Status
from ...progress import SILENT, Reporter
from ...tuning import LEVELLED_OFF
from .forward import Forward
from .layout import say

# Variables are taken one by one until the total has levelled off, and within these bounds. The
# rest are ordered by what each would add next.
_STEPS = (120, 1000)


@dataclass(frozen=True)
class Steering:
    """Masks of the variables that are always kept, and never."""

    always: np.ndarray
    never: np.ndarray

    def __post_init__(self) -> None:
        if (both := np.flatnonzero(self.always & self.never)).size:
            raise ValueError(
                f"Column {both[0]} is in always, and also in never or adjust_for. "
                "Take it out of one of them."
            )
        if self.never.all():
            raise ValueError("never and adjust_for hold every column. Leave at least one to keep.")


@dataclass(frozen=True)
class Selection:
    """`order` lists the table's variables from best to worst; other arrays have one entry each.

    `n_allowed` is how many may be kept at all.
    """

    order: np.ndarray
    scores: np.ndarray
    similar_to: np.ndarray
    n_suggested: int
    n_always: int
    n_allowed: int

    @classmethod
    def of_constants(cls, steering: Steering) -> "Selection":
        """With nothing to learn from, all variables are alike."""
        d, n_always = len(steering.always), int(steering.always.sum())
        order = np.lexsort((steering.never, ~steering.always))
        n_allowed = int((~steering.never).sum())
        return cls(order, np.zeros(d), np.full(d, -1), max(n_always, 1), n_always, n_allowed)

    @property
    def ranking(self) -> np.ndarray:
        return np.argsort(self.order) + 1

    def count(self, wanted: int | str | None) -> int:
        """How many are kept if `wanted` are asked for, or "auto" or None."""
        if wanted is None or wanted == "auto":
            return self.n_suggested
        return min(max(int(wanted), self.n_always), self.n_allowed)


def select(
    unit: Encoded,
    screening: Screening,
    target: np.ndarray,
    influence: np.ndarray,
    steering: Steering,
    themes: np.ndarray,
    *,
    by: np.ndarray | None = None,
    report: Reporter = SILENT,
) -> Selection:
    """Rank by what each variable adds, or `by` the given scores.

    The suggested count takes in a member of each of the `themes`, in which -1 stands for none.
    """
    d, variables = len(influence), unit.variables
    always, never = steering.always, steering.never
    trusted = screening.status >= Status.UNTESTED
    competing = screening.candidates & ~never
    forward = Forward(unit, target, say(unit) * influence[variables], screening.candidates.sum())
    forward.take(d, always[variables], report)
    steps, most = _STEPS
    forward.take(steps, competing[variables], report)
    while (
        trusted.any()
        and steps < most
        and _levelled_off(np.array(forward.gains)) > steps / 2
        and len(forward.taken) >= steps
    ):
        steps = min(steps * 3 // 2, most)
        forward.take(steps, competing[variables], report)

    gains, step, similar_to = np.zeros(d), np.full(d, d), np.full(d, -1)
    gains[variables] = forward.remaining_gains()
    gains[variables[forward.taken]] = forward.gains
    step[variables[forward.taken]] = np.arange(len(forward.taken))
    similar_to[variables] = np.where(forward.stand_in < 0, -1, variables[forward.stand_in])
    if by is not None:
        gains, step = by, np.zeros(d)
    tier = np.minimum(screening.status, Status.UNTESTED)
    order = np.lexsort((-gains, step, -np.where(always, 0, tier), never, ~always))
    place = np.argsort(order)
    similar_to[place[similar_to] > place] = -1

    n_always, n_allowed = int(always.sum()), int((~never).sum())
    leading = always | (competing & (tier == tier[competing].max(initial=0)))
    n_leading = max(int(leading.sum()), 1)
    count = _levelled_off(gains[order[:n_leading]])
    # Two can be plotted, and keeping all is no choice.
    count = min(max(count, 2), n_leading, max(d - 1, 1))
    themed = order[:n_leading][themes[order[:n_leading]] >= 0]
    firsts = themed[np.unique(themes[themed], return_index=True)[1]]
    count = max(count, int(place[firsts].max(initial=0)) + 1, n_always)

    scores = np.where(trusted & ~never | always, gains, 0)
    if by is None:
        scores = scores / (scores.max() or 1)
        # One feature can make the next more useful, but a score never rises down the ranking.
        scores[order[n_always:]] = np.minimum.accumulate(scores[order[n_always:]])
    return Selection(order, scores, similar_to, count, n_always, n_allowed)


def _levelled_off(gains: np.ndarray) -> int:
    """The first count at which twice as many would add little."""
    totals = np.r_[0, gains.cumsum()]
    counts = np.arange(len(totals))
    levelled = totals[np.minimum(2 * counts, len(gains))] <= (1 + LEVELLED_OFF) * totals
    return 1 + int(levelled[1:].argmax()) if len(gains) else 1
