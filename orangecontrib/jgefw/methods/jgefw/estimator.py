"""JGEFW as a scikit-learn selector."""

import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import gen_batches

from ...linalg.centred import Matrix
from ...preparation.encoding import Encoded
from ...preparation.prepared import prepare
from ...preparation.screen import Screening, screen
from ...progress import Reporter
from ...solver.loop import Solution, initial_state, solve
from ...solver.model import Problem
from ...solver.spectral import initial_embedding
from ...solver.weights import WEIGHT_SOLVERS
from ..base import MAX_CELLS, Selector, TooLarge, generator, ranking_of
from . import groups, recipe
from .merit import judge

MAX_COLUMNS = 500_000
MAX_STORED = 50_000_000
MAX_CLUSTERS = 200

_AS_PUBLISHED: dict[str, Any] = {
    "spread": None,
    "screen": False,
    "standardize": False,
    "denoise": False,
    "weighted_target": False,
    "merit_order": False,
    "weight_solver": "alm",
}

# Each numeric parameter's type, its lowest value, and the words that may stand in for a number.
_NUMBERS: dict[str, tuple[Any, float, tuple[str | None, ...]]] = {
    "n_features_to_select": (Integral, 1, ("auto",)),
    "n_clusters": (Integral, 1, ("auto",)),
    "n_neighbors": (Integral, 1, ()),
    "alpha": (Real, 1e-12, ("auto",)),
    "beta": (Real, 0, ()),
    "gamma": (Real, 0, ()),
    "spread": (Real, 1e-12, ("auto", None)),
    "max_iter": (Integral, 1, ()),
    "tol": (Real, 0, ()),
    "max_rows": (Integral, 2, ()),
}


