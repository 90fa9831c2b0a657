"""The rule for what the user has said of a column. It outranks every guess."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from Orange.data import Table

from ...linalg.arrays import dense
from ...progress import Reporter
from ...ranking.steering import Mark
from ..notices import quoted
from ..recipe import ReadAs, Reading, Recipe
from .findings import Finding, Findings, LeftOut, Misreading, Scored
from .recoding import Recoding, canonical, categories, labeled, tick_box
from .scales import are_slips, as_scale, steps_of, with_gaps
from .schema import Column, Role, original
from .summary import Labels, Summary
from .wording import is_off_scale

AS_ASKED = " as you asked"


def given_readings(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    recipe = found.recipe
    scales = [own.order for own in recipe.readings if own.column is None]
    is_any = recipe.marks or recipe.focus_on or recipe.readings
    for j, feature in enumerate(table.data.domain.attributes if is_any else ()):
        if feature.name in recipe.focus_on:
            yield LeftOut(j, "in focus", is_guess=False, role=Role.IN_FOCUS)
        elif recipe.marks.get(feature.name) == Mark.EXCLUDE:
            yield LeftOut(j, "as you asked", is_guess=False, role=Role.LEFT_OUT)
        elif feature.name in found.readings and table.n_values[j]:
            report.stop_if_asked()
            yield _as_given(table, j, found.readings[feature.name])
        elif labels := table.labels.get(j):
            for order in scales:
                strays = [s for s in _not_among(labels, order) if not is_off_scale(s)]
                if len(_not_among(labels, order)) < len(labels) - 1 and are_slips(table, j, strays):
                    steps = {label: float(place) for place, label in enumerate(order, start=1)}
                    yield Scored(j, as_scale(labels, steps, AS_ASKED))


def _as_given(table: Summary, j: int, reading: Reading) -> Finding:
    """Numbers need no recoding, since they have been retyped."""
    kind, order = reading.kind, reading.order
    if kind in (ReadAs.NUMBERS, ReadAs.TICKS):
        return Scored(j, tick_box(table.variables[j]) if kind == ReadAs.TICKS else None)
    if (labels := table.labels.get(j)) is None:
        values = np.unique(dense(table.X[:, j]))
        labels = tuple(f"{value:.15g}" for value in values[np.isfinite(values)])
    if kind == ReadAs.CATEGORIES:
        codes = {s: float(code) for code, s in enumerate(_answers(labels, reading))}
        return Scored(j, with_gaps(labels, codes, kind, f"plain categories{AS_ASKED}"))
    if len(_not_among(labels, order)) < len(labels) - 1:
        return Scored(j, as_scale(labels, steps_of(order), AS_ASKED))
    text = f"The answers that you put in order are not those of {quoted(table.variables[j].name)}."
    return Misreading(
        text, "That order was not used. Right-click the feature to see how it is read."
    )


def unscored_column(data: Table, name: str, role: Role, recipe: Recipe) -> Column:
    """One to focus on or to adjust for. Its labels are classes, and the user's reading holds."""
    variable, reading = (
        data.domain[name],
        Findings(recipe).readings.get(name, Reading(name, ReadAs.PLAIN)),
    )
    if reading.kind == ReadAs.TICKS:
        return Column.of(variable, tick_box(variable), role)
    if reading.kind == ReadAs.NUMBERS or (
        variable.is_continuous and reading.kind != ReadAs.CATEGORIES
    ):
        as_numbers = Recoding(ReadAs.NUMBERS, missing=reading.missing)
        return Column.of(variable, as_numbers if original(variable) is None else None, role)
    if variable.is_discrete:
        labels = variable.values
    else:
        labels = sorted({*labeled(variable, data.get_column(variable))[1]})
    recoding = replace(categories((*_answers(labels, reading),)), missing=reading.missing)
    return Column.of(variable, recoding, role)


def _answers(labels: Labels, reading: Reading) -> list[str]:
    return _not_among(labels, ("", *reading.missing))


def _not_among(labels: Labels, others: Labels) -> list[str]:
    known = {*map(canonical, others)}
    return [label for label in labels if canonical(label) not in known]
