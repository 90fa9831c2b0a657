"""Groups of rows that a person would recognize. They never affect a ranking."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import pairwise_distances_argmin

from ..linalg.arrays import Matrix
from ..preparation.prepared import Prepared, Projection
from ..progress import SILENT, Reporter
from ..ranking.layout import Layout
from ..ranking.problem import MAX_CLUSTERS, SolvedProblem
from ..ranking.settings import Settings
from ..relatedness.screen import Screening
from ..stored import Stored
from .clustering import Divider

# A limit of time, for a table that is too long to be fitted whole.
_MAX_EXAMPLES = 1000


@dataclass(frozen=True, eq=False)
class Assigner(Stored):
    """Puts any rows into the group of the nearest of some examples."""

    projection: Projection
    examples: np.ndarray
    labels: np.ndarray

    def __call__(self, X: Matrix, report: Reporter = SILENT) -> np.ndarray:
        """X has the columns of the table that was fitted."""
        points = self.projection(X, report)
        if not len(points):
            return np.empty(0, dtype=int)
        return self.labels[pairwise_distances_argmin(points, self.examples)]


@dataclass(frozen=True, eq=False)
class Groups:
    """`labels` has the group of every row of the table, from 0, largest first.

    `n_pieces` counts the graph's separate parts. Groups that were found `by_graph` may be curved.
    """

    labels: np.ndarray
    n_pieces: int
    by_graph: bool = False

    @classmethod
    def none(cls, n_rows: int, n_pieces: int = 1) -> "Groups":
        return cls(np.zeros(n_rows, dtype=int), n_pieces)

    @property
    def count(self) -> int:
        return int(self.labels.max()) + 1


def find_groups(
    X: Matrix,
    prepared: Prepared,
    screening: Screening,
    solved: SolvedProblem,
    settings: Settings,
    divider: Divider,
    wanted: int | str,
    report: Reporter,
) -> Groups:
    start, n = solved.start, len(prepared.rows)
    # The many directions of a weighted target cut the last graph into more than the rows' sets.
    graph = start.graph
    if not settings.weighted_target:
        graph = start.neighborhood.matrix(solved.solution.state.S)
    n_pieces, piece = connected_components(graph, directed=False)
    if wanted == n_pieces:
        labels, by_graph = piece, divider.shape is not None
    else:
        count = wanted if wanted == "auto" else min(int(wanted), n - 1, MAX_CLUSTERS)
        labels, by_graph = next(divider.divisions([count], report.paused()))
    if not labels.any():
        return Groups.none(X.shape[0], n_pieces)

    assigner = nearest_rows(prepared, screening, start.layout, report.paused(0.5))
    points = assigner.examples
    _, firsts, same = np.unique(points, axis=0, return_index=True, return_inverse=True)
    labels = np.unique(labels[firsts], return_inverse=True)[1][same.ravel()]
    if len(prepared.sampled) == X.shape[0]:
        assigned = labels[prepared.place]
    else:
        # Every group has an example, however small it is.
        some = np.union1d(range(min(n, _MAX_EXAMPLES)), np.unique(labels, return_index=True)[1])
        assigned = Assigner(assigner.projection, points[some], labels[some])(X, report.part(0.5, 1))
    sizes = np.bincount(assigned, minlength=labels.max() + 1)
    return Groups(np.argsort(np.argsort(-sizes, kind="stable"))[assigned], n_pieces, by_graph)


def nearest_rows(
    prepared: Prepared, screening: Screening, layout: Layout, report: Reporter = SILENT
) -> Assigner:
    """It gives any row the place of the prepared row that is most like it."""
    columns, axes = screening.fitted[prepared.unit.variable], layout.axes
    if prepared.encoded is not prepared.unit:
        axes = axes / prepared.encoded.unit_factors()[columns, None]
    of_all_columns = np.zeros((len(columns), axes.shape[1]))
    of_all_columns[columns] = axes
    points = prepared.unit.matrix.dot(of_all_columns, report).astype(np.float32)
    return Assigner(prepared.projection(columns, axes), points, np.arange(len(points)))
