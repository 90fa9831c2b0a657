"""The warnings on a column in focus and on its known values."""

import re
from collections.abc import Iterator

import numpy as np
from Orange.data import Table

from ...evaluation.told import Told
from ...ranking.focus import Cases
from ..notices import Notice, figure, named, quoted
from ..reading.findings import PROBABLE
from ..reading.wording import WORDS, is_non_answer, plain_words
from ..result.analysis import Analysis
from ..result.focus import Focused
from .asking import amount, rows_named


def on_focus(analysis: Analysis, focused: Focused) -> Iterator[Notice]:
    name, known = quoted(focused.column.name), focused.known
    if sources := [m for m in _names(analysis.data) if PROBABLE.format(m) == focused.column.name]:
        yield Notice(
            "warning",
            f"{name} holds guesses, which count here as known values and flatter the figure.",
            f"Focus on {named(sources)} instead.",
        )
    if codes := _may_mean_unknown(focused):
        yield Notice(
            "warning",
            f"In {name}, {named(codes)} may mean unknown, but counts as a known value.",
            "If it does mean that, empty those cells in the file.",
        )
    lone = known.values[known.rows[(known.sizes == 1) & known.is_categorical]]
    if len(lone):
        yield Notice(
            "warning",
            f"In {name}, only one row is known of {named([*map(focused.label, lone)])}, "
            "which the figure leaves out.",
            "Correct it if it is mistyped, or fill in more such rows.",
        )
    if cases := analysis.fit.cases(analysis.steered.steering):
        yield from _on_gaps(analysis, cases, name)
    if analysis.figure and analysis.figure.told:
        yield from _on_wild_row(analysis, focused, analysis.figure.told)
    if analysis.figure and analysis.figure.may_be_chance:
        yield Notice(
            "warning",
            f"Chance could explain how well the kept features tell {name}.",
            "It may be known in too few rows, or the table may say nothing about it. Only features "
            "that rise or fall with it were sought, and not those that follow a curve or tell it "
            "only together.",
        )


def _on_wild_row(analysis: Analysis, focused: Focused, told: Told) -> Iterator[Notice]:
    if told.wild is not None:
        others, own = told.without(told.wild), told.rows == told.wild
        guess = told.guess[own].mean()
        yield Notice(
            "warning",
            f"One known row is far off: {rows_named(analysis, analysis.matrix.rows[[told.wild]])} "
            f"has {figure(told.truth[own][0])}, and is predicted as {figure(guess)}.",
            f"The other rows give {others.shares[0]:.0%}, and a usual error of "
            f"{amount(focused.column, others.error)}. Check that row's value and its features.",
        )


def _on_gaps(analysis: Analysis, cases: Cases, name: str) -> Iterator[Notice]:
    if (found := cases.telling_gaps) is not None and found < len(analysis.columns.used):
        j = int(analysis.columns.used[found])
        feature, recoding = quoted(analysis.variables[j].name), analysis.columns.schema[j].recoding
        missing = [answer for answer, number in recoding.numbers if np.isnan(number)]
        if missing := [*dict.fromkeys([*missing, *recoding.missing])]:
            what, cure = (
                named(missing),
                "To use it, read the feature as categories, with none missing.",
            )
        else:
            what, cure, j = "A blank", "To use it, add a column that says where it is blank.", -1
        text = f"{what} in {feature} tells much about {name}, but counts as a gap."
        yield Notice("warning", text, cure, j if j >= 0 else None)


def _names(data: Table) -> list[str]:
    return [variable.name for variable in (*data.domain.variables, *data.domain.metas)]


def _may_mean_unknown(focused: Focused) -> list[str]:
    """Such words, or one negative whole number beside several that are not."""
    values, counts = np.unique(focused.known.values[focused.known.rows], return_counts=True)
    labels = [*map(focused.label, values)] if focused.column.classes or values[0] < 0 else []
    negative = [i for i, label in enumerate(labels) if label.startswith("-")]
    found = [s for s in labels if plain_words(s) in WORDS["unknown_class"] or is_non_answer(s)]
    if (
        len(negative) == 1
        and len(labels) > 2
        and re.fullmatch(r"-(1|9+)", code := labels[negative[0]])
    ):
        # -1, 0 and 1 are often real classes, but then no one of them is most of the table.
        is_sign = {*labels} == {"-1", "0", "1"} and 2 * counts[negative[0]] < counts.sum()
        found += [code] * (not is_sign)
    return found
