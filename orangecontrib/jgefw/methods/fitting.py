"""A fit as a row of stages: prepare, screen, pose, solve. Selecting and grouping come after it.

Each stage takes values and returns a frozen one.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..explanation.clustering import MOST_GROUPS, Divider
from ..explanation.groups import Groups, find_groups, nearest_rows
from ..explanation.themes import Themes, find_themes
from ..linalg.arrays import Matrix
from ..preparation.prepared import Prepared, Treatment, prepare
from ..preparation.repeats import fingerprints
from ..progress import SILENT, Reporter, Terms
from ..ranking import goals
from ..ranking.focus import Cases, Focus
from ..ranking.panel import order_for
from ..ranking.problem import SolvedProblem, find_start, solve_problem
from ..ranking.selection import ColumnOrder, order_by
from ..ranking.settings import Settings
from ..ranking.steering import AUTO, UNSTEERED, Aim, Steering
from ..relatedness.screen import Screening, screen
from ..tuning import NEGLIGIBLE_SHARE


@dataclass(frozen=True, eq=False)
class Fit:
    """All that was learned from the table X. `solved` is None if no column varies."""

    X: Matrix
    settings: Settings
    prepared: Prepared
    screening: Screening
    solved: SolvedProblem | None
    _unsteered: list[ColumnOrder] = field(default_factory=list)
    _cases: dict[Focus, Cases] = field(default_factory=dict)

    @property
    def history(self) -> tuple[Terms, ...]:
        return self.solved.solution.history if self.solved else (Terms(0, 0, 0, 0),)

    @property
    def converged(self) -> bool:
        return self.solved is None or self.solved.solution.converged

    @property
    def weights(self) -> np.ndarray:
        d = self.prepared.n_variables
        return self.solved.weights if self.solved else np.full(d, 1 / d)

    @cached_property
    def divider(self) -> Divider:
        assert self.solved
        layout = self.solved.start.layout
        return Divider.of(self.prepared, self.screening, layout, self.solved.target)

    def cases(self, steering: Steering) -> Cases | None:
        """Those of the latest focus are remembered, with all that the teacher made of them."""
        if (focus := steering.focus) is None or self.solved is None:
            return None
        if (cases := self._cases.get(focus)) is None:
            prepared, start, rows = self.prepared, self.solved.start, focus.rows(self.prepared)
            columns = focus.known(rows)
            if len(outside := np.setdiff1d(rows, prepared.sampled)):
                place = nearest_rows(prepared, self.screening, start.layout)(self.X[outside])
                prepared = prepared.including(self.X, outside, place)
            cases = Cases.of(
                prepared, prepared.sampled.searchsorted(rows), columns, start.embedding
            )
            self._cases.clear()
            self._cases[focus] = cases
        return cases

    def select(self, steering: Steering, report: Reporter = SILENT) -> ColumnOrder:
        """The order without any steering is remembered, since the groups may need it under any."""
        if not steering.ranks_like(UNSTEERED):
            return self._ordered(steering, report)
        if not self._unsteered:
            self._unsteered.append(self._ordered(steering, report))
        return self._unsteered[0]

    def _ordered(self, steering: Steering, report: Reporter) -> ColumnOrder:
        unit, screening, solved = self.prepared.unit, self.screening, self.solved
        if solved and (cases := self.cases(steering)):
            return order_for(cases, screening, solved.start.layout, steering, report)
        target, influence = (solved.target, solved.influence) if solved else (np.empty(0), 1)
        weights = None if self.settings.merit_order else self.weights
        goal = goals.aimed(steering.aim, unit, screening, target, influence, weights, report)
        ordering = order_by(goal, steering, report)
        if solved and steering.aim == Aim.STRUCTURE:
            return replace(ordering, n_suggested=self._enough_for_groups(ordering, report))
        return ordering

    def _enough_for_groups(self, ordering: ColumnOrder, report: Reporter) -> int:
        """The suggested features must be able to tell the groups that the rows form."""
        leading, count = ordering.order[: ordering.n_leading], ordering.n_suggested
        if shape := self.divider.shape:
            # A ring needs both of its columns, even if the table has no others.
            n_to_plot = int((ordering.scores[leading[:2]] > NEGLIGIBLE_SHARE).sum())
            return shape.fewest_to_tell(leading, max(count, n_to_plot))

        def n_kinds(count: int) -> int:
            return len(np.unique(fingerprints(self.prepared.raw[:, leading[:count]])))

        # A few yes/no features may have fewer combinations than there are groups.
        if n_kinds(count) >= min(MOST_GROUPS, len(self.prepared.rows)):
            return count
        n_groups = self.group(AUTO, report.paused(1)).count
        return next((k for k in range(count, len(leading)) if n_kinds(k) >= n_groups), count)

    def themes(self, count: int | str, report: Reporter = SILENT) -> Themes:
        if self.solved is None:
            return Themes.none(self.prepared.n_variables)
        layout = self.solved.start.layout
        return find_themes(self.prepared.unit, self.screening, layout, count, report)

    def group(self, count: int | str, report: Reporter = SILENT) -> Groups:
        if self.solved is None:
            return Groups.none(self.X.shape[0])
        stages = self.prepared, self.screening, self.solved, self.settings, self.divider
        return find_groups(self.X, *stages, count, report)


@dataclass(frozen=True, eq=False)
class SteeredFit:
    """A fit under the aim, the marks and the numbers of themes and groups in `steering`."""

    fit: Fit
    steering: Steering
    ordering: ColumnOrder
    themes: Themes
    groups: Groups

    @classmethod
    def of(cls, fit: Fit, steering: Steering, report: Reporter = SILENT) -> "SteeredFit":
        ordering = fit.select(steering, report.part(0, 0.5, "Ranking"))
        themes = fit.themes(steering.n_themes, report.part(0.5, 0.7, "Ranking"))
        grouping = report.part(0.7, 1, "Grouping rows")
        groups = fit.group(steering.n_groups, grouping)
        grouping(1)
        return cls(fit, steering, ordering, themes, groups)

    def steered(self, steering: Steering, report: Reporter = SILENT) -> "SteeredFit":
        """Works out only what changes, and is itself if nothing does."""
        result = self
        if not steering.ranks_like(self.steering):
            result = replace(result, steering=steering, ordering=self.fit.select(steering, report))
        if steering.n_themes != self.steering.n_themes:
            themes = self.fit.themes(steering.n_themes, report)
            result = replace(result, steering=steering, themes=themes)
        if steering.n_groups != self.steering.n_groups:
            groups = self.fit.group(steering.n_groups, report)
            result = replace(result, steering=steering, groups=groups)
        return result


def fit_table(
    X: Matrix, treatment: Treatment, settings: Settings, rng: np.random.Generator, report: Reporter
) -> Fit:
    prepared = prepare(X, treatment, rng, report.part(0, 0.2, "Preparing"))
    screening = screen(prepared, settings.screen, rng, report.part(0.2, 0.5, "Screening for noise"))
    if not screening.fitted.any():
        return Fit(X, settings, prepared, screening, None)
    fitted = prepared.encoded.of_variables(screening.fitted)
    start = find_start(fitted, settings, rng, report.part(0.5, 0.7, "Linking similar rows"))
    solving = report.part(0.7, 1, "Fitting")
    solved = solve_problem(fitted, prepared.n_variables, start, settings, solving)
    return Fit(X, settings, prepared, screening, solved)
