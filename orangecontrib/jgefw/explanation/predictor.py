"""The plainest model of a column from some features: logistic regression, or ridge for a number."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..linalg.ridge import ridge_slopes
from ..preparation.encoding import Encoded
from ..preparation.overlap import columns_of
from ..preparation.prepared import Prepared
from ..progress import Reporter
from ..ranking.focus import Cases, Known
from ..stored import Stored
from ..tuning import GUESSES_PER_KNOWN, MANY_KNOWN, NEAR_THE_TOP

# Limits of time.
_MAX_PER_CLASS, _MAX_GUESSED = 1000, 1000
_TOLERANCE, _MOST_STEPS = 1e-3, 1000
_COUNTS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 30, 45, 70, 100, 150, 220, 330])
_LONG_LIST = 30


@dataclass(frozen=True)
class Linear(Stored):
    """A score for each of the `classes`, of which the highest wins, or without those a number."""

    slopes: np.ndarray
    intercepts: np.ndarray
    classes: np.ndarray | None = None

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.slopes + self.intercepts

    def times(self, factor: float) -> "Linear":
        return Linear(factor * self.slopes, factor * self.intercepts, self.classes)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self.values(self.scores(inputs))

    def values(self, scores: np.ndarray) -> np.ndarray:
        if self.classes is None:
            return scores[:, 0]
        return np.where(np.isnan(scores[:, 0]), np.nan, self.classes[scores.argmax(axis=1)])


@dataclass(frozen=True)
class Examples:
    """What a model learns from: some rows, with their values and weights."""

    rows: np.ndarray
    values: np.ndarray
    weights: np.ndarray
    is_categorical: bool

    @classmethod
    def of(cls, known: Known, embedding: np.ndarray) -> "Examples":
        """The known rows, and while they are few, the others with the classes that are guessed."""
        rows, values, weights = known.rows, known.values[known.rows], known.weights
        if not known.is_categorical:
            return cls(rows, values, weights, False)
        if len(rows):
            rows = np.concatenate([rows[values == own][:_MAX_PER_CLASS] for own in known.classes])
            values, weights = known.values[rows], Known(known.values[rows], True).weights
        if not known.is_balanced:
            weights = np.maximum(known.sizes[known.rows.searchsorted(rows)] / _MAX_PER_CLASS, 1)
        others = np.flatnonzero(np.isnan(known.values))[:_MAX_GUESSED]
        if not (embedding.size and len(rows) and len(others)):
            return cls(rows, values, weights, True)
        guesses, slope = known.carried(embedding)
        guessed = Known(known.classes[guesses[others].argmax(axis=1)], True)
        weight = min(slope, 1) * min(MANY_KNOWN / len(rows), 1)
        weight *= min(GUESSES_PER_KNOWN * len(rows) / (len(rows) + len(others)), 1)
        weights = np.r_[weights, weight * guessed.weights]
        return cls(np.r_[rows, others], np.r_[values, guessed.values], weights, True)

    def fit(self, inputs: np.ndarray) -> Linear:
        """`inputs` has all rows, and a variance of 1 for each variable."""
        X, classes = inputs[self.rows].astype(float), np.unique(self.values)
        if len(classes) < 2 or (self.is_categorical and not X.shape[1]):
            only = np.r_[classes, 0][:1]
            return Linear(np.zeros((X.shape[1], 1)), only, only if self.is_categorical else None)
        if not self.is_categorical:
            means, mean = X.mean(axis=0), self.values.mean()
            X, y = X - means, self.values[:, None] - mean
            slopes = ridge_slopes(X.T @ X, X.T @ y, y.T @ y, len(y))
            return Linear(slopes, mean - means @ slopes)
        fitted = LogisticRegression(tol=_TOLERANCE, max_iter=_MOST_STEPS)
        fitted.fit(X, classes.searchsorted(self.values), self.weights)
        # Of two classes, scikit-learn scores only the second.
        missing = len(classes) - len(fitted.coef_), 0
        slopes = np.pad(fitted.coef_.T, [(0, 0), missing])
        return Linear(slopes, np.pad(fitted.intercept_, missing), classes)

    def error(self, inputs: np.ndarray) -> float:
        """Of their own model on them: the share that it gets wrong, or of their variance."""
        guesses = self.fit(inputs)(inputs[self.rows])
        if self.is_categorical:
            return float(np.average(guesses != self.values, weights=self.weights))
        return float(np.mean((guesses - self.values) ** 2) / self.values.var())


def counts_to_try(suggested: int, most: int) -> np.ndarray:
    return np.unique(_COUNTS[: _COUNTS.searchsorted(max(suggested, _LONG_LIST)) + 1].clip(max=most))


def enough_to_predict(
    prepared: Prepared, cases: Cases, order: np.ndarray, counts: np.ndarray, report: Reporter
) -> int:
    """The first of the `counts` whose model is nearly as good as any.

    No row is held out, so the count is part of the choosing and cannot flatter the test. Instead
    the error is inflated by what the best of so many variables would fit by chance.
    """
    adjusted, errors = np.flatnonzero(prepared.adjusted), np.zeros(len(counts))
    order = np.r_[adjusted, order[: counts[-1]]]
    inputs = prepared.plain(cases.rows, np.sort(order))
    X, widths = leading_columns(inputs, order, len(adjusted) + counts)
    for examples in (Examples.of(column, cases.embedding) for column in cases.columns):
        chance = 2 * np.log(len(cases.unit.starts)) / len(examples.rows)
        for i, width in enumerate(widths):
            report.stop_if_asked()
            errors[i] += examples.error(X[:, :width]) * np.exp(min(chance * counts[i], 10))
    return int(counts[(errors <= errors.min() + NEAR_THE_TOP * len(cases.columns)).argmax()])


def leading_columns(
    table: Encoded, order: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The columns of the best variables, and how many they are at each count."""
    order = order[: counts[-1]]
    columns, widths = columns_of(table, table.places(order))
    n_present = np.isin(order, table.variables).cumsum()[np.minimum(counts, len(order)) - 1]
    return table.matrix.columns(columns).dense(), np.r_[0, widths.cumsum()][n_present]
