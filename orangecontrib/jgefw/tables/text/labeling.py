"""The rows to label, the known rows that are told worst, and how the figure has moved."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Orange.data import Table, Variable

from ..notices import counted
from ..reading.findings import CONFIDENCE, PROBABLE
from ..reading.own_columns import is_own_name
from ..reading.typed_values import Fate
from ..recipe import RowKey, Typed
from ..result.analysis import Analysis
from ..result.focus import Focused
from .asking import value_text

PASSED_OVER = "(passed over)"
STOPPING = "Stop when the range is narrow enough for you, and the figure no longer rises."
_MAX_SHOWN, _N_WORST, _LOOKING_BACK = 8, 3, 5
_FATES = {
    Fate.GONE: "not in this table",
    Fate.CONTRADICTED: "the file has {}",
    Fate.NO_NUMBER: "not a number",
}


class Line(NamedTuple):
    """A row of the table, or what was typed for one that it no longer has."""

    row: int | None
    typed: Typed | None = None


class Step(NamedTuple):
    """The figure and its range, when so many rows were known."""

    n_known: int
    value: float
    low: float
    high: float


def line_cells(analysis: Analysis, lines: Sequence[Line]) -> tuple[list[str], list[list[str]]]:
    """The headers, and for each line: its name, its value, the guess, and some of its cells."""
    focus, keys, source = analysis.choice.focus, analysis.columns.row_keys, analysis.columns.source
    assert focus
    rows = np.array([line.row or 0 for line in lines], dtype=int)
    shown, some = _shown(analysis, focus), source[rows]
    others = [[_text(own, cell) for cell in some.get_column(own)] for own in shown]
    fates = {entry.typed: entry.fate for entry in focus.filled.entries}
    taken = {*focus.filled.rows(Fate.USED)}
    names, guesses, cells = keys.names(rows), _guesses(analysis, focus, some), []
    for i, (row, typed) in enumerate(lines):
        known = (
            ""
            if row is None or row in taken
            else value_text(focus.column, focus.filled.values[row])
        )
        value = typed.value if typed else known
        if typed and (not value or fates.get(typed) is Fate.PASSED_OVER):
            value = PASSED_OVER
        remark = _FATES.get(fates.get(typed, Fate.USED), "").format(known) if typed else ""
        if row is None and typed:
            cells.append([described(typed.row), value, remark, *[""] * len(shown)])
        else:
            guess = remark or guesses[i] * (value in ("", PASSED_OVER))
            cells.append([names[i] or str(rows[i] + 1), value, guess, *(own[i] for own in others)])
    first = keys.naming.name if keys.naming else "Row"
    return [first, focus.column.name, "Probable", *(own.name for own in shown)], cells


def described(key: RowKey) -> str:
    return key.name[1] if key.name else ", ".join(map(" ".join, key.cells[:2]))


def worst_rows(analysis: Analysis) -> str:
    if not (analysis.focused and analysis.figure and analysis.figure.told):
        return ""
    told, column, items = analysis.figure.told.once, analysis.focused.column, []
    if not len(worst := told.worst[:_N_WORST]):
        return "Every known row is told right."
    rows = analysis.matrix.rows[worst]
    for row, name, place in zip(
        rows, analysis.columns.row_keys.names(rows), told.rows.searchsorted(worst), strict=True
    ):
        truth, guess = (value_text(column, own[place]) for own in (told.truth, told.guess))
        items.append(f"{name or f'row {row + 1}'} is {truth}, predicted as {guess}")
    if len(told.classes) and len(told.worst) > len(items):
        items.append(f"and {len(told.worst) - len(items):,} more")
    return f"{'Told wrong at least once' if len(told.classes) else 'Worst'}: {'; '.join(items)}."


def with_step(steps: Sequence[Step], analysis: Analysis) -> list[Step]:
    """The present figure takes the place of any from as many known rows, or more."""
    if not (analysis.focused and analysis.figure and analysis.figure.likely):
        return [*steps]
    n_known, shares = (
        len(analysis.focused.known.rows),
        (analysis.figure.value, *analysis.figure.likely),
    )
    return [
        *(own for own in steps if own.n_known < n_known),
        Step(n_known, *(round(float(s), 3) for s in shares)),
    ]


def movement(steps: Sequence[Step]) -> str:
    """Since at least a few rows ago, or a fifth of them."""
    if len(steps) < 2:
        return STOPPING if steps else ""
    now = steps[-1]
    limit = now.n_known - max(_LOOKING_BACK, now.n_known // 5)
    then = next((own for own in steps[::-1] if own.n_known <= limit), steps[0])
    values, moved = counted(now.n_known - then.n_known, "value"), _moved(then.value, now.value)
    return f"With the last {values}, the figure {moved}. Its lower end {_moved(then.low, now.low)}."


def _moved(then: float, now: float) -> str:
    texts = f"{then:.0%}", f"{now:.0%}"
    return f"stayed at {texts[0]}" if texts[0] == texts[1] else "went from {} to {}".format(*texts)


def _shown(analysis: Analysis, focus: Focused) -> list[Variable]:
    """What a person would know a row by. They do not change as the panel does."""
    domain, naming = analysis.columns.source.domain, analysis.columns.row_keys.naming
    ids = analysis.columns.schema.part(analysis.columns.identifiers[:_MAX_SHOWN])
    names = dict.fromkeys(
        own.name for own in (*domain.metas, *ids, *domain.attributes[: _MAX_SHOWN + 2])
    )
    skipped = *focus.schema.places, naming and naming.name
    return [domain[n] for n in names if n in domain and n not in skipped and not is_own_name(n)][
        :_MAX_SHOWN
    ]


def _guesses(analysis: Analysis, focus: Focused, rows: Table) -> list[str]:
    model = analysis.choice.model
    if not (model and len(rows)):
        return [""] * len(rows)
    answers = model.result.apply(rows)
    values = answers[PROBABLE.format(focus.column.name)]
    sure = answers.get(CONFIDENCE, np.full(len(rows), np.nan))
    pairs = zip(values, sure, strict=True)
    return [value_text(focus.column, v) + (f" ({own:.2f})" if own >= 0 else "") for v, own in pairs]


def _text(variable: Variable, cell: object) -> str:
    return text if (text := variable.str_val(cell)) != "?" else ""
