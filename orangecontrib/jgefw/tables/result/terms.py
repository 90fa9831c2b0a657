"""A rule's columns as Nomogram and the report show them: a line for each answer or number."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Variable

from ..reading.schema import Column
from ..recipe import ReadAs
from .predictors import Rule


class Term(NamedTuple):
    """`points` has a row for each answer, or one for each unit above the `usual` number."""

    variable: Variable
    points: np.ndarray
    usual: float
    span: tuple[float, float]


def terms_of(rule: Rule) -> list[Term]:
    return [*map(_term, rule.schema, rule.points)]


def _term(column: Column, points: np.ndarray) -> Term:
    seen, recoding = column.seen, column.recoding
    if recoding.kind == ReadAs.NUMBERS:
        variable = ContinuousVariable(column.name, compute_value=column)
        return Term(variable, points, seen.mean, (seen.values[0], seen.values[-1]))
    steps = [*recoding.answers]
    if recoding.kind == ReadAs.ORDERED:
        points = (np.c_[steps] - seen.mean) * points
    codes = tuple((s, float(steps.index(n))) for s, n in recoding.numbers if n in steps)
    coded = replace(column, recoding=replace(recoding, numbers=codes, span=None))
    variable = DiscreteVariable(column.name, [*recoding.answers.values()], coded)
    return Term(variable, points, steps.index(seen.commonest), (0, len(steps) - 1))
