"""Trials: some rows are held out, and all that chooses is done again without them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..explanation.clustering import Divider
from ..methods.fitting import Fit
from ..preparation.prepared import Prepared
from ..progress import Reporter
from ..ranking import goals
from ..ranking.focus import Cases
from ..ranking.panel import order_for
from ..ranking.problem import find_start, solve_problem
from ..ranking.selection import order_by
from ..ranking.steering import Steering
from ..relatedness.screen import Screening, screen
from .splits import held_out

# Limits of time.
_CONTENDERS, _DIVIDED_HALVES = 2000, 6
# A limit of memory, on the orders that the model and the test share.
_REMEMBERED = 40

# For each trial: the rows that were held out, and the columns of the table from best to worst.
Trials = list[tuple[np.ndarray, np.ndarray]]
Count = TypeVar("Count", bound=int | str)


class _Refit(NamedTuple):
    screening: Screening
    target: np.ndarray
    weights: np.ndarray | None = None
    divider: Divider | None = None


@dataclass(frozen=True, eq=False)
class Halves:
    """Halves of a fit's prepared rows, where those of one of the table's `subjects` stay together.

    Halves differ from the whole as much as new tables would; larger parts would flatter. Each has
    its own screen, graph and target, which serve every steering and are learned when first needed.
    The solver only tips close choices, so it is run only if its weights are the ranking.
    """

    fit: Fit
    subjects: np.ndarray | None
    tests: list[np.ndarray]
    _refits: dict[int, _Refit] = field(default_factory=dict)
    _orders: dict[object, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(
        cls, fit: Fit, count: int, rng: np.random.Generator, subjects: np.ndarray | None = None
    ) -> "Halves":
        halves = cls(fit, subjects, [])
        return replace(
            halves, tests=held_out(halves.units(fit.prepared, fit.prepared.rows), 2, count, rng)
        )

    def units(self, prepared: Prepared, rows: np.ndarray) -> np.ndarray:
        """What is held out together, for some rows of the table that were sampled."""
        if self.subjects is None:
            return prepared.rows[prepared.place[prepared.sampled.searchsorted(rows)]]
        return self.subjects[rows]

    def trials(
        self, steering: Steering, report: Reporter, n_folds: int = 2, count: int | None = None
    ) -> Trials:
        """Under a focus, only folds of the known values are hidden. The graph never saw those."""
        tests, trials = self.tests[:count], []
        if cases := self.fit.cases(steering):
            known, prepared = cases.columns[0], cases.prepared
            units = self.units(prepared, prepared.sampled[cases.rows])
            own, rng = units[known.rows], np.random.default_rng(0)
            masks = held_out(own, n_folds, len(tests), rng, known.values[known.rows])
            tests = [np.isin(units, own[mask]) for mask in masks]
        if len(self._orders) > _REMEMBERED:
            self._orders.clear()
        for i, meanwhile in enumerate(report.parts(len(tests))):
            key = steering.focus, steering.aim, frozenset(steering.marks.items()), n_folds, i
            if (order := self._orders.get(key)) is None:
                order = self._order(steering, cases and cases.without(tests[i]), i, meanwhile)
            self._orders[key] = order
            trials.append((tests[i], order))
        return trials

    def _order(
        self, steering: Steering, cases: Cases | None, i: int, report: Reporter
    ) -> np.ndarray:
        fit, later = self.fit, report.paused(1)
        if cases and fit.solved:
            layout = fit.solved.start.layout
            return order_for(cases, fit.screening, layout, steering, later, _CONTENDERS).order
        part = fit.prepared.part(np.flatnonzero(~self.tests[i]))
        screening, target, weights, _ = self._refit(i, report, part)
        goal = goals.aimed(steering.aim, part.unit, screening, target, 1, weights, later)
        return order_by(goal, steering, later, _CONTENDERS).order

    def staying(
        self, divisions: Mapping[Count, np.ndarray], report: Reporter
    ) -> dict[Count, np.ndarray]:
        """How well each group is found again, when halves are asked for the same count.

        That is Hennig's measure: of the rows in the group or in its match, the share in both. Under
        an automatic count a half finds its own, and a group that has merged or split scores low.
        Only if it has too few rows to show groups is it told the count.
        """
        overlaps: dict[Count, list[np.ndarray]] = {count: [] for count in divisions}
        shape = self.fit.divider.shape
        for i, meanwhile in enumerate(report.parts(min(len(self.tests), _DIVIDED_HALVES))):
            divider, is_in = self._refit(i, meanwhile).divider, ~self.tests[i]
            found = divider and divider.divisions([*divisions], meanwhile.paused(1))
            for count, labels in divisions.items():
                anew = next(found).labels if found else np.zeros(is_in.sum(), dtype=int)
                # Peaks of density run together first as rows get fewer.
                are_peaks = shape and shape.peaks.max() == labels.max()
                if divider and anew.max() < (labels.max() if are_peaks else 1):
                    anew = next(divider.divisions([labels.max() + 1], meanwhile.paused(1))).labels
                overlaps[count].append(_overlaps(labels[is_in], anew, labels.max() + 1))
        means = {count: np.ma.masked_invalid(own).mean(axis=0) for count, own in overlaps.items()}
        return {count: own.filled(0) for count, own in means.items()}

    def _refit(self, i: int, report: Reporter, part: Prepared | None = None) -> _Refit:
        if i not in self._refits:
            part = part or self.fit.prepared.part(np.flatnonzero(~self.tests[i]))
            settings, rng = self.fit.settings, np.random.default_rng(0)
            relations = self.fit.screening.relations
            screening = screen(part, settings.screen, rng, report.part(0, 0.5), relations)
            fitted = part.encoded.of_variables(screening.fitted)
            if not len(fitted.variable):
                return _Refit(screening, np.zeros((len(part.rows), 1)))
            start = find_start(fitted, settings, rng, report.part(0.5, 1))
            target, weights = start.target, None
            if not settings.merit_order:
                quietly = Reporter(report.paused(1).relay)
                solved = solve_problem(fitted, part.n_variables, start, settings, quietly)
                target, weights = solved.target, solved.weights
            divider = None
            if i < _DIVIDED_HALVES:
                divider = Divider.of(part, screening, start.layout, target)
            if divider and (shape := self.fit.divider.shape):
                # It takes more rows to prove a ring's columns related than to see the ring.
                divider = replace(divider, shape=shape.part(~self.tests[i]), is_noise=False)
            self._refits[i] = _Refit(screening, target, weights, divider)
        return self._refits[i]


def _overlaps(labels: np.ndarray, anew: np.ndarray, count: int) -> np.ndarray:
    """NaN for a group that has none of these rows."""
    both = np.zeros((count, anew.max() + 1))
    np.add.at(both, (labels, anew), 1)
    sizes = both.sum(axis=1)
    shared = both / np.maximum(sizes[:, None] + both.sum(axis=0) - both, 1)
    found, matched = np.zeros(count), linear_sum_assignment(shared, maximize=True)
    found[matched[0]] = shared[matched]
    return np.where(sizes > 0, found, np.nan)
