"""JGEFW as a Scorer for Rank and as a Preprocessor for Test and Score."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from Orange.data import Table, Variable
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.score import Scorer

from ..methods.jgefw.estimator import JGEFW
from .columns import inspect_columns
from .outputs import reduced_table
from .ranking import Ranking, rank_features

TIE_BREAK = 1e-9


class _Refitting:
    """Holds parameters only, and fits anew on every table."""

    def __init__(self, *, include: Collection[str] = (), **parameters: Any) -> None:
        if isinstance(include, str):
            raise TypeError(f"include takes a list of names, such as [{include!r}].")
        if "categorical_features" in parameters:
            raise TypeError("categorical_features is taken from the table's domain.")
        JGEFW(**parameters)  # a misspelt name fails here, not later inside another widget
        self.include = tuple(include)
        self.parameters = parameters

    def _rank(self, data: Table) -> Ranking:
        return rank_features(inspect_columns(data, self.include), self.parameters)

    def _reprable_items(self) -> Iterator[tuple[str, None, Any]]:
        if self.include:
            yield "include", None, self.include
        for name, value in self.parameters.items():
            yield name, None, value


class JGEFWScorer(_Refitting, Scorer):
    """Scores a table's features as the JGEFW widget does. The table needs no class.

    Takes the parameters of `JGEFW` by keyword, and `include`: names of features to score although
    they look like IDs, dates or misread numbers. Features that are left out score 0.
    """

    name = friendly_name = "JGEFW"
    feature_type = Variable
    supports_sparse_data = True
    preprocessors = ()

    def __call__(self, data: Table, feature: Variable | str | int | None = None) -> Any:
        """One score per feature, or the score of `feature` among all the others."""
        ranking = self._rank(data)
        # Rank sorts by the score alone, and would break ties by position.
        scores = np.nan_to_num(ranking.scores) + TIE_BREAK * (1 - ranking.ranks / data.X.shape[1])
        scores[np.isnan(ranking.scores)] = 0
        return (
            scores
            if feature is None
            else scores[data.domain.attributes.index(data.domain[feature])]
        )

    def score_data(self, data: Table, feature: Variable | str | int | None = None) -> Any:
        """As calling the scorer, but all scores come as one row, which is what Rank expects."""
        scores = self(data, feature)
        return scores[np.newaxis] if feature is None else scores


class SelectJGEFW(_Refitting, Preprocess):
    """Keeps the best features of each table that it is called on, such as a training fold.

    Takes the parameters of `JGEFW` by keyword, and `include` as `JGEFWScorer` does.
    """

    def __call__(self, data: Table) -> Table:
        ranking = self._rank(data)
        best = ranking.best(ranking.selector.n_features_to_select_)
        return reduced_table(data, [data.domain.attributes[j] for j in best])
