"""Tests of the groups: of the model that tells them, and of other numbers of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..explanation.neighbors import MAX_EXAMPLES, Neighbors
from ..methods.fitting import SteeredFit
from ..preparation.scaling import cells_of
from ..progress import Reporter
from ..tuning import NEAR_THE_TOP
from .prediction import FittedModel, Prediction
from .trials import Halves, Trials

COUNTS_TO_COMPARE = range(2, 11)


class Option(NamedTuple):
    """Of a number of groups: how well each stays together, and the share of the largest."""

    staying: np.ndarray
    largest: float


def options(halves: Halves, report: Reporter) -> dict[int, Option]:
    """Those that the table has enough different rows for."""
    found = halves.fit.divider.divisions(COUNTS_TO_COMPARE, report.paused())
    pairs = zip(COUNTS_TO_COMPARE, found, strict=True)
    divisions = {count: own.labels for count, own in pairs if own.labels.max() + 1 == count}
    staying = halves.staying(divisions, report)
    return {
        count: Option(staying[count], np.bincount(labels).max() / len(labels))
        for count, labels in divisions.items()
    }


@dataclass(frozen=True, eq=False)
class ByNeighbors:
    """Only the features that shaped the groups count, since any other would blur who is near."""

    steered: SteeredFit

    def variables(self, kept: np.ndarray) -> np.ndarray:
        fit = self.steered.fit
        assert fit.divider.shape
        shaping = kept[np.isin(kept, fit.divider.shape.variables)]
        return np.r_[np.flatnonzero(fit.prepared.adjusted), shaping] if len(shaping) else shaping

    def model(self, kept: np.ndarray, rows: np.ndarray | slice = slice(None)) -> Neighbors | None:
        if not len(variables := self.variables(kept)):
            return None
        categorical = self.steered.fit.prepared.categorical[variables]
        return Neighbors.of(self._cells(kept)[rows], categorical, self._labels[rows])

    def shares(self, trials: Trials, counts: np.ndarray, report: Reporter) -> np.ndarray:
        """Of each group, for the one count."""
        (count,), (right, tried) = counts, np.zeros((2, self.steered.groups.count))
        for test, order in trials:
            report.stop_if_asked()
            rows = np.flatnonzero(test)[:MAX_EXAMPLES]
            truth = self._labels[rows]
            np.add.at(tried, truth, 1)
            if model := self.model(order[:count], ~test):
                told = model.values(model.scores(self._cells(order[:count])[rows]))
                np.add.at(right, truth, told == truth)
        return (right / np.maximum(tried, 1))[None]

    @property
    def _labels(self) -> np.ndarray:
        return self.steered.groups.labels[self.steered.fit.prepared.rows]

    def _cells(self, kept: np.ndarray) -> np.ndarray:
        prepared = self.steered.fit.prepared
        return cells_of(prepared.raw, self.variables(kept)).T[prepared.raw_rows]


def teller_of_groups(steered: SteeredFit, kept: np.ndarray) -> Prediction | ByNeighbors:
    """A linear rule, unless the groups come from the graph and neighbors tell them better."""
    linear, by_neighbors = Prediction.of_groups(steered), ByNeighbors(steered)
    if not (steered.groups.by_graph and (neighbors := by_neighbors.model(kept))):
        return linear
    is_curved = _share_told(linear.model(kept)) < neighbors.left_out()[0] - NEAR_THE_TOP
    return by_neighbors if is_curved else linear


def _share_told(model: FittedModel | None) -> float:
    if model is None:
        return 0
    cases = model.cases
    is_full = np.isfinite(cells_of(cases.prepared.raw, model.variables)).all(axis=0)[cases.rows]
    is_right = model.linear(model.inputs.matrix.dense()) == cases.columns[0].values
    return float(is_right[is_full].sum() / max(is_full.sum(), 1))
