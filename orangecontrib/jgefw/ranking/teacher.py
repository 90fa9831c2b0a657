"""Guesses for every row from all columns, by Gaussian processes on the known rows.

Each kernel is tried at many levels of noise, and the guesses are averaged by how likely they make
the known values. Taking only the likeliest would fit a few known rows too well.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, softmax

from ..preparation.encoding import Encoded
from ..preparation.overlap import columns_of
from ..tuning import LEAST_RIDGE, MAX_DRIVERS, NOISE_LEVELS
from .forward import Forward

# Limits of time: the rows that are guessed, and those that are learned from.
MAX_GUESSED, _MAX_TAUGHT = 1200, 500


@dataclass(frozen=True, eq=False)
class Teacher:
    """The `kernels` have a row for each row of `unit`, and a column for each of the first few."""

    unit: Encoded
    kernels: tuple[np.ndarray, ...]

    @classmethod
    def of(cls, unit: Encoded, embedding: np.ndarray, n_known: int) -> "Teacher":
        """One kernel is straight, one bends (Matérn 3/2), and two follow the table's structure."""
        n, m = min(unit.matrix.shape[0], MAX_GUESSED), min(n_known, _MAX_TAUGHT)
        if n < unit.matrix.shape[0]:
            unit = unit.rows(np.arange(n))
        gram = unit.matrix.row_gram()
        scale = n / (gram.trace(dtype=float) or 1)
        straight, squares = scale * gram[:, :m].astype(float), scale * gram.diagonal()
        reach = np.sqrt(3 * np.maximum(squares[:, None] + squares[:m] - 2 * straight, 0)) / 2
        bent = 0.2 * straight + 0.8 * (1 + reach) * np.exp(-reach)
        linked = embedding[:n] @ embedding[:m].T
        return cls(unit, (straight, bent, (straight + linked) / 2, 0.1 * straight + 0.9 * linked))

    def guess(self, rows: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Y in all rows, from Y in some. And what each of those misses if it is left out.

        Known rows beyond those that are learned from keep their values. Any others there get NaN.
        """
        n, n_taught = self.kernels[0].shape
        guesses = np.full((max(n, rows.max(initial=0) + 1), Y.shape[1]), np.nan)
        taught = Y[: (m := rows.searchsorted(n_taught))]
        mean = taught.sum(axis=0) / max(m, 1)
        guesses[:n], missed = mean, np.zeros(m)
        if size := abs(taught - mean).max(initial=0):
            found, missed = self._averaged(rows[:m], (taught - mean) / size)
            guesses[:n] += size * found
        guesses[rows[m:]] = Y[m:]
        return guesses, size * missed

    def share_untaught(self, rows: np.ndarray) -> float:
        """Of the guesses, the share that are known values with all their noise."""
        n, n_taught = self.kernels[0].shape
        return (rows >= n_taught).sum() / max(n, len(rows))

    def _averaged(self, rows: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        drivers, cost = self._drivers(rows, Y)
        adjusted = _kernel(self.unit.matrix.basis[:, 1:], rows)
        kernels = [own + adjusted for own in (*(K[:, rows] for K in self.kernels), drivers)]
        fits = [_Process(kernel[rows], Y) for kernel in kernels]
        evidence = np.array([fit.evidence() for fit in fits])
        evidence[-1] -= cost
        # The root of the likelihood, since no kernel is the truth.
        weights = softmax(evidence * max(Y.shape[1] - 1, 1) / 2)
        guesses, missed = np.zeros((len(drivers), Y.shape[1])), np.zeros(len(Y))
        for kernel, fit, own in zip(kernels, fits, weights, strict=True):
            guesses += kernel @ fit.pulls(own)
            missed += fit.missed() @ own
        return guesses - guesses[rows].mean(axis=0), missed

    def _drivers(self, rows: np.ndarray, Y: np.ndarray) -> tuple[np.ndarray, float]:
        """The kernel of the few variables that tell most, which the others drown in a wide table.

        Its evidence has a cost: the logarithm of the number of such choices.
        """
        m, d = len(rows), len(self.unit.starts)
        known = self.unit.rows(rows).standardized()
        forward = Forward(known, Y / np.linalg.norm(Y), np.ones(d), LEAST_RIDGE)
        forward.take(max(min(MAX_DRIVERS, m // 4), 1), np.ones(d, dtype=bool))
        columns, widths = columns_of(self.unit, np.array(forward.taken))
        counts, ends = 1 + np.arange(len(widths)), widths.cumsum()
        costs = gammaln(d + 1) - gammaln(d - counts + 1) - gammaln(counts + 1)
        left = np.maximum(1 - np.cumsum(forward.gains), NOISE_LEVELS[0])
        best = np.argmin((m * np.log(left) + ends * np.log(m)) / 2 + costs)
        return _kernel(self.unit.matrix.columns(columns[: ends[best]]).dense(), rows), costs[best]


class _Process:
    """One kernel at every level of noise, with the mean and the scale of Y left free."""

    def __init__(self, kernel: np.ndarray, Y: np.ndarray) -> None:
        centered = kernel - kernel.mean(axis=0) - kernel.mean(axis=1)[:, None] + kernel.mean()
        # The constant becomes the last eigenvector, and is dropped.
        values, vectors = np.linalg.eigh(centered + (1 + centered.trace()) / len(Y))
        self.vectors = vectors[:, :-1]
        self.along = self.vectors.T @ Y
        self.inverses = 1 / (values[:-1, None].clip(0) + np.geomspace(*NOISE_LEVELS, 16))

    def evidence(self) -> np.ndarray:
        misfit = (self.along**2).sum(axis=1) @ self.inverses
        return (np.log(self.inverses).sum(axis=0) - len(self.along) * np.log(misfit)) / 2

    def pulls(self, weights: np.ndarray) -> np.ndarray:
        return self.vectors @ ((self.inverses @ weights)[:, None] * self.along)

    def missed(self) -> np.ndarray:
        """In Y's first column, when each row is left out."""
        return (
            self.vectors @ (self.inverses * self.along[:, :1]) / (self.vectors**2 @ self.inverses)
        )


def _kernel(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    columns = columns.astype(float)
    return columns @ columns[rows].T * (len(columns) / ((columns**2).sum() or 1))
