"""What the user takes away. The Model and the derived variables are views of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Instance, Table, Variable
from Orange.data.util import SharedComputeValue, get_unique_names
from scipy.special import softmax

from ...stored import Stored
from ..any_table import as_table
from ..reading.findings import CLUSTER, CONFIDENCE, PROBABLE
from ..reading.recoding import labeled
from ..reading.schema import Column, Schema
from .changes import Change, find_change
from .predictors import Predictor, Rule, Score

# Only a known value has a confidence of 1.
_SUREST_GUESS = 0.99


@dataclass(frozen=True)
class Result(Stored):
    """The rule for the `groups`, that for the column in `focus`, and the `scores` of the scales.

    The `guess` takes the classes for equally common. Its confidence goes by their `shares`.
    """

    groups: Predictor | None = None
    group_names: tuple[str, ...] = ()
    focus: Column | None = None
    guess: Rule | None = None
    shares: tuple[float, ...] = ()
    scores: tuple[Score, ...] = ()

    @cached_property
    def schema(self) -> Schema:
        """The columns that it needs."""
        predictors = filter(None, [*self.scores, self.groups, self.guess])
        return Schema(tuple({c.name: c for own in predictors for c in own.schema}.values()))

    def apply(self, table: Table) -> dict[str, np.ndarray]:
        """Each row's answers, which depend on that row alone, by the names of their columns."""
        answers = {CLUSTER: self.groups(table)} if self.groups else {}
        if self.focus:
            answers |= self._probable(self.focus, table)
        return answers | {score.name: score(table) for score in self.scores}

    __call__ = apply

    def check(self, table: Table) -> list[Change]:
        """What is true of the table, for each column. It changes no answer."""
        return [find_change(column, table) for column in self.schema]

    def variables(self, domain: Domain) -> dict[str, Variable]:
        """For each of the answers, a variable that derives it, under a name that is free."""
        plain: list[Variable] = [DiscreteVariable(CLUSTER, self.group_names)] if self.groups else []
        if self.focus:
            plain.append(self.target.copy(name=PROBABLE.format(self.focus.name)))
            if self.target.is_discrete:
                plain.append(ContinuousVariable(CONFIDENCE, 2))
        plain += (ContinuousVariable(score.name, 2) for score in self.scores)
        return {
            own.name: own.copy(Derived(self, own.name), name=get_unique_names(domain, own.name))
            for own in plain
        }

    @cached_property
    def target(self) -> Variable:
        """The column in focus, as it was read."""
        assert self.focus
        own, classes = self.focus.variable, tuple(self.focus.classes.values())
        if self.focus.recoding.is_categorical:
            is_same = own.is_discrete and own.values == classes
            return own if is_same else DiscreteVariable(own.name, classes)
        return own if own.is_continuous else ContinuousVariable(own.name)

    def named(self, names: list[str]) -> "Result":
        return replace(self, group_names=tuple(names)) if self.groups else self

    def _probable(self, focus: Column, table: Table) -> dict[str, np.ndarray]:
        values = confidence = np.full(len(table), np.nan)
        if self.guess:
            totals = self.guess.totals(self.guess.read(table))
            values = self.guess.linear.values(totals)
            if self.shares:
                odds = softmax(totals + np.log(self.shares), axis=1)
                confidence = odds[range(len(odds)), totals.argmax(axis=1)].clip(max=_SUREST_GUESS)
        known = focus.read(table)
        is_given = ~np.isnan(known) | _is_new_class(focus, table)
        answers = {PROBABLE.format(focus.name): np.where(is_given, known, values)}
        if focus.recoding.is_categorical:
            answers[CONFIDENCE] = np.where(is_given, 0 * known + 1, confidence)
        return answers


@dataclass(frozen=True)
class Derived(Stored, SharedComputeValue):
    """A `compute_value`. Orange applies the result once for all that are derived from it."""

    compute_shared: Result
    answer: str
    variable = None

    def __call__(self, rows: Table | Instance, shared_data: Any = None) -> Any:
        table = as_table(rows)
        values = (shared_data or self.compute_shared.apply(table))[self.answer]
        return values if table is rows else values[0]


def _is_new_class(focus: Column, table: Table) -> np.ndarray:
    """One that the first table did not have is not to be guessed at."""
    if not (focus.classes and (found := focus.cells(table))):
        return np.zeros(len(table), dtype=bool)
    places, labels = labeled(*found)
    return np.array([not focus.recoding.means_gap(label) for label in labels])[places]
