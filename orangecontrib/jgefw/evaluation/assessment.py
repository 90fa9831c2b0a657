"""How far a selection can be trusted, judged without labels."""

from dataclasses import dataclass, field
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_scalar

from ..methods.base import Selector, generator
from ..methods.fitting import Fit
from ..methods.jgefw import JGEFW, steered_fit
from ..preparation.prepared import Treatment, prepare
from ..process_state import process_state_kept
from ..progress import Callback, Reporter
from ..relatedness.evidence import gather_evidence
from ..relatedness.relations import find_relations
from ..relatedness.verdict import relatedness_p_value
from ..stored import Stored
from .splits import held_out
from .stability import Rankings
from .trials import Halves

_COMPARING = "Comparing with shuffled data"
CHECKING = "Testing on rows held out"


@dataclass(frozen=True, eq=False)
class Assessment(Stored):
    """`p_value` is small if the columns are more related to each other than shuffled ones."""

    p_value: float
    n_resamples: int
    _rankings: Rankings = field(repr=False)

    def stability(self, k: int) -> np.ndarray:
        """Per feature, the share of resamples whose best k include it.

        For one of the table's own best k, a stand-in will do: a feature that correlates with it
        at 0.75 or more, and stands in for no other.
        """
        return self._rankings.stability_of_best(k)


def assess(
    selector: Selector,
    X: ArrayLike,
    *,
    n_resamples: int = 10,
    n_permutations: int = 99,
    random_state: int | np.random.RandomState | None = 0,
    callback: Callback | None = None,
) -> Assessment:
    """Test X for related columns, and rank them again on random halves of its rows."""
    check_scalar(n_resamples, "n_resamples", Integral, min_val=1)
    check_scalar(n_permutations, "n_permutations", Integral, min_val=1)
    rng, report = generator(random_state), Reporter(callback, _COMPARING)
    selector = clone(selector)
    with process_state_kept():
        if isinstance(selector, JGEFW):
            steered = steered_fit(selector, X, Reporter(report.part(0, 0.25).relay))
            fit, prepared, order = steered.fit, steered.fit.prepared, steered.ordering.order
            p_value = verdict_of(fit, report.part(0.25, 0.4), n_permutations, rng)
            halves = Halves.of(fit, n_resamples, rng)
            trials = halves.trials(steered.steering, report.part(0.4, 1, CHECKING))
            orders = [own for _, own in trials]
        else:
            table, categorical = clone(selector)._checked_input(X)
            prepared = prepare(table, Treatment(categorical), rng, report.part(0, 0.02))
            evidence = gather_evidence(prepared, find_relations(prepared, report.paused(0.02)), rng)
            p_value = relatedness_p_value(evidence, n_permutations, rng, report.part(0.02, 0.2))
            selector.set_params(categorical_features=categorical)
            tests = held_out(prepared.rows, 2, n_resamples, rng)
            samples = [prepared.sampled, *(prepared.rows[~test] for test in tests)]
            order, *orders = (
                clone(selector).fit(table[rows], callback=part.relay).ranking_.argsort()
                for rows, part in zip(
                    samples, report.part(0.2, 1, CHECKING).parts(len(samples)), strict=True
                )
            )
        return Assessment(p_value, n_resamples, Rankings.of(prepared, order, orders))


def verdict_of(
    fit: Fit, report: Reporter, n_permutations: int = 99, rng: np.random.Generator | None = None
) -> float:
    """The chance that shuffled columns look as related as these."""
    rng, relations = rng or generator(0), fit.screening.relations
    with process_state_kept():
        if not fit.settings.screen:
            relations = find_relations(fit.prepared, report.paused())
        evidence = gather_evidence(fit.prepared, relations, rng)
        return relatedness_p_value(evidence, n_permutations, rng, report.part(0, 1, _COMPARING))
