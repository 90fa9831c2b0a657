"""Rows by the names that the table itself gives them, and amounts in their own units."""

import numpy as np
from Orange.data import Variable

from ...linalg.arrays import even_sample
from ..names import LONG
from ..notices import figure, listed, quoted
from ..reading.findings import CHECK_NEXT
from ..reading.non_measurements import MOSTLY_DISTINCT
from ..reading.schema import Column, Role
from ..result.analysis import Analysis

N_NAMED = 5
_MAX_TRIED, _ROWS_TRIED = 20, 200
_DAY = 24 * 60 * 60


def rows_to_check(analysis: Analysis) -> str:
    focus = analysis.choice.focus if analysis.choice else None
    if not (focus and len(rows := focus.to_check[:N_NAMED])):
        return ""
    more = " Annotated Data has the whole list." * (len(focus.to_check) > N_NAMED)
    return f"{CHECK_NEXT}: {rows_named(analysis, rows)}.{more}"


def rows_named(analysis: Analysis, rows: np.ndarray) -> str:
    data, variable = analysis.columns.source, _naming_column(analysis, rows)
    if variable is None:
        return f"row{'s' * (len(rows) > 1)} {listed([str(row + 1) for row in rows], N_NAMED)}"
    cells = [quoted(_text(variable, cell)) for cell in data[rows].get_column(variable)]
    return f"{analysis.columns.names.short(variable.name)} {listed(cells, N_NAMED)}"


def amount(column: Column, difference: float) -> str:
    return f"{figure(difference / _DAY)} days" if column.variable.is_time else figure(difference)


def _naming_column(analysis: Analysis, named: np.ndarray) -> Variable | None:
    """An ID, or a meta of short texts or whole numbers, that tells the rows apart."""
    data = analysis.columns.source
    ids = [c.variable for c in analysis.columns.schema if c.role in (Role.ID, Role.LEFT_OUT)]
    rows = analysis.matrix.rows[even_sample(len(analysis.matrix.rows), _ROWS_TRIED)]
    rows = np.r_[named, np.setdiff1d(rows, named)]
    for variable in [*ids, *sorted(data.domain.metas, key=lambda v: not v.is_string)][:_MAX_TRIED]:
        texts = [_text(variable, cell) for cell in data.get_column(variable)[rows]]
        is_distinct = len(set(texts)) >= MOSTLY_DISTINCT * len(texts)
        if is_distinct and all(0 < len(text) <= LONG for text in texts[: len(named)]):
            return variable
    return None


def _text(variable: Variable, cell: object) -> str:
    """Empty for a cell that names nothing, such as a measurement."""
    if variable.is_string:
        return str(cell)
    number = float(cell)  # type: ignore[arg-type]
    if not number.is_integer():
        return ""
    return variable.str_val(number) if variable.is_discrete or variable.is_time else f"{number:.0f}"
