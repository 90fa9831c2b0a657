"""The plainest model of a column from some features: logistic regression, or ridge for a number."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from ..linalg.arrays import rms
from ..linalg.ridge import ridge_slopes
from ..ranking.focus import Known, Lesson
from ..stored import Stored
from ..tuning import GUESSES_PER_KNOWN, LEAST_RIDGE

# Limits of time. The first is on the rows times the classes.
_MAX_SCORES, _MAX_PER_GROUP = 40_000, 1000
_OPTIONS = {"gtol": 1e-3, "maxiter": 1000}


def winners(scores: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each row's class with the highest score, or NaN if it has no scores."""
    return np.where(np.isnan(scores[:, 0]), np.nan, classes[scores.argmax(axis=1)])


@dataclass(frozen=True)
class Linear(Stored):
    """A score for each of the `classes`, of which the highest wins, or without those a number.

    That is held within the `limits`, and may be a logarithm.
    """

    slopes: np.ndarray
    intercepts: np.ndarray
    classes: np.ndarray | None = None
    limits: tuple[float, float] = (-np.inf, np.inf)
    is_logarithm: bool = False

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        return inputs @ self.slopes + self.intercepts

    def times(self, factor: float) -> "Linear":
        return replace(self, slopes=factor * self.slopes, intercepts=factor * self.intercepts)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self.values(self.scores(inputs))

    def values(self, scores: np.ndarray) -> np.ndarray:
        if self.classes is None:
            numbers = scores[:, 0].clip(*self.limits)
            return np.exp(numbers) if self.is_logarithm else numbers
        return winners(scores, self.classes)

    def around(self, scores: np.ndarray, reach: float) -> np.ndarray:
        """The two ends of each number's range. What is never negative does not become so."""
        ends = scores[:, 0].clip(*self.limits) + [[-reach], [reach]]
        return (
            np.exp(ends) if self.is_logarithm else ends.clip(0 if self.limits[0] >= 0 else -np.inf)
        )


@dataclass(frozen=True)
class Amounts:
    """What a model of a number learns from. It predicts at most half a range beyond that."""

    lesson: Lesson

    def fit(self, inputs: np.ndarray) -> Linear:
        """`inputs` has all rows, and a variance of 1 for each variable."""
        lesson = self.lesson
        X, mean = inputs[lesson.rows].astype(float), lesson.guesses.mean(axis=0)
        means, size = X.mean(axis=0), rms(lesson.guesses - mean) or 1
        X, y = X - means, (lesson.guesses - mean) / size
        slopes = size * ridge_slopes(X.T @ X, X.T @ y, y.T @ y, len(y))
        seen = np.r_[lesson.guesses, lesson.values]
        low, high = seen.min() - np.ptp(seen) / 2, seen.max() + np.ptp(seen) / 2
        if not lesson.is_logarithm and (lesson.values >= 0).all():
            low = max(low, 0)
        limits = float(low), float(high)
        return Linear(slopes, mean - means @ slopes, None, limits, lesson.is_logarithm)


@dataclass(frozen=True)
class Examples:
    """What a model of classes learns from: some rows, with their classes and weights.

    If it `may_cancel`, a small difference between two inputs can count as much as their sum.
    """

    rows: np.ndarray
    values: np.ndarray
    weights: np.ndarray
    may_cancel: bool

    @classmethod
    def of_groups(cls, known: Known) -> "Examples":
        """Each group has as much say as it has rows."""
        values = known.values[known.rows]
        places = np.concatenate(
            [np.flatnonzero(values == own)[:_MAX_PER_GROUP] for own in known.classes]
        )
        weights = np.maximum(known.sizes[places] / _MAX_PER_GROUP, 1)
        return cls(known.rows[places], values[places], weights, False)

    @classmethod
    def of(cls, lesson: Lesson) -> "Examples":
        """The known rows, and others with their guessed classes. All classes count alike."""
        known, most = lesson.known, _MAX_SCORES // max(lesson.guesses.shape[1], 1)
        rows = known.rows[lesson.values.any(axis=1)][: max(most, 10 * len(known.classes))]
        if not len(rows):
            return cls(rows, np.empty(0), np.empty(0), True)
        others = np.flatnonzero(np.isnan(known.values[lesson.rows]))[: max(most - len(rows), 0)]
        guessed = known.classes[lesson.guesses[others].argmax(axis=1)]
        weight = min(GUESSES_PER_KNOWN * len(rows) / (len(rows) + len(others)), 1)
        weights = Known(known.values[rows], True).weights, weight * Known(guessed, True).weights
        values = np.r_[known.values[rows], guessed]
        return cls(np.r_[rows, lesson.rows[others]], values, np.concatenate(weights), True)

    def fit(self, inputs: np.ndarray) -> Linear:
        X, classes = inputs[self.rows].astype(float), np.unique(self.values)
        if len(classes) < 2 or not X.shape[1]:
            only = np.r_[classes, 0][:1]
            return Linear(np.zeros((X.shape[1], 1)), only, only)
        codes, turn = classes.searchsorted(self.values), np.eye(X.shape[1] + 1)
        if self.may_cancel:
            variances, axes = np.linalg.eigh(X.T @ X / len(X))
            turn[:-1, :-1] = axes / np.sqrt(variances.clip(0) + LEAST_RIDGE)
        points = turn @ _logistic(np.c_[X, np.ones(len(X))] @ turn, codes, self.weights)
        return Linear(points[:-1], points[-1], classes)


def _logistic(X: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The points of each column for each class, with a ridge of 1 on all but the last column.

    scikit-learn's takes three times as long, and a test needs a hundred of them.
    """
    shape, total, own = (codes.max() + 1, X.shape[1]), weights.sum(), (codes, np.arange(len(X)))
    # Of two classes, the ridge is on the difference between their points.
    ridge = np.r_[np.full(X.shape[1] - 1, 2 if shape[0] == 2 else 1), 0]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        points = flat.reshape(shape)
        scores = points @ X.T
        scores -= scores.max(axis=0)
        sums = (odds := np.exp(scores)).sum(axis=0)
        misfit = weights @ (np.log(sums) - scores[own]) + (ridge * points**2).sum() / 2
        odds *= weights / sums
        odds[own] -= weights
        return misfit / total, (odds @ X + ridge * points).ravel() / total

    found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=_OPTIONS)
    return found.x.reshape(shape).T
