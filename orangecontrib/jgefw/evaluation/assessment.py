"""How far a selection can be trusted, judged without labels."""

from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_scalar, gen_batches

from ..methods.base import Selector, generator
from ..methods.jgefw.merit import MAX_COMPARED
from ..preparation.prepared import prepare
from ..preparation.repeats import (
    OVERLAPS_AT_ONCE,
    STAND_IN_SHARE,
    Overlap,
)
from ..progress import Callback, Reporter
from .permutation import relatedness_p_value

RESAMPLED_SHARE = 2 / 3
_MAX_ROWS = 20_000
_CHECKING = "Checking stability"


@dataclass(frozen=True, eq=False)
class Assessment:
    """`p_value` is small if the columns are more related to each other than shuffled ones."""

    p_value: float
    n_resamples: int
    # Per resample and feature, the best rank of the feature itself or of a stand-in for it.
    _places: np.ndarray = field(repr=False)

    def stability(self, k: int) -> np.ndarray:
        """Per feature, the share of resamples whose best k include it, or a stand-in for it.

        A stand-in correlates with the feature at 0.75 or more.
        """
        return (self._places <= k).mean(axis=0)


def assess(
    selector: Selector,
    X: ArrayLike,
    *,
    n_resamples: int = 10,
    n_permutations: int = 99,
    random_state: int | np.random.RandomState | None = 0,
    callback: Callback | None = None,
) -> Assessment:
    """Test X for related columns, and refit clones of `selector` on two thirds of its rows."""
    check_scalar(n_resamples, "n_resamples", Integral, min_val=1)
    check_scalar(n_permutations, "n_permutations", Integral, min_val=1)
    rng = generator(random_state)
    report = Reporter(callback, "Comparing with shuffled data")
    selector = clone(selector)
    table, categorical = selector._checked_input(X)
    selector.set_params(categorical_features=categorical)
    d = table.shape[1]
    limit = getattr(selector, "max_rows", _MAX_ROWS)
    # Copies of a row on both sides of a split would pass for stability.
    prepared = prepare(table, categorical, True, limit, rng, report.part(0, 0.02))
    encoded, rows = prepared.encoded, prepared.sampled[prepared.rows]
    p_value = relatedness_p_value(encoded, n_permutations, rng, report.part(0.02, 0.2))

    rankings = []
    for index in range(n_resamples):
        start, end = 0.2 + 0.75 * np.array([index, index + 1]) / n_resamples
        chosen = rng.choice(rows, int(np.ceil(RESAMPLED_SHARE * len(rows))), replace=False)
        refit = clone(selector).fit(
            table[chosen], callback=report.part(start, end, _CHECKING).relay
        )
        rankings.append(refit.ranking_)
    overlap = Overlap(encoded.matrix, encoded.variable, d)
    places = _best_places(np.array(rankings), overlap, report.part(0.95, 1, _CHECKING))
    return Assessment(p_value, n_resamples, places)


def _best_places(rankings: np.ndarray, overlap: Overlap, report: Reporter) -> np.ndarray:
    """Each ranking, with a feature moved up to the place of any leading one that stands in."""
    places = rankings.copy()
    leaders = np.flatnonzero(rankings.min(axis=0) <= MAX_COMPARED)
    for batch in gen_batches(len(leaders), OVERLAPS_AT_ONCE):
        report(batch.start / len(leaders))
        for leader, shared in overlap.with_variables(leaders[batch]).items():
            covered = np.flatnonzero(shared >= STAND_IN_SHARE)
            places[:, covered] = np.minimum(places[:, covered], rankings[:, [leader]])
    return places
