"""From a fit to scores, a ranking and a suggested count."""

from dataclasses import dataclass, replace

import numpy as np

from ...preparation.encoding import Encoded
from ...preparation.repeats import OVERLAPS_AT_ONCE, STAND_IN_SHARE, Overlap
from ...preparation.screen import Screening
from ...progress import Reporter
from ...solver.loop import Solution
from ...solver.model import Problem

MAX_COMPARED = 200
SUGGESTED_SHARE = 0.7
HELD_BACK_CEILING = 0.02
_REPEAT_DISCOUNT = 0.6
_HELD_BACK = ("constant", "rare", "noise", "humps")


@dataclass(frozen=True)
class Merit:
    """Per variable of the table, but for `order`, which lists them from best to worst."""

    weights: np.ndarray
    status: np.ndarray
    scores: np.ndarray
    similar_to: np.ndarray
    order: np.ndarray
    n_suggested: int


def judge(
    encoded: Encoded,
    n_variables: int,
    screening: Screening,
    problem: Problem,
    solution: Solution,
    *,
    by_weight_alone: bool,
    report: Reporter,
) -> Merit:
    status, p_values = np.full(n_variables, "constant"), np.ones(n_variables)
    status[encoded.variable], p_values[encoded.variable] = screening.status, screening.p_values
    tier = np.select([status == name for name in _HELD_BACK], range(4), len(_HELD_BACK))
    trusted, leading = tier == len(_HELD_BACK), tier == tier.max()

    owner = encoded.variable[screening.fitted]
    weights = np.bincount(owner, solution.state.omega, n_variables)
    lifetime = np.bincount(owner, solution.lifetime, n_variables)
    overlap = Overlap(encoded.matrix, encoded.variable, n_variables)
    # A milder emphasis than the fit's lets lesser directions order the features without weight.
    structure = replace(problem, emphasis=problem.emphasis**0.75).target(solution.state.F)
    relevance = np.sqrt(overlap.with_directions(structure))
    worth = np.maximum(relevance * _influence(weights, lifetime), 1e-12)
    repeated, similar_to = _repeats(worth, leading, overlap, report)
    scores = weights if by_weight_alone else np.sqrt(worth * (1 - _REPEAT_DISCOUNT * repeated))
    n_suggested = min(_holding_most(scores[leading]), max(n_variables - 1, 1))

    # What the screen held back goes below all the rest, near 0, tier by tier.
    within_tier = np.where(leading, scores, (1 - p_values + relevance) / 2)
    ceiling = scores.min(where=trusted, initial=HELD_BACK_CEILING)
    scores = np.where(trusted, scores, ceiling * np.maximum(tier - 1 + 0.99 * within_tier, 0) / 3)
    order = np.lexsort((-tier, -scores))
    place = np.argsort(order)
    similar_to[place[similar_to] > place] = -1
    return Merit(weights, status, scores, similar_to, order, n_suggested)


def _influence(weights: np.ndarray, lifetime: np.ndarray) -> np.ndarray:
    """How much the fit leans on each variable, in the end and on the way there; up to 1.

    Most weights end at exactly zero, and those that lasted longer came closer to being kept.
    """
    return (0.1 + np.sqrt(weights / weights.max()) + np.sqrt(lifetime / lifetime.max())) / 2.1


def _repeats(
    worth: np.ndarray,
    candidates: np.ndarray,
    overlap: Overlap,
    report: Reporter,
) -> tuple[np.ndarray, np.ndarray]:
    """The most of each candidate that a better one accounts for, and its first stand-in or -1."""
    remaining = candidates.copy()
    repeated, similar_to = np.zeros(len(worth)), np.full(len(worth), -1)
    overlaps: dict[int, np.ndarray] = {}
    for place in range(min(MAX_COMPARED, candidates.sum())):
        report(place / MAX_COMPARED)
        standing = np.where(remaining, worth * (1 - _REPEAT_DISCOUNT * repeated), -1)
        best = int(np.argmax(standing))
        if best not in overlaps:
            likely_next = np.argpartition(-standing, min(OVERLAPS_AT_ONCE, len(worth)) - 1)
            overlaps = overlap.with_variables(np.r_[best, likely_next[:OVERLAPS_AT_ONCE]])
        remaining[best] = False
        shared = np.where(remaining, overlaps[best], 0)
        similar_to[(shared >= STAND_IN_SHARE) & (similar_to < 0)] = best
        repeated = np.maximum(repeated, shared)
    return repeated, similar_to


def _holding_most(scores: np.ndarray) -> int:
    """How many of the best hold most of the score; two at least, so that they can be plotted."""
    totals = np.sort(scores)[::-1][:MAX_COMPARED].cumsum()
    count = 1 + int(np.searchsorted(totals, SUGGESTED_SHARE * totals[-1]))
    return min(max(count, 2), len(scores))
