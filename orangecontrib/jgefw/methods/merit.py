"""From the fitted weights to scores, a ranking and a suggested count."""

from dataclasses import dataclass

import numpy as np

from ..solver.progress import Reporter
from .repeats import STAND_IN_SHARE, Overlap

MAX_COMPARED = 200
DEMOTED_CEILING = 0.02
_TIERS = ("constant", "noise", "rare", "humps")
EPS, RHO, SHARE = .1, .9, .9


@dataclass(frozen=True)
class Merit:
    """Per variable: its score, and the best-ranked variable that it repeats, or -1."""

    scores: np.ndarray
    similar_to: np.ndarray


def influence(weights: np.ndarray, lifetime: np.ndarray) -> np.ndarray:
    """How much the fit leans on each variable, in the end and on the way there; up to 1.

    Most weights end at exactly zero, and those that lasted longer came closer to being kept.
    """
    return (EPS + np.sqrt(weights / weights.max()) + np.sqrt(lifetime / lifetime.max())) / (2 + EPS)


def discount_repeats(worth: np.ndarray, overlap: Overlap, report: Reporter) -> Merit:
    """Take the worthiest in turn, and mark down the others by how far they repeat it."""
    remaining = worth > 0
    repeated = np.zeros(len(worth))
    similar_to = np.full(len(worth), -1)
    for place in range(min(MAX_COMPARED, remaining.sum())):
        report(place / MAX_COMPARED)
        best = int(np.argmax(np.where(remaining, worth * (1 - RHO * repeated), -1)))
        remaining[best] = False
        shared = np.where(remaining, overlap.with_variable(best), 0)
        similar_to[(shared >= STAND_IN_SHARE) & (similar_to < 0)] = best
        repeated = np.maximum(repeated, shared)
    return Merit(np.sqrt(worth * (1 - RHO * repeated)), similar_to)


def demote(scores: np.ndarray, status: np.ndarray, within_tier: np.ndarray) -> np.ndarray:
    """Put what the screen held back below all the rest, and near 0. `within_tier` is in [0, 1]."""
    tier = np.select([status == name for name in _TIERS], range(len(_TIERS)), -1)
    ceiling = scores.min(where=tier < 0, initial=DEMOTED_CEILING)
    lowered = ceiling * np.maximum(tier - 1 + 0.01 + 0.98 * within_tier, 0) / (len(_TIERS) - 1)
    return np.where(tier < 0, scores, lowered)


def suggested_count(scores: np.ndarray, eligible: np.ndarray) -> int:
    """The fewest eligible variables that hold most of the merit, but never the whole table."""
    merit = np.sort(scores[eligible] ** 2)[::-1][:MAX_COMPARED]
    count = 1 + int(np.searchsorted(merit.cumsum(), SHARE * merit.sum()))
    return max(1, min(count, len(scores) - 1))
