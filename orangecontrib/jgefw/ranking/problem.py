"""Posing JGEFW's problem for a table, and what its solution says of each variable."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ..linalg.arrays import Matrix
from ..linalg.centered import Centered, orthonormal
from ..preparation.encoding import Encoded
from ..progress import SILENT, Reporter
from ..solver.graph import Neighborhood, degrees, find_neighborhood
from ..solver.loop import Solution, initial_state, solve
from ..solver.model import Problem
from ..solver.spectral import initial_embedding
from ..tuning import DIMENSION, MAX_NEIGHBORS, MAX_SPREAD, SOLVER_STEPS, WALK_STEPS, WEIGHT_POWER
from .layout import Layout, lay_out, on_sphere
from .settings import Settings

MAX_CLUSTERS = 200
# With a weighted target, the solver gets only this many columns, those that follow it best.
_MAX_WEIGHTED = 500


@dataclass(frozen=True)
class Start:
    """The rows' layout, their first graph, and the embedding F with the emphasis on its columns."""

    layout: Layout
    neighborhood: Neighborhood
    graph: sparse.csr_array
    F: np.ndarray
    emphasis: np.ndarray

    @property
    def target(self) -> np.ndarray:
        return (self.F - self.F.mean(axis=0)) * self.emphasis

    @property
    def embedding(self) -> np.ndarray:
        """The target and the layout side by side, with a mean square length of 1 for a row."""
        parts = (part / (np.linalg.norm(part) or 1) for part in (self.target, self.layout.points))
        return np.hstack([*parts]) * np.sqrt(len(self.F) / 2)


@dataclass(frozen=True)
class SolvedProblem:
    """A solved problem. `target` is H F Lambda; the other arrays cover the table's variables.

    `influence` runs up to 1, and says how much the fit leaned on a variable over the whole run.
    `variable` has the variable of each of the solver's columns.
    """

    start: Start
    solution: Solution
    spread: float | None
    target: np.ndarray
    weights: np.ndarray
    influence: np.ndarray
    variable: np.ndarray


def find_start(
    fitted: Encoded, settings: Settings, rng: np.random.Generator, report: Reporter = SILENT
) -> Start:
    n, d = fitted.matrix.shape
    layout = lay_out(fitted, report.part(0, 0.4), by_prevalence=settings.weighted_target)
    rows = on_sphere(layout.points) if settings.denoise else fitted.matrix.values
    near = _neighborhood(rows, settings, report.part(0.4, 0.9))
    graph = near.matrix(near.first_links)
    if settings.weighted_target:
        return Start(layout, near, graph, *_diffused(layout.patterns, graph))
    # F holds the constant vector, so one dimension would leave nothing to fit.
    wanted = layout.n_above_noise + 1 if settings.n_clusters == "auto" else settings.n_clusters
    c = min(max(int(wanted), 2), d, max(n - 1, 2), MAX_CLUSTERS)
    F = initial_embedding(graph, fitted.matrix, c, rng, report.part(0.9, 1))
    return Start(layout, near, graph, F, np.ones(c))


def solve_problem(
    fitted: Encoded, n_variables: int, start: Start, settings: Settings, report: Reporter = SILENT
) -> SolvedProblem:
    problem, variable, spread = _pose(fitted, start, settings)
    solution = solve(
        problem,
        initial_state(problem, start.F),
        max_iter=settings.max_iter,
        tol=settings.tol,
        weight_solver=settings.weight_solver,
        report=report,
    )
    weights = np.bincount(variable, solution.state.omega, n_variables)
    # Most weights end at exactly zero, and those that lasted longer came closer to being kept.
    total = np.bincount(variable, solution.cumulative_weights, n_variables) + 1 / len(variable)
    influence = (total / total.max()) ** WEIGHT_POWER
    # The fitted F would make the choice less steady, and no better.
    target = start.target if settings.weighted_target else problem.target(solution.state.F)
    return SolvedProblem(start, solution, spread, target, weights, influence, variable)


def _neighborhood(rows: Matrix, settings: Settings, report: Reporter) -> Neighborhood:
    """With `denoise`, each row has its own alpha, and distances are in units of their mean."""
    k = settings.n_neighbors
    if k == "auto":
        k = min(round(np.sqrt(rows.shape[0])), MAX_NEIGHBORS)
    near = find_neighborhood(rows, int(k), report, per_row=settings.denoise)
    if settings.denoise:
        near = near.in_units_of_alpha()
    if settings.alpha == "auto":
        return near
    return replace(near, alpha=np.full_like(near.alpha, settings.alpha))


def _diffused(patterns: np.ndarray, graph: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """What a random walk on the graph leaves of the patterns: directions, and their strengths."""
    totals = 2 * degrees(graph)[:, None].astype(np.float32)
    graph, patterns = graph.astype(np.float32), patterns.astype(np.float32)
    for _ in range(WALK_STEPS):
        patterns = (graph @ patterns + graph.T @ patterns) / totals
    centered = patterns - patterns.mean(axis=0, dtype=float)
    directions, strengths, _ = np.linalg.svd(centered, full_matrices=False)
    return directions[:, :DIMENSION], strengths[:DIMENSION] / max(strengths[0], 1e-300)


def _pose(
    fitted: Encoded, start: Start, settings: Settings
) -> tuple[Problem, np.ndarray, float | None]:
    """The problem, the variable of each of its columns, and the spread."""
    spread = settings.spread
    if spread == "auto":
        spread = min(len(fitted.starts), MAX_SPREAD)
    if settings.weighted_target and len(fitted.variable) > _MAX_WEIGHTED:
        following = (fitted.matrix.tdot(start.target) ** 2).sum(axis=1)
        fitted = fitted.columns(np.sort(np.argsort(-following, kind="stable")[:_MAX_WEIGHTED]))
    X = fitted.matrix.densified() if settings.weighted_target else fitted.matrix
    scales = 1.0
    if spread is not None:
        squares = X.squares() if settings.standardize else X.squares().mean()
        scales = float(spread) * np.sqrt(np.mean(start.emphasis**2) / np.maximum(squares, 1e-300))
    X = (
        Centered.of(X.values.astype(float), orthonormal(X.basis))
        .scaled(scales)
        .with_gram_if_small()
    )
    steps = SOLVER_STEPS if settings.weighted_target else ()
    problem = Problem(X, start.neighborhood, start.emphasis, settings.beta, settings.gamma, *steps)
    return problem, fitted.variable, None if spread is None else float(spread)
