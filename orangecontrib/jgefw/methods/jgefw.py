"""JGEFW as a scikit-learn selector."""

import warnings
from copy import copy
from dataclasses import field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from ..linalg.arrays import Matrix, dense
from ..preparation.limits import MAX_CELLS, MAX_STORED, TooLarge
from ..preparation.prepared import Treatment
from ..process_state import process_state_kept
from ..progress import SILENT, Reporter
from ..ranking.focus import Focus
from ..ranking.settings import Settings
from ..ranking.steering import AUTO, Aim, Mark, Steering
from ..relatedness.screen import Status
from .base import Selector, generator, with_parameters
from .fitting import Fit, SteeredFit, fit_table

MAX_COLUMNS = 500_000
# Of the progress; selecting, the themes and the groups take the rest.
FIT_SHARE = 0.8

_AS_PUBLISHED: dict[str, Any] = {
    "n_neighbors": 7,
    "spread": None,
    "screen": False,
    "standardize": False,
    "denoise": False,
    "weighted_target": False,
    "merit_order": False,
    "weight_solver": "alm",
}


@with_parameters
class JGEFW(Selector):
    """Select features without labels, by joint graph embedding and feature weighting.

    It learns a graph of similar rows, an embedding of that graph, and the feature weights that
    best rebuild the embedding (Zhang and Zhang, 2021, doi 10.12052/gdutxb.210053). doc/api.md
    describes every parameter and fitted attribute, and doc/method.md the model.

    A score says how much of that embedding a feature adds to those ranked above it. The best has 1,
    and a copy of a better one has 0.

    >>> from sklearn.datasets import load_iris
    >>> JGEFW(1).fit(load_iris().data).get_support(indices=True)
    array([2])
    """

    n_features_to_select: int | str = field(default="auto", kw_only=False)
    categorical_features: ArrayLike | None = None
    aim: str = "structure"
    focus_on: ArrayLike | None = None
    always: ArrayLike | None = None
    never: ArrayLike | None = None
    adjust_for: ArrayLike | None = None
    adjust_size: bool = False
    merge_bunches: bool = True
    n_clusters: int | str = "auto"
    n_themes: int | str = "auto"
    n_neighbors: int | str = "auto"
    alpha: float | str = "auto"
    beta: float = 10.0
    gamma: float = 1.0
    spread: float | str | None = "auto"
    screen: bool = True
    standardize: bool = True
    denoise: bool = True
    weighted_target: bool = True
    merit_order: bool = True
    weight_solver: str = "gradient"
    max_iter: int = 100
    tol: float = 0.01
    max_rows: int = 20_000
    random_state: int | np.random.RandomState | None = 0

    @classmethod
    def published(cls, **parameters: Any) -> Self:
        """The paper's model, with every extension off unless `parameters` turns it on."""
        return cls(**(_AS_PUBLISHED | parameters))

    def check_size(self, n_rows: int, n_columns: int, n_stored: int | None = None) -> None:
        fitted_rows = min(n_rows, int(self.max_rows))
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
        self._settings()
        if self.aim not in list(Aim):
            raise ValueError(f"aim must be 'structure' or 'summary', not {self.aim!r}.")

    def _settings(self) -> Settings:
        return Settings(**{own.name: getattr(self, own.name) for own in fields(Settings)})

    def _count_to_keep(self) -> int:
        return self.n_features_to_select_

    def _rank(self, X: Matrix, categorical: np.ndarray, report: Reporter) -> None:
        steered, focused = self._steered_fit(X, categorical, report), self._column_mask("focus_on")
        self.__dict__.update(_attributes(steered, self.n_features_to_select, focused))

    def _steered_fit(self, X: Matrix, categorical: np.ndarray, report: Reporter) -> SteeredFit:
        steering = self._steering(X, categorical)
        fit = self._learn(X, categorical, report.part(0, FIT_SHARE))
        return SteeredFit.of(fit, steering, report.part(FIT_SHARE, 1))

    def _steering(self, X: Matrix, categorical: np.ndarray) -> Steering:
        names = "always", "never", "focus_on", "adjust_for"
        always, never, focus_on, adjust_for = map(self._column_mask, names)
        if (both := np.flatnonzero(always & (never | focus_on | adjust_for))).size:
            raise ValueError(
                f"Column {both[0]} is in always, and also in never or adjust_for or focus_on. "
                "Take it out of one of them."
            )
        if (never | focus_on | adjust_for).all():
            raise ValueError(
                "never, focus_on and adjust_for hold every column. Leave at least one to keep."
            )
        marks = dict.fromkeys(np.flatnonzero(always).tolist(), Mark.ALWAYS)
        marks |= dict.fromkeys(np.flatnonzero(never | focus_on).tolist(), Mark.NEVER)
        focus = None
        if focus_on.any():
            focus = Focus(dense(X[:, focus_on]).astype(float), categorical[focus_on])
        return Steering(marks, self.aim, focus, self.n_clusters, self.n_themes)

    def _learn(self, X: Matrix, categorical: np.ndarray, report: Reporter) -> Fit:
        adjusted, focused = self._column_mask("adjust_for"), self._column_mask("focus_on")
        if focused.any():
            X = _blanked(X, focused & ~adjusted)
        treatment = Treatment(
            categorical,
            adjusted,
            self.adjust_size,
            self.standardize,
            self.max_rows,
            self.merge_bunches,
        )
        fit = fit_table(X, treatment, self._settings(), generator(self.random_state), report)
        if not fit.converged:
            warnings.warn(
                f"The weights were still moving after {self.max_iter} iterations. Raise max_iter.",
                ConvergenceWarning,
                stacklevel=5,
            )
        return fit


