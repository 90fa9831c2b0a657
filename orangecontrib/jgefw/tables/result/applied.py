"""A result on a later table: its answers, what has changed, and how right it is there."""

from dataclasses import dataclass, replace

import numpy as np
from Orange.data import Table

from ...evaluation.told import Told
from ...explanation.reliability import Scale
from ...progress import SILENT, Reporter
from ..any_table import with_metas
from ..reading.findings import PROBABLE
from ..reading.schema import Column
from .changes import Change, Gravity, find_change
from .result import Result

MAX_DROPPED_CHECKED = 300


@dataclass(frozen=True)
class Validation:
    """Of the `n_known` rows that have a column's truth, `n_told` got an answer.

    In those, a `share` is right or explained. Classes count alike. Of a number, the `error` is the
    root of the mean square. A `guess` is the share that it takes no model to get.
    """

    column: Column
    n_known: int
    n_told: int
    share: float = np.nan
    error: float = np.nan
    guess: float = 0

    @property
    def recovered(self) -> float:
        """From 0 for a guess to 1, for classes as for a number."""
        return max(self.share - self.guess, 0) / (1 - self.guess) if self.guess < 1 else np.nan

    @classmethod
    def of(cls, column: Column, table: Table, told: np.ndarray) -> "Validation":
        """A class that the first table did not have is always missed. One row gives no share."""
        truth = column.read(table)
        if column.classes:
            lost = column.lost(table)
            truth = np.where(lost == "", truth, -1 - np.unique(lost, return_inverse=True)[1])
        both = np.isfinite(truth + told)
        found = cls(column, np.isfinite(truth).sum(), both.sum())
        truth = truth[both]
        classes = np.unique(truth if column.classes else [])
        tested = Told(np.flatnonzero(both), truth, told[both], classes)
        if len(truth) > 1 and (column.classes or np.ptp(truth)):
            guess = 1 / len(classes) if len(classes) else 0
            found = replace(found, share=float(tested.shares.mean()), guess=guess)
        return found if column.classes or not len(truth) else replace(found, error=tested.error)


@dataclass(frozen=True, eq=False)
class Applied:
    """`guesses` are of the column in focus, known or not. `alphas` are of the scales."""

    result: Result
    annotated: Table
    answers: dict[str, np.ndarray]
    guesses: np.ndarray | None
    changes: list[Change]
    validations: dict[str, Validation]
    alphas: list[float]

    @classmethod
    def of(cls, result: Result, table: Table, report: Reporter = SILENT) -> "Applied":
        answers = result.apply(table)
        report.stop_if_asked()
        changes, guesses = result.check(table), result.guess(table) if result.guess else None
        report.stop_if_asked()
        present = [column for column in result.dropped if column.is_in(table.domain)]
        validations = [Validation.of(c, table, answers[PROBABLE.format(c.name)]) for c in present]
        if result.focus and guesses is not None:
            validations = [Validation.of(result.focus, table, guesses)]
        changes += (_of_dropped(column, table) for column in present[:MAX_DROPPED_CHECKED])
        changes.sort(key=lambda change: -change.gravity)
        alphas = [Scale.of(score.values(table)).alpha() for score in result.scores]
        report.stop_if_asked()
        annotated = with_metas(table, result.columns(answers, table.domain))
        by_name = {own.column.name: own for own in validations if own.n_told}
        return cls(result, annotated, answers, guesses, changes, by_name, alphas)


def _of_dropped(column: Column, table: Table) -> Change:
    """No answer depends on it, so it is named only if it would make rows seem unusual."""
    change = find_change(column, table, 1)
    if change.gravity == Gravity.GRAVE:
        return replace(change, gravity=Gravity.NOTABLE)
    return Change(column, now=change.now)