class JGEFW(Selector):
    """Select features without labels, by joint graph embedding and feature weighting.

    It learns a graph of similar rows, an embedding of that graph, and the feature weights that
    best rebuild the embedding (Zhang and Zhang, 2021, doi 10.12052/gdutxb.210053). doc/api.md
    describes every parameter and fitted attribute, and doc/method.md the model.

    A score runs from 0 to 1 and says how much a feature adds to those ranked above it: it is high
    if the feature follows the table's structure, the model leans on it, and no better one repeats
    it.

    >>> from sklearn.datasets import load_iris
    >>> JGEFW(2).fit(load_iris().data).get_support(indices=True)
    array([2, 3])
    """

    spread_: float | None

    def __init__(
        self,
        n_features_to_select: int | str = "auto",
        *,
        categorical_features: ArrayLike | None = None,
        n_clusters: int | str = "auto",
        n_neighbors: int = 7,
        alpha: float | str = "auto",
        beta: float = 10.0,
        gamma: float = 1.0,
        spread: float | str | None = "auto",
        screen: bool = True,
        standardize: bool = True,
        denoise: bool = True,
        weighted_target: bool = True,
        merit_order: bool = True,
        weight_solver: str = "gradient",
        max_iter: int = 100,
        tol: float = 0.01,
        max_rows: int = 20_000,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.categorical_features = categorical_features
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.alpha = alpha
        self.beta = beta
        self.gamma = gamma
        self.spread = spread
        self.screen = screen
        self.standardize = standardize
        self.denoise = denoise
        self.weighted_target = weighted_target
        self.merit_order = merit_order
        self.weight_solver = weight_solver
        self.max_iter = max_iter
        self.tol = tol
        self.max_rows = max_rows
        self.random_state = random_state

    @classmethod
    def published(cls, **parameters: Any) -> Self:
        """The paper's model, with every extension off unless `parameters` turns it on."""
        return cls(**(_AS_PUBLISHED | parameters))

    def check_size(self, n_rows: int, n_columns: int, n_stored: int | None = None) -> None:
        fitted_rows = min(n_rows, self.max_rows)
        if n_columns > MAX_COLUMNS:
            excess = f"{n_columns:,} columns, and the limit is {MAX_COLUMNS:,}"
        elif n_stored is None and fitted_rows * n_columns > MAX_CELLS:
            excess = (
                f"{fitted_rows:,} rows to fit by {n_columns:,} columns, "
                f"and the limit is {MAX_CELLS:,} cells"
            )
        elif n_stored is not None and n_stored * fitted_rows > MAX_STORED * n_rows:
            excess = (
                f"{n_stored:,} non-zero cells, and the limit is {MAX_STORED:,} in the rows to fit"
            )
        else:
            return
        raise TooLarge(
            f"The table has {excess}. Remove columns or take a sample of the rows first."
        )

    def _check_parameters(self) -> None:
        for name, (kind, lowest, words) in _NUMBERS.items():
            value = getattr(self, name)
            if not (lowest <= value < np.inf if isinstance(value, kind) else value in words):
                number = "a whole number" if kind is Integral else "a number"
                others = "".join(f" or {word!r}" for word in words)
                raise ValueError(
                    f"{name} must be {number} from {lowest:g} up{others}, not {value!r}."
                )
        if self.weight_solver not in WEIGHT_SOLVERS:
            raise ValueError(
                f"weight_solver must be 'gradient' or 'alm', not {self.weight_solver!r}."
            )

    def _count_to_keep(self) -> int:
        wanted = self.n_features_to_select
        return self.n_suggested_ if wanted == "auto" else int(wanted)

    def _rank(self, X: Matrix, categorical: np.ndarray, report: Reporter) -> None:
        rng = generator(self.random_state)
        n, d = X.shape
        preparing = report.part(0, 0.1, "Preparing")
        prepared = prepare(X, categorical, self.standardize, self.max_rows, rng, preparing)
        encoder, encoded, sampled = prepared.encoder, prepared.encoded, prepared.sampled
        self.n_rows_fitted_ = len(sampled)
        if not len(encoder.variable):
            self._rank_constants(n, d)
            return

        screening = Screening.skipped(len(encoded.variable))
        if self.screen:
            screening = screen(encoded, rng, report.part(0.1, 0.35, "Screening for noise"))
        fitted = encoded.columns(screening.fitted)
        linking = report.part(0.35, 0.6, "Linking similar rows")
        if self.standardize:
            fitted = recipe.ranked_if_wide(fitted, linking.paused())
        layout = recipe.Layout.of(fitted, rng, linking.part(0, 0.2))
        problem, F = self._pose(fitted, layout, rng, linking.part(0.2, 1))
        solution = self._solve(problem, F, report.part(0.6, 0.9, "Fitting"))

        found = judge(
            encoded,
            d,
            screening,
            problem,
            solution,
            by_weight_alone=not self.merit_order,
            report=report.part(0.9, 0.95, "Ranking"),
        )
        self.ranking_, self.scores_ = ranking_of(found.order), found.scores
        self.weights_, self.status_ = found.weights, found.status
        self.similar_to_, self.n_suggested_ = found.similar_to, found.n_suggested

        grouping = report.part(0.95, 1, "Grouping rows")
        labels = self._group(layout, problem, solution, rng, grouping)
        labels = groups.largest_first(labels[prepared.equal_row])
        self.n_clusters_, self.labels_ = int(labels.max()) + 1, np.zeros(n, dtype=int)
        if len(sampled) < n and self.n_clusters_ > 1:
            centres = groups.centroids(encoder.transform(X[sampled], grouping), labels)
            centres *= screening.fitted
            for block in gen_batches(n, _rows_per_block(X)):
                grouping(block.start / n)
                self.labels_[block] = groups.nearest_centre(encoder.transform(X[block]), centres)
        self.labels_[sampled] = labels

    def _pose(
        self, fitted: Encoded, layout: recipe.Layout, rng: np.random.Generator, report: Reporter
    ) -> tuple[Problem, np.ndarray]:
        """The problem to solve, and the F to start from."""
        X = fitted.matrix
        n, d = X.shape
        near = recipe.neighbourhood(
            layout.coordinates if self.denoise else X.values,
            self.n_neighbors,
            self.alpha,
            local=self.denoise,
            report=report.part(0, 0.6),
        )
        # F holds the constant vector, so one dimension would leave nothing to fit.
        given = None if self.n_clusters == "auto" else max(2, int(self.n_clusters))
        wanted = given if given and not self.weighted_target else layout.dimension(given)
        self.n_components_ = c = min(wanted, d, max(n - 1, 2), MAX_CLUSTERS)
        F = initial_embedding(near.matrix(near.links()), X, c, rng, report.part(0.6, 1))

        emphasis, scales = np.ones(c), np.ones(d)
        if self.weighted_target:
            prior = recipe.clarity(near, F, self.n_neighbors)
            prior[: given or 0] = 1
            emphasis, scales = recipe.emphasise(fitted, F, prior)
        self.spread_ = None
        if self.spread is not None:
            by_rule = recipe.automatic_spread(len(np.unique(fitted.variable)))
            self.spread_ = by_rule if self.spread == "auto" else float(self.spread)
            squares = X.power_sums(2) if self.standardize else X.power_sums(2).mean()
            scales *= self.spread_ * np.sqrt(np.mean(emphasis**2) / np.maximum(squares, 1e-300))
        X = X.scaled(scales, float)
        report(1)
        return Problem(X.with_gram_if_small(), near, emphasis, self.beta, self.gamma), F

    def _solve(self, problem: Problem, F: np.ndarray, report: Reporter) -> Solution:
        solution = solve(
            problem,
            initial_state(problem, F),
            max_iter=self.max_iter,
            tol=self.tol,
            weight_solver=self.weight_solver,
            report=report,
        )
        self.objective_terms_ = np.array(solution.history)
        self.objective_history_ = self.objective_terms_.sum(axis=1)
        self.n_iter_, self.converged_ = len(solution.history) - 1, solution.converged
        if not solution.converged:
            warnings.warn(
                f"The weights were still moving after {self.max_iter} iterations. Raise max_iter.",
                ConvergenceWarning,
                stacklevel=4,
            )
        return solution

    def _group(
        self,
        layout: recipe.Layout,
        problem: Problem,
        solution: Solution,
        rng: np.random.Generator,
        report: Reporter,
    ) -> np.ndarray:
        near, state = problem.neighbourhood, solution.state
        n = problem.X.shape[0]
        piece = groups.pieces(near.matrix(state.S))
        self.n_graph_components_ = int(piece.max()) + 1
        count = 1
        if self.n_clusters != "auto":
            count = min(int(self.n_clusters), self.n_features_in_, n - 1, MAX_CLUSTERS)
        elif np.isin(self.status_, ["related", "untested"]).any():
            # A generous dimension cuts the learned graph into more pieces than there are groups.
            piece = groups.pieces(near.matrix(near.links()))
            count = groups.count_groups(layout.leading(), piece, rng)
        return groups.partition(problem.target(state.F), layout.leading(), piece, count, report)

    def _rank_constants(self, n: int, d: int) -> None:
        """With nothing to learn from, all columns are alike."""
        self.ranking_, self.scores_ = np.arange(1, d + 1), np.zeros(d)
        self.weights_ = np.full(d, 1 / d)
        self.status_, self.similar_to_ = np.full(d, "constant"), np.full(d, -1)
        self.n_suggested_ = self.n_components_ = self.n_clusters_ = self.n_graph_components_ = 1
        self.labels_, self.spread_ = np.zeros(n, dtype=int), None
        self.objective_terms_, self.objective_history_ = np.zeros((1, 4)), np.zeros(1)
        self.n_iter_, self.converged_ = 0, True


def _rows_per_block(X: Matrix) -> int:
    # The size of a sparse matrix is its number of stored cells.
    return max(1, 500_000 * X.shape[0] // max(X.size, 1))