def _blanked(X: Matrix, columns: np.ndarray) -> Matrix:
    """What is to be predicted must not shape the structure from which it is."""
    if not sparse.issparse(X):
        return np.where(columns, 0, X)
    return X[:, ~columns] @ sparse.eye_array(len(columns), format="csr")[~columns]


def learn(selector: JGEFW, X: Any, report: Reporter = SILENT) -> Fit:
    """All that the selector would learn, which it does not keep since that holds the table."""
    selector = copy(selector)
    with process_state_kept():
        return selector._learn(*selector._checked_input(X), report)


def steered_fit(selector: JGEFW, X: Any, report: Reporter = SILENT) -> SteeredFit:
    """The same, with the ranking and the groups."""
    selector = copy(selector)
    with process_state_kept():
        return selector._steered_fit(*selector._checked_input(X), report)


def _attributes(steered: SteeredFit, wanted: int | str, focused: np.ndarray) -> dict[str, Any]:
    fit, ordering, solved = steered.fit, steered.ordering, steered.fit.solved
    terms = np.array(fit.history, dtype=float)
    count = ordering.n_suggested if wanted == AUTO else int(wanted)
    status = np.array([status.name.lower() for status in Status])[fit.screening.status]
    status[focused] = "focused"
    return {
        "ranking_": ordering.ranking,
        "scores_": ordering.scores,
        "similar_to_": ordering.similar_to,
        "n_suggested_": ordering.n_suggested,
        "n_features_to_select_": min(max(count, ordering.n_always), ordering.n_allowed),
        "status_": status,
        "themes_": steered.themes.of,
        "labels_": steered.groups.labels,
        "n_clusters_": steered.groups.count,
        "n_graph_components_": steered.groups.n_pieces,
        "n_rows_fitted_": len(fit.prepared.sampled),
        "weights_": fit.weights,
        "n_components_": solved.target.shape[1] if solved else 1,
        "spread_": solved.spread if solved else None,
        "converged_": fit.converged,
        "objective_terms_": terms,
        "objective_history_": terms.sum(axis=1),
        "n_iter_": len(terms) - 1,
    }
