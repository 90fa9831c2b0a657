"""The one way from a table to a ranking, for the widget, Scorer, Preprocessor and command line."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table

from ..evaluation.assessment import Assessment, assess
from ..methods.base import TooLarge
from ..methods.jgefw.estimator import JGEFW
from ..progress import Callback
from .columns import Columns, Scorable, to_matrix
from .notices import Unusable
from .outputs import annotated_table


@dataclass(frozen=True, eq=False)
class Ranking:
    """A fitted selector, whose arrays cover the used features, seen from the whole table."""

    columns: Columns
    matrix: Scorable
    selector: JGEFW

    @property
    def order(self) -> np.ndarray:
        """Indices of the scored features, best first."""
        return self.columns.used[np.argsort(self.selector.ranking_)]

    @property
    def ranks(self) -> np.ndarray:
        """Every feature's place, from 1. Those that were left out come last."""
        ranks = self.per_feature(self.selector.ranking_)
        left_out = np.isnan(ranks)
        ranks[left_out] = np.arange(len(self.columns.used), len(ranks)) + 1
        return ranks.astype(int)

    @property
    def scores(self) -> np.ndarray:
        return self.per_feature(self.selector.scores_)

    @property
    def weights(self) -> np.ndarray:
        return self.per_feature(self.selector.weights_)

    def best(self, count: int | None = None) -> np.ndarray:
        """Indices of the best `count` features, or of the suggested number."""
        return self.order[: count or self.selector.n_suggested_]

    def per_feature(self, values: np.ndarray) -> np.ndarray:
        """Spread one value per used feature over all features, with NaN for the others."""
        spread = np.full(len(self.columns.data.domain.attributes), np.nan)
        spread[self.columns.used] = values
        return spread

    def annotated_table(self) -> Table:
        return annotated_table(self.columns.data, self.matrix.rows, self.selector.labels_)

    def assess(self, callback: Callback | None = None) -> Assessment:
        return assess(self.selector, self.matrix.X, callback=callback)


def rank_features(
    columns: Columns, parameters: Mapping[str, Any], callback: Callback | None = None
) -> Ranking:
    """Fit JGEFW with these parameters, or raise `Unusable` with the reason why it cannot be."""
    selector = JGEFW(**parameters)
    X = columns.data.X
    try:
        if len(columns.used):
            selector.check_size(X.shape[0], len(columns.used), X.nnz if sp.issparse(X) else None)
        matrix = to_matrix(columns)
        selector.set_params(categorical_features=matrix.categorical)
        selector.fit(matrix.X, callback=callback)
    except TooLarge as error:
        raise Unusable(str(error)) from error
    return Ranking(columns, matrix, selector)
