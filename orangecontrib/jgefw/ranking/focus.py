"""Columns to focus on, the rows that count for them, and what the teacher makes of those."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import softmax

from ..linalg.arrays import rms
from ..preparation.encoding import Encoded
from ..preparation.prepared import Prepared
from ..tuning import LOGARITHM_PAYS, MIN_KNOWN, SOFTNESS
from .teacher import MAX_GUESSED, Teacher

# Limits of time.
_MAX_CLASSES, MAX_KNOWN = 200, 10_000
SUREST_GUESS = 0.99
# The share of the variance that gaps must tell to be named, and how seldom luck may do that.
_TELLING, _BY_LUCK = 0.05, 1e-3


class TooFewKnown(ValueError):
    """Its `args` are the cause, with {} for the column's name, the cure, and the column's place."""

    def __str__(self) -> str:
        return f"{self.args[0].format('The column to focus on')} {self.args[1]}"


@dataclass(frozen=True, eq=False)
class Focus:
    """`values` has a row for each row of X, with NaN where unknown. They are no part of X."""

    values: np.ndarray
    categorical: np.ndarray

    def rows(self, prepared: Prepared) -> np.ndarray:
        """The known rows of X, sampled or not, a class at a time. Then the other prepared ones.

        Of rows that count as one, any that is known speaks for all, unless they disagree.
        """
        is_known = np.isfinite(self.values).any(axis=1)
        inside = np.flatnonzero(is_known[prepared.sampled])
        cells = np.nan_to_num(self.values[prepared.sampled[inside]], nan=np.inf)
        inside = inside[np.unique(np.c_[prepared.place[inside], cells], True, axis=0)[1]]
        outside = np.setdiff1d(np.flatnonzero(is_known), prepared.sampled)
        known = np.r_[prepared.sampled[inside], np.random.default_rng(0).permutation(outside)]
        classes = pd.Series(np.nan_to_num(self.values[known, 0] * self.categorical[0]))
        turns = classes.groupby(classes).cumcount().to_numpy()
        known = known[np.argsort(turns, kind="stable")[:MAX_KNOWN]]
        return np.r_[known, np.delete(prepared.rows, prepared.place[inside])]

    def known(self, rows: np.ndarray) -> tuple["Known", ...]:
        columns = tuple(map(Known, self.values[rows].T, self.categorical.tolist()))
        for j, column in enumerate(columns):
            if lack := column.lack():
                raise TooFewKnown(*lack, j)
        return columns


@dataclass(frozen=True, eq=False)
class Cases:
    """Some `rows` of the raw table in `prepared`. A choice is made on the first, in `unit`."""

    prepared: Prepared
    rows: np.ndarray
    columns: tuple["Known", ...]
    unit: Encoded
    teacher: Teacher | None = None
    _parts: dict[bytes, "Cases"] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        prepared: Prepared,
        rows: np.ndarray,
        columns: tuple["Known", ...],
        embedding: np.ndarray,
    ) -> "Cases":
        """The known `rows` come first. A number may rest on large values, so those are not cut."""
        n_known = 1 + max(column.rows[-1] for column in columns)
        clip = all(column.is_categorical for column in columns)
        unit = prepared.encode(rows[: max(n_known, MAX_GUESSED)], clip)
        teacher = Teacher.of(unit, embedding[prepared.place[rows[:MAX_GUESSED]]], n_known)
        return cls(prepared, rows, columns, unit, teacher)

    @cached_property
    def lessons(self) -> tuple["Lesson", ...]:
        assert self.teacher
        return tuple(Lesson.of(column, self.teacher) for column in self.columns)

    @cached_property
    def telling_gaps(self) -> int | None:
        """The variable whose gaps go most with the first column, if they do so beyond chance."""
        known = self.columns[0]
        raw, Y = self.prepared.raw[self.rows[known.rows]], known.encoded()
        gaps, Y = raw != raw, Y - Y.mean(axis=0)
        n, n_gaps = len(Y), np.ravel(gaps.sum(axis=0))
        patchy = np.flatnonzero((n_gaps >= MIN_KNOWN) & (n_gaps <= n - MIN_KNOWN))
        products = gaps[:, patchy].T @ (Y / rms(Y))
        shares = (products**2).mean(axis=1) / (n_gaps * (n - n_gaps))[patchy]
        least = max(_TELLING, 2 * np.log((len(patchy) + 1) / _BY_LUCK) / n)
        return int(patchy[shares.argmax()]) if shares.max(initial=0) > least else None

    def without(self, hidden: np.ndarray) -> "Cases":
        """With the known values hidden in the rows of this mask."""
        if (key := np.packbits(hidden).tobytes()) not in self._parts:
            columns = (replace(c, values=np.where(hidden, np.nan, c.values)) for c in self.columns)
            self._parts[key] = replace(self, columns=tuple(columns), _parts={})
        return self._parts[key]


@dataclass(frozen=True, eq=False)
class Lesson:
    """What the teacher `guesses` for some `rows`: odds of classes, a number or its logarithm."""

    known: "Known"
    rows: np.ndarray
    guesses: np.ndarray
    is_logarithm: bool

    @classmethod
    def of(cls, known: "Known", teacher: Teacher) -> "Lesson":
        Y, is_logarithm = known.encoded(), False
        guesses, missed = teacher.guess(known.rows, Y)
        if not known.is_categorical and missed.any() and Y.min() > 0:
            of_logarithms, factors = teacher.guess(known.rows, np.log(Y))
            with_logarithms = Y[: len(missed), 0] * np.expm1(np.minimum(-factors, 50))
            if is_logarithm := rms(with_logarithms) < LOGARITHM_PAYS * rms(missed):
                guesses = of_logarithms
        rows = np.flatnonzero(np.isfinite(guesses).all(axis=1))
        guesses = guesses[rows]
        if known.is_categorical and guesses.size:
            # A rare class is guessed as readily as a common one. And how far a row is past the
            # border is mostly the teacher's own error, which a panel should not copy.
            shares = guesses.mean(axis=0).clip(1 / len(rows))
            leads = (guesses - shares) / np.sqrt(shares)
            guesses = softmax(leads / (SOFTNESS * rms(leads) or 1), axis=1)
        return cls(known, rows, guesses, is_logarithm)

    @property
    def values(self) -> np.ndarray:
        """Of the known rows, in the terms of the guesses."""
        return np.log(self.known.encoded()) if self.is_logarithm else self.known.encoded()

    def target(self, rows: np.ndarray) -> np.ndarray:
        """In these rows, of which its own are some. The known values would have a length of 1."""
        target = np.zeros((len(rows), self.guesses.shape[1]))
        if len(values := self.values) and (spread := rms(values - values.mean(axis=0))):
            centered = (self.guesses - self.guesses.mean(axis=0)) / spread
            target[rows.searchsorted(self.rows)] = centered / np.sqrt(centered.size)
        return target


@dataclass(frozen=True)
class Known:
    """One column of a focus, with a value or NaN for each case."""

    values: np.ndarray
    is_categorical: bool

    @cached_property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self.values))

    @cached_property
    def classes(self) -> np.ndarray:
        """The commonest, which are those that `encoded` has a column for."""
        classes, sizes = np.unique(self.values[self.rows], return_counts=True)
        return classes[np.argsort(-sizes, kind="stable")[:_MAX_CLASSES]]

    @cached_property
    def sizes(self) -> np.ndarray:
        """For each known row, how many have its value."""
        _, codes, sizes = np.unique(self.values[self.rows], return_inverse=True, return_counts=True)
        return sizes[codes]

    @property
    def repeated_classes(self) -> np.ndarray:
        """Those with more than one known row. No other can be tested, or trusted to be no slip."""
        return np.unique(self.values[self.rows[(self.sizes > 1) & self.is_categorical]])

    @cached_property
    def weights(self) -> np.ndarray:
        """Of the known rows, so that each class has the same say. A lone row may be a slip."""
        if not (self.is_categorical and len(self.rows)):
            return np.ones(len(self.rows))
        usual = len(self.rows) / (1 / self.sizes).sum()
        return np.where(self.sizes > 1, usual / self.sizes, 1)

    def shares(self, classes: np.ndarray) -> tuple[float, ...]:
        """How common they are. A few known rows say little of that, so each gets a few more."""
        sizes = np.array([np.count_nonzero(self.values == own) + MIN_KNOWN for own in classes])
        return tuple((sizes / sizes.sum()).tolist())

    def ceilings(self, classes: np.ndarray) -> tuple[float, ...]:
        """How probable each may be. No guess is certain, and an untested one is a toss-up."""
        tested = self.repeated_classes if len(self.repeated_classes) > 1 else ()
        return tuple(SUREST_GUESS if own in tested else 0.5 for own in classes)

    def lack(self) -> tuple[str, str] | None:
        """Why the column will not do, and the cure."""
        if (n := len(self.rows)) < MIN_KNOWN:
            cure = f"Fill it in for at least {MIN_KNOWN} rows, or better for three of each class."
            rows = f"{n} distinct row{'s' * (n != 1)}" if n else "no row yet"
            return f"{{}} is known in {rows}.", cure
        if len(self.classes) == 1:
            return "{} has the same value in every known row.", "Fill in some rows of another kind."
        if self.is_categorical and self.sizes.max() == 1:
            cure = "Fill in two rows or more of each class."
            return "{} has another value in every known row.", cure
        return None

    def encoded(self) -> np.ndarray:
        """The numbers of the known rows, or their class indicators."""
        values = self.values[self.rows, None]
        return 1.0 * (values == self.classes) if self.is_categorical else values
