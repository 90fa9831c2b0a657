"""A result on a later table: its answers, what has changed, and how right it is there."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ...explanation.reliability import Scale
from ...progress import SILENT, Reporter
from ..reading.findings import PROBABLE
from ..reading.schema import Column
from .changes import Change
from .outputs import with_metas
from .result import Result


@dataclass(frozen=True)
class Validation:
    """In the `n_rows` that have the truth of a column, the `share` that is right or explained.

    Classes count alike. Of a number, the `error` is the root of the mean square.
    """

    column: Column
    n_rows: int
    share: float
    error: float = np.nan

    @classmethod
    def of(cls, column: Column, table: Table, told: np.ndarray) -> "Validation":
        """A class that the first table did not have is always missed."""
        truth = column.read(table)
        if column.classes:
            lost = column.lost(table)
            truth = np.where(lost == "", truth, -1 - np.unique(lost, return_inverse=True)[1])
        both = np.isfinite(truth + told)
        if not len(truth := truth[both]):
            return cls(column, 0, np.nan)
        if column.classes:
            classes = np.unique(truth, return_inverse=True)[1]
            shares = np.bincount(classes, told[both] == truth) / np.bincount(classes)
            return cls(column, len(truth), float(shares.mean()))
        error = float(np.sqrt(np.mean((told[both] - truth) ** 2)))
        share = max(1 - (error / float(truth.std())) ** 2, 0) if np.ptp(truth) else np.nan
        return cls(column, len(truth), share, error)


@dataclass(frozen=True, eq=False)
class Applied:
    """`guesses` are of the column in focus, known or not. `alphas` are of the scales."""

    result: Result
    annotated: Table
    answers: dict[str, np.ndarray]
    guesses: np.ndarray | None
    changes: list[Change]
    validations: list[Validation]
    alphas: list[float]

    @classmethod
    def of(cls, result: Result, table: Table, report: Reporter = SILENT) -> "Applied":
        answers = result.apply(table)
        report(0.4)
        changes, guesses = result.check(table), result.guess(table) if result.guess else None
        report(0.7)
        told = [] if result.focus is None or guesses is None else [(result.focus, guesses)]
        told += ((column, answers[PROBABLE.format(column.name)]) for column in result.dropped)
        present = ((c, own) for c, own in told if c.find(table.domain) is not None)
        validations = [Validation.of(column, table, own) for column, own in present]
        alphas = [Scale.of(score.values(table)).alpha() for score in result.scores]
        report(0.9)
        annotated = with_metas(table, result.columns(answers, table.domain))
        validations = [own for own in validations if own.n_rows]
        return cls(result, annotated, answers, guesses, changes, validations, alphas)
