"""The warnings on a column in focus and on its known values."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from Orange.data import Table

from ...evaluation.told import Told
from ...ranking.focus import Cases
from ..names import shortened
from ..notices import MAX_NAMED, Notice, counted, listed, named, quoted
from ..reading.findings import PROBABLE
from ..reading.recoding import canonical
from ..reading.typed_values import Fate, no_values
from ..reading.wording import WORDS, is_non_answer, plain_words
from ..result.analysis import Analysis
from ..result.focus import Focused
from .asking import amount, rows_named, value_text
from .labeling import described

_MAX_NUMBERED = 10
_UNUSED = {
    Fate.GONE: (
        "This table lacks the rows of {}",
        "They are kept, and count again when their rows return.",
    ),
    Fate.CONTRADICTED: ("The file contradicts {}", "The file's values count, and yours are kept."),
    Fate.NO_NUMBER: ("No number is given by {}", "Type it again, or take the values as classes."),
}


def on_labels(focused: Focused) -> Iterator[Notice]:
    """These hold even while too few rows are known."""
    name, column = quoted(focused.column.name), focused.column
    for fate, (what, cure) in _UNUSED.items():
        if typed := [e.typed for e in focused.filled.entries if e.fate is fate and e.typed.value]:
            items = [f"{quoted(own.value)} for {shortened(described(own.row))}" for own in typed]
            yours = f"{counted(len(typed), 'value')} that you typed"
            yield Notice(
                "warning",
                f"{what.format(yours)}: {listed(items)}.",
                f"{cure} The Rows tab lists them.",
            )
    spellings = defaultdict(list)
    for label, code in column.recoding.numbers if column.classes else ():
        spellings[canonical(label)].append((label, code))
    for alike in [own for own in spellings.values() if len(own) > 1][:MAX_NAMED]:
        labels, codes = zip(*alike, strict=True)
        if len({*codes}) == 1:
            yield Notice("information", f"In {name}, {named(labels)} count as one class.")
        else:
            cure = "If they are one class, spell them alike in the file."
            yield Notice("warning", f"In {name}, {named(labels)} count as different classes.", cure)
    values = np.unique(known := focused.known.values[focused.known.rows])
    are_codes = (
        1 < len(values) <= min(_MAX_NUMBERED, len(known) / 2) and (np.diff(values) == 1).all()
    )
    if are_codes and not column.classes and values[0] in (0, 1):
        yield Notice(
            "information",
            f"{name} is predicted as a number, though it has only {values[0]:g} to {values[-1]:g}.",
            "If those stand for classes, choose Classes in the Rows tab.",
        )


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
            "If it does mean that, empty those cells in the file. In the Rows tab, you can pass "
            "over a row that cannot be found out.",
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
        others, own = told.without(told.wild), (told.rows == told.wild).argmax()
        truth, guess = (value_text(focused.column, v[own]) for v in (told.truth, told.guess))
        yield Notice(
            "warning",
            f"One known row is far off: {rows_named(analysis, analysis.matrix.rows[[told.wild]])} "
            f"has {truth}, and is predicted as {guess}.",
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
    found += [s for s in no_values(labels) if s not in found]
    if (
        len(negative) == 1
        and len(labels) > 2
        and re.fullmatch(r"-(1|9+)", code := labels[negative[0]])
    ):
        # -1, 0 and 1 are often real classes, but then no one of them is most of the table.
        is_sign = {*labels} == {"-1", "0", "1"} and 2 * counts[negative[0]] < counts.sum()
        found += [code] * (not is_sign)
    return found
