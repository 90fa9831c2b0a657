"""Rows by the names that the table itself gives them, and amounts in their own units."""

import numpy as np

from ..notices import figure, listed, quoted
from ..reading.findings import CHECK_NEXT
from ..reading.schema import Column
from ..result.analysis import Analysis

N_NAMED = 5
_DAY = 24 * 60 * 60


def rows_to_check(analysis: Analysis) -> str:
    focus = analysis.choice.focus if analysis.choice else None
    if not (focus and len(rows := focus.to_check[:N_NAMED])):
        return ""
    return f"{CHECK_NEXT}: {rows_named(analysis, rows)}."


def rows_named(analysis: Analysis, rows: np.ndarray) -> str:
    keys = analysis.columns.row_keys
    if keys.naming is None or not all(names := keys.names(rows)):
        return f"row{'s' * (len(rows) > 1)} {listed([str(row + 1) for row in rows], N_NAMED)}"
    column = analysis.columns.names.short(keys.naming.name)
    return f"{column} {listed([*map(quoted, names)], N_NAMED)}"


def value_text(column: Column, value: float) -> str:
    if np.isnan(value):
        return ""
    if column.variable.is_time and not column.classes:
        return column.variable.str_val(value)
    return column.classes.get(value) or figure(value)


def amount(column: Column, difference: float) -> str:
    return f"{figure(difference / _DAY)} days" if column.variable.is_time else figure(difference)
