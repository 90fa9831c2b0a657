"""One labeled table of the corpus, and the figures by which a choice of its columns is judged."""

from copy import copy
from pathlib import Path
from typing import Self

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from sklearn.preprocessing import normalize, scale

from orangecontrib.jgefw.evaluation.kmeans import score_kmeans

MAX_ROWS = 1000
WIDE = 200
COUNTS_IF_WIDE = (10, 25, 50, 100)
SHARES_IF_NARROW = (0.1, 0.2, 0.35, 0.5)
N_NEIGHBORS = 5
KMEANS_RUNS = 4
N_RANDOM_RANKINGS = 12
# The many rankings make up for few runs of k-means.
RUNS_FOR_RANDOM = 2
NEAR_COPY = 0.95
# Expression that is already on a logarithmic scale stays below this.
LARGEST_LOGARITHM = 50


class CorpusTable:
    """A file FAMILY__NAME.npz with `X`, `y` and a `categorical` mask. Figures are in percent."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            X, y, categorical = file["X"], file["y"], file["categorical"]
        if len(y) > MAX_ROWS:
            sample = np.sort(np.random.default_rng(0).choice(len(y), MAX_ROWS, replace=False))
            X, y = X[sample], y[sample]
        usable = np.fmin.reduce(X) < np.fmax.reduce(X)
        self.name, self.family = path.stem, path.stem.partition("__")[0]
        self.X, self.categorical = X[:, usable].astype(np.float32), categorical[usable]
        self.y, self.classes = y, np.unique(y, return_inverse=True)[1]

        n, d = self.X.shape
        narrow_counts = sorted({max(2, round(share * d)) for share in SHARES_IF_NARROW})
        self.counts = COUNTS_IF_WIDE if d >= WIDE else tuple(narrow_counts)
        self.is_ordinary = self.family == "tabular" and d < WIDE and n >= 2 * d
        self._is_text = self.family == "text" and self.X.min() >= 0
        self._transformed = self._transform()
        self._whole = self.values(np.arange(d)).astype(float) if self.is_ordinary else None
        self._qualities: dict[tuple[bytes, int], float] = {}

    def of_rows(self, rows: np.ndarray) -> Self:
        """The same columns and counts, with their quality judged on these rows alone."""
        part = copy(self)
        part.X, part._transformed = self.X[rows], self._transformed[rows]
        part.classes = np.unique(self.classes[rows], return_inverse=True)[1]
        part.is_ordinary, part._whole, part._qualities = False, None, {}
        return part

    def as_orange(self) -> Table:
        X, features = self.X.astype(float), []
        for j, is_categorical in enumerate(self.categorical):
            features.append(ContinuousVariable(f"x{j}"))
            if is_categorical:
                rows = ~np.isnan(X[:, j])
                codes, X[rows, j] = np.unique(X[rows, j], return_inverse=True)
                features[-1] = DiscreteVariable(f"x{j}", [f"v{code:g}" for code in codes])
        return Table.from_numpy(Domain(features), X)

    def random_orders(self, count: int = N_RANDOM_RANKINGS) -> list[np.ndarray]:
        return [np.random.default_rng(seed).permutation(self.X.shape[1]) for seed in range(count)]

    def _transform(self) -> np.ndarray:
        """Word counts and raw counts of cells, as their fields treat them."""
        X = self.X
        if self.family == "cells" and X.min() >= 0 and X.max() > LARGEST_LOGARITHM:
            depths = np.maximum(X.sum(axis=1), 1)
            return np.log1p(X * (np.median(depths) / depths)[:, None])
        return np.log1p(X) if self._is_text else X

    def values(self, columns: np.ndarray) -> np.ndarray:
        """What is clustered: documents of length 1, or variables of variance 1 with gaps at 0."""
        chosen, categorical = self._transformed[:, columns], self.categorical[columns]
        if self._is_text:
            return normalize(chosen)
        parts = [_indicators(codes) for codes in chosen[:, categorical].T]
        if not categorical.all():
            parts.append(np.nan_to_num(scale(chosen[:, ~categorical].astype(float))))
        return np.hstack(parts).astype(np.float32)

    def quality(self, columns: np.ndarray, n_runs: int = KMEANS_RUNS) -> float:
        """The mean of k-means' NMI and of how often near rows share a class."""
        columns = np.sort(columns)
        key = columns.tobytes(), n_runs
        if key not in self._qualities:
            values = self.values(columns)
            nmi = score_kmeans(values, self.classes, n_runs).nmi
            self._qualities[key] = 100 * (nmi + neighbor_agreement(values, self.classes)) / 2
        return self._qualities[key]

    def recovered(self, columns: np.ndarray) -> float:
        """How much of an ordinary table's variance regression on the columns explains."""
        directions, lengths, _ = np.linalg.svd(self.values(columns), full_matrices=False)
        span = directions[:, lengths > 1e-4 * lengths[0]]
        return 100 * np.square(span.T @ self._whole).sum() / np.square(self._whole).sum()

    def mean_quality(self, order: np.ndarray, n_runs: int = KMEANS_RUNS) -> float:
        """Of the best columns, over the table's counts."""
        return float(np.mean([self.quality(order[:count], n_runs) for count in self.counts]))

    def mean_recovered(self, order: np.ndarray) -> float:
        return float(np.mean([self.recovered(order[:count]) for count in self.counts]))

    def has_near_copy(self, columns: np.ndarray) -> bool:
        numeric = columns[~self.categorical[columns]]
        if len(numeric) < 2:
            return False
        correlations = np.corrcoef(self.values(numeric), rowvar=False)
        return bool(np.abs(np.tril(correlations, -1)).max() > NEAR_COPY)


def neighbor_agreement(values: np.ndarray, classes: np.ndarray) -> float:
    """The share of a row's nearest neighbors that are of its class, with classes weighed alike."""
    # Shuffled, or equal distances would favor the class that the file lists first.
    order = np.random.default_rng(0).permutation(len(classes))
    values, classes = values[order], classes[order]
    closeness = values @ values.T
    closeness -= closeness.diagonal() / 2
    np.fill_diagonal(closeness, -np.inf)
    rows, agreeing = np.arange(len(classes)), np.zeros(len(classes))
    # For so few neighbors, this is several times faster than a partition.
    for _ in range(N_NEIGHBORS):
        nearest = closeness.argmax(axis=1)
        agreeing += classes[nearest] == classes
        closeness[rows, nearest] = -np.inf
    return float(np.mean(np.bincount(classes, agreeing) / np.bincount(classes))) / N_NEIGHBORS


def _indicators(codes: np.ndarray) -> np.ndarray:
    gaps = np.isnan(codes)
    indicators = (codes[:, None] == np.unique(codes[~gaps])).astype(float)
    indicators -= indicators[~gaps].mean(axis=0)
    indicators[gaps] = 0
    return indicators * np.sqrt(len(codes)) / (np.linalg.norm(indicators) or 1)
