"""The rule for what the user has said of a column. It outranks every guess."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from Orange.data import Table, Variable

from ...progress import Reporter
from ...ranking.steering import Mark
from ..notices import quoted
from ..recipe import ReadAs, Reading, Recipe
from .findings import Finding, Findings, LeftOut, Misreading, Scored
from .recoding import Recoding, canonical, count_cells, tick_box
from .scales import are_slips, as_scale, steps_of, with_gaps
from .schema import Column, Role, original
from .summary import Labels, Summary
from .wording import is_off_scale

AS_ASKED = " as you asked"
_CODE_LENGTH = 2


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


def as_asked(reading: Reading, labels: Labels) -> Recoding:
    """For a column with these `labels`."""
    if reading.kind == ReadAs.NUMBERS:
        return Recoding(reading.kind, missing=reading.missing)
    if reading.kind == ReadAs.TICKS:
        return tick_box(labels)
    if reading.kind == ReadAs.ORDERED:
        recoding = as_scale(labels, steps_of(reading.order), AS_ASKED)
    else:
        codes = {s: float(i) for i, s in enumerate(_not_among(labels, ("", *reading.missing)))}
        recoding = with_gaps(labels, codes, ReadAs.CATEGORIES, f"plain categories{AS_ASKED}")
    return replace(recoding, missing=(*recoding.missing, *reading.missing))


def _as_given(table: Summary, j: int, reading: Reading) -> Finding:
    """Numbers need no recoding, since they have been retyped."""
    if reading.kind == ReadAs.NUMBERS:
        return Scored(j)
    labels = table.labels.get(j) or _labels(table.data, table.variables[j])
    if reading.kind != ReadAs.ORDERED or len(_not_among(labels, reading.order)) < len(labels) - 1:
        return Scored(j, as_asked(reading, labels))
    text = f"The answers that you put in order are not those of {quoted(table.variables[j].name)}."
    cure = "That order was not used. Right-click the feature to see how it is read."
    return Misreading(text, cure)


def unscored_column(data: Table, name: str, role: Role, recipe: Recipe) -> Column:
    """One to focus on or to adjust for. Answers are classes there, in order or not."""
    variable = data.domain[name]
    reading = Findings(recipe).readings.get(name, Reading(name, ReadAs.ORDERED))
    if reading.kind == ReadAs.ORDERED:
        kind = ReadAs.NUMBERS if variable.is_continuous else ReadAs.CATEGORIES
        reading = replace(reading, kind=kind)
    if reading.kind == ReadAs.NUMBERS:
        return Column.of(
            variable, as_asked(reading, ()) if original(variable) is None else None, role
        )
    return Column.of(variable, _merged(as_asked(reading, _labels(data, variable))), role)


def as_class(label: str) -> str:
    """The same for "Oak" and "oak". In a short code, such as "Aa", the case may be meant."""
    label = label.strip()
    return label if len(label) <= _CODE_LENGTH else label.casefold()


def _merged(recoding: Recoding) -> Recoding:
    if recoding.kind != ReadAs.CATEGORIES:
        return recoding
    classes = [*dict.fromkeys(map(as_class, recoding.answers.values()))]
    codes = {label: float(code) for code, label in enumerate(classes)}
    numbers = tuple((s, n if np.isnan(n) else codes[as_class(s)]) for s, n in recoding.numbers)
    return replace(recoding, numbers=numbers)


def _labels(data: Table, variable: Variable) -> Labels:
    if variable.is_discrete:
        return variable.values
    labels = count_cells(variable, data.get_column(variable)).keys() - {""}
    return tuple(sorted(labels, key=float if variable.is_continuous else None))


def _not_among(labels: Labels, others: Labels) -> list[str]:
    known = {*map(canonical, others)}
    return [label for label in labels if canonical(label) not in known]
