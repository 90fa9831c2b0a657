"""JGEFW's own fit of a table, with every state that the solver passed through."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable
from Orange.data.util import get_unique_names
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ...explanation.shapes import neighbors_among
from ...methods.fitting import Fit
from ...progress import SILENT, Reporter, Terms
from ...ranking.problem import SolvedProblem
from ...ranking.steering import AUTO
from ...solver.graph import Neighborhood, find_neighborhood
from ...solver.model import Problem, State, objective
from ...solver.pieces import cut_into
from ..notices import Unusable
from ..recipe import Recipe
from .analysis import Analysis
from .selecting import fitted, rank

# More points than this hide their links, and every state of the graph is kept.
MAX_ROWS = 1000


class Part(IntEnum):
    """What an iteration updates, in that order. The weights' update includes W's."""

    EMBEDDING = 0
    GRAPH = 1
    WEIGHTS = 2


UPDATES = len(Part)


class Frame(NamedTuple):
    S: np.ndarray
    F: np.ndarray
    omega: np.ndarray
    terms: Terms
    beta: float


@dataclass(frozen=True, eq=False)
class Trace:
    """A `step` counts the updates made: 0 is the start, and `UPDATES * i` ends iteration i.

    A point is a row as the solver sees it, where equal rows are one. If the graph `is_cut` under
    the rank constraint, an iteration's last update is that of beta, and the weights stay even.
    """

    analysis: Analysis
    solved: SolvedProblem
    frames: tuple[Frame, ...]
    is_cut: bool = False

    @property
    def data(self) -> Table:
        return self.analysis.columns.source

    @property
    def last(self) -> int:
        return len(self.frames) - 1

    @cached_property
    def rows(self) -> np.ndarray:
        """The table's row for each point."""
        return self.analysis.matrix.rows[self.analysis.fit.prepared.rows]

    @cached_property
    def places(self) -> np.ndarray:
        """The points on the fitted columns if they are two, or else on the first components."""
        if (plane := self.analysis.fit.divider.plane) is not None:
            return plane
        scores = self.solved.start.layout.components.scores[:, :2]
        return np.pad(scores, [(0, 0), (0, 2 - scores.shape[1])])

    @cached_property
    def directions(self) -> list[int]:
        """F's columns, the strongest first. The published model's constant one comes last."""
        strengths = np.linalg.norm(self.solved.start.target, axis=0).round(6)
        return np.argsort(-strengths, kind="stable").tolist()

    @cached_property
    def contenders(self) -> np.ndarray:
        """The features that the solver weighs."""
        return self.analysis.columns.features(np.unique(self.solved.variable))

    @cached_property
    def links(self) -> Callable[[int], sparse.csr_array]:
        """For a step, each linked pair of points once, with its strength in (S + S') / 2."""
        near, frames = self.solved.start.neighborhood, self.frames

        @lru_cache(2 * UPDATES)
        def at(step: int) -> sparse.csr_array:
            S = near.matrix(frames[step].S)
            return sparse.csr_array(sparse.triu((S + S.T) / 2))

        return at

    def n_pieces(self, step: int) -> int:
        return int(connected_components(self.links(step), directed=False)[0])

    def links_lost(self, before: int, after: int) -> sparse.csr_array:
        """The pairs that are linked at the one step, and not at the other."""
        return (self.links(before) > 0) > (self.links(after) > 0)

    def weights(self, step: int) -> np.ndarray:
        """Of each feature of the table, with NaN for those that are left out."""
        n_variables = self.analysis.fit.prepared.n_variables
        omega = self.frames[step].omega
        return self.analysis.columns.per_feature(
            np.bincount(self.solved.variable, omega, n_variables)
        )

    def short_name(self, feature: int) -> str:
        return self.analysis.columns.names.short(self.analysis.variables[feature].name)

    def column(self, variable: Variable | None) -> np.ndarray:
        """Each point's value, or for None the group that JGEFW puts it in at the end."""
        if variable is None:
            return self.analysis.groups.labels[self.analysis.fit.prepared.rows].astype(float)
        return self.data.get_column(variable)[self.rows].astype(float)


def record(
    analysis: Analysis, recipe: Recipe, report: Reporter = SILENT, cutting: bool = False
) -> Trace:
    """Fit a table that has been read, as the JGEFW widget does, or raise `Unusable`."""
    frames: list[Frame] = []

    def keep(problem: Problem, state: State) -> None:
        frames.append(Frame(state.S, state.F, state.omega, objective(problem, state), problem.beta))

    analysis = fitted(analysis, replace(report, watcher=keep))
    if (solved := analysis.fit.solved) is None:
        raise Unusable("No feature varies in the rows that are fitted, so there are no steps.")
    analysis = analysis.with_choice(rank(analysis, recipe, report.paused(1)))
    if not cutting:
        return Trace(analysis, solved, tuple(frames))

    even, near, count = frames[0].omega, _to_cut(analysis.fit), max(analysis.groups.count, 2)
    frames.clear()
    cut_into(count, near, replace(report.paused(1), watcher=keep))
    start = replace(solved.start, neighborhood=near, F=frames[0].F, emphasis=np.ones(count))
    frames *= 1 + UPDATES * (len(frames) == 1)
    steps = tuple(frame._replace(omega=even) for frame in frames)
    return Trace(analysis, replace(solved, start=start), steps, is_cut=True)


def _to_cut(fit: Fit) -> Neighborhood:
    """The graph that decides the groups, where there is one."""
    shape, points, asked = fit.divider.shape, fit.divider.points, fit.settings.n_neighbors
    if shape:  # a row with gaps stands where the nearest full one does
        points = shape.points[shape.spread(np.arange(len(shape.rows)))]
    return find_neighborhood(points, neighbors_among(len(points)) if asked == AUTO else int(asked))


def direction_name(column: int) -> str:
    return f"F{column + 1}"


def embedding_table(trace: Trace, step: int) -> Table:
    """F for every row, with its targets and metas. A row that was not fitted has gaps."""
    data, prepared, F = trace.data, trace.analysis.fit.prepared, trace.frames[step].F
    X = np.full((len(data), F.shape[1]), np.nan)
    X[trace.analysis.matrix.rows[prepared.sampled]] = F[prepared.place]
    targets, metas = data.domain.class_vars, data.domain.metas
    taken = [variable.name for variable in (*targets, *metas)]
    names = get_unique_names(taken, [direction_name(j) for j in range(F.shape[1])])
    domain = Domain([ContinuousVariable(name) for name in names], targets, metas)
    table = Table.from_numpy(
        domain, X, data.Y.copy(), data.metas.copy(), data.W.copy(), ids=data.ids
    )
    table.name = "Embedding"
    return table


def weights_table(trace: Trace, step: int) -> Table:
    """A row for each feature, laid out like the JGEFW widget's Scores."""
    weight = ContinuousVariable("Weight", number_of_decimals=3)
    table = Table.from_numpy(
        Domain([weight], metas=[StringVariable("Feature")]),
        np.c_[trace.weights(step)],
        metas=np.array([[feature.name] for feature in trace.analysis.variables], dtype=object),
    )
    table.name = "Feature Weights"
    return table
