"""What the user takes away. The Model and the derived variables are views of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Instance, Table, Variable
from Orange.data.util import SharedComputeValue, get_unique_names
from scipy.special import logit, logsumexp, softmax

from ...ranking.focus import SUREST_GUESS
from ...stored import Stored
from ..any_table import as_table
from ..reading.findings import CLUSTER, CONFIDENCE, ENDS, PROBABLE, UNUSUAL
from ..reading.schema import Column, Schema
from ..recipe import ReadAs
from .changes import Change, find_change
from .predictors import ByExample, Predictor, Rule, Score, Usual
from .rebuilding import Rebuilder


@dataclass(frozen=True)
class Result(Stored):
    """The rule for the `groups`, that for the column in `focus`, the `scores` of the scales, and
    the `rebuilder` of what a summary dropped.

    The `guess` takes the classes for equally common. Its probabilities go by their `shares`, and
    stay under their `ceilings`. A number is within `reach` of its total, 19 times in 20.
    """

    groups: Predictor | None = None
    group_names: tuple[str, ...] = ()
    focus: Column | None = None
    guess: Rule | None = None
    shares: tuple[float, ...] = ()
    scores: tuple[Score, ...] = ()
    rebuilder: Rebuilder | None = None
    usual: Usual | None = None
    ceilings: tuple[float, ...] = ()
    reach: float | None = None

    @property
    def needed(self) -> Schema:
        return self.usual.schema if self.usual else Schema()

    @property
    def dropped(self) -> Schema:
        return self.rebuilder.dropped if self.rebuilder else Schema()

    def apply(self, table: Table) -> dict[str, np.ndarray]:
        """Each row's answers, which depend on that row alone, by the names of their columns."""
        answers = {CLUSTER: self.groups(table)} if self.groups else {}
        rebuilt = self.rebuilder(table) if self.rebuilder else np.empty((len(table), 0))
        is_unusual = self.usual(table) if self.usual else np.zeros(len(table))
        if self.rebuilder:
            is_unusual[self.rebuilder.are_far(table, rebuilt)] = 1
        if self.usual and not self.focus and isinstance(self.groups, ByExample):
            is_unusual[self.groups.are_far(table)] = 1
        if self.focus:
            answers |= self._probable(self.focus, table, is_unusual == 1)
        answers |= {score.name: score(table) for score in self.scores}
        answers |= zip((PROBABLE.format(c.name) for c in self.dropped), rebuilt.T, strict=True)
        return answers | {UNUSUAL: is_unusual} if self.usual else answers

    __call__ = apply

    def probabilities(self, totals: np.ndarray) -> np.ndarray:
        """Of the classes that have these totals."""
        totals = totals + np.log(self.shares or 1)
        if len(self.ceilings) > 1:
            is_top = np.arange(totals.shape[1]) == totals.argmax(axis=1)[:, None]
            others = logsumexp(np.where(is_top, -np.inf, totals), axis=1, keepdims=True)
            totals = np.where(is_top, np.minimum(totals, others + logit(self.ceilings)), totals)
        return softmax(totals, axis=1)

    def check(self, table: Table) -> list[Change]:
        """What is true of the table, for each needed column, the gravest first."""
        changes = (find_change(column, table, len(self.needed)) for column in self.needed)
        return sorted(changes, key=lambda change: -change.gravity)

    def columns(self, answers: dict[str, np.ndarray], domain: Domain) -> dict[Variable, np.ndarray]:
        return {
            self.variable(name, domain): self.stored(name, own) for name, own in answers.items()
        }

    def variable(self, answer: str, domain: Domain) -> Variable:
        """It derives that answer, under a name that is free in the domain."""
        name = get_unique_names(domain, answer) if answer in domain else answer
        labels = {CLUSTER: self.group_names, UNUSUAL: ("no", "yes")}.get(answer)
        if column := self._probable_columns.get(answer):
            if column.recoding.kind == ReadAs.NUMBERS:
                return column.as_read().copy(Derived(self, answer), name=name)
            labels = tuple(column.recoding.answers.values())
        if labels is None:
            return ContinuousVariable(name, 2, Derived(self, answer))
        return DiscreteVariable(name, labels, Derived(self, answer))

    def stored(self, answer: str, values: np.ndarray) -> np.ndarray:
        """As its variable holds them. A number between two worded steps becomes the nearer."""
        column = self._probable_columns.get(answer)
        if not (column and (steps := [*column.recoding.answers])):
            return values
        return np.searchsorted(np.add(steps[1:], steps[:-1]) / 2, values) + 0 * values

    @cached_property
    def _probable_columns(self) -> dict[str, Column]:
        columns = {PROBABLE.format(column.name): column for column in self.dropped}
        if self.focus:
            columns = {own.format(self.focus.name): self.focus for own in (PROBABLE, *ENDS)}
        return columns

    def _probable(
        self, focus: Column, table: Table, is_unusual: np.ndarray
    ) -> dict[str, np.ndarray]:
        """An unusual row has no confidence, and no range."""
        known, nothing = focus.read(table), np.full(len(table), np.nan)
        # A class that the first table did not have is not to be guessed at.
        is_given = ~np.isnan(known) | ((focus.lost(table) != "") & bool(focus.classes))
        values, doubts = nothing, {CONFIDENCE: nothing} if focus.recoding.is_categorical else {}
        if self.guess:
            totals, linear = self.guess.totals(table), self.guess.linear
            values = linear.values(totals)
            if self.shares:
                odds = self.probabilities(totals)[range(len(table)), totals.argmax(axis=1)]
                doubts = {CONFIDENCE: odds.clip(max=SUREST_GUESS)}
            elif self.reach is not None:
                names = (end.format(focus.name) for end in ENDS)
                doubts = dict(zip(names, linear.around(totals, self.reach), strict=True))
        certain = 0 * known + 1 if CONFIDENCE in doubts else known
        return {PROBABLE.format(focus.name): np.where(is_given, known, values)} | {
            name: np.select([is_given, is_unusual], [certain, nothing], own)
            for name, own in doubts.items()
        }


@dataclass(frozen=True)
class Derived(Stored, SharedComputeValue):
    """A `compute_value`. Orange applies the result once for all that are derived from it."""

    compute_shared: Result
    answer: str
    variable = None

    def __call__(self, rows: Table | Instance, shared_data: Any = None) -> Any:
        table = as_table(rows)
        answers = shared_data or self.compute_shared.apply(table)
        values = self.compute_shared.stored(self.answer, answers[self.answer])
        return values if table is rows else values[0]
