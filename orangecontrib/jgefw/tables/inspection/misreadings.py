"""Signs that a file was not read as its author meant. Nothing here changes a value."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

from ...progress import Reporter
from ..notices import MAX_NAMED, Notice, counted, named, quoted
from .blocks import Extents, column_blocks
from .identifiers import is_named_like_id

TITLE = "Delete the lines above the column names, or skip them in CSV File Import."
SEPARATOR = "Open the file with CSV File Import and choose the cell delimiter there."
STRAY_TEXT = "Empty or correct such cells in the file, and reload it."
NUMBER_FORMAT = (
    "Set the decimal and grouping separators in CSV File Import, "
    "or save plain numbers without units."
)
TOTALS = "Delete the row in the file, or drop it with Select Rows."
MISSING_CODE = "If it does, empty those cells in the file."
SPELLING = "If they mean the same, merge them in Edit Domain."

MISSING_NUMBERS = [99, 999, 9999, 99999, 999999, -9, -99, -999, -9999, -99999]
MISSING_WORDS = {"n/a", "#n/a", "n.a.", "null", "nan"}
MAX_NUMERIC_CATEGORIES = 10
MAX_CELLS_READ = 2000

_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.I)
_FORMATTED = re.compile(
    r"[-+\u2212(]?[$€£¥]?\s?[-\u2212]?\d+([\s,.'\u2019]\d{3})*([.,]\d+)?(e[-+]?\d+)?\s?[%$€£¥]?\)?",
    re.I,
)


@dataclass(frozen=True)
class Misreading:
    """`feature` is the index of the feature concerned, if any, and `note` is shown beside it."""

    finding: str
    cure: str
    feature: int | None = None
    note: str = ""
    leave_out: bool = False


def find_misreadings(data: Table, extent: Extents, report: Reporter) -> list[Misreading]:
    texts = list(_text_columns(data, report.part(0, 0.5)))
    codes = _missing_codes(data, extent, report.part(0.5, 1))
    return [*_header(data, texts), *texts, *_totals_row(data), *codes]


def as_notices(misreadings: list[Misreading]) -> Iterator[Notice]:
    """One warning for each cure, naming a few columns and counting the rest."""
    findings = defaultdict(list)
    for found in misreadings:
        findings[found.cure].append(found.finding)
    if TITLE in findings:
        findings.pop(STRAY_TEXT, None)  # the stray text is the column names
    for cure, lines in findings.items():
        if len(lines) > MAX_NAMED:
            lines[MAX_NAMED:] = [f"Likewise {counted(len(lines) - MAX_NAMED, 'more column')}."]
        yield Notice("warning", "\n".join([*lines, cure]))


def _header(data: Table, texts: list[Misreading]) -> Iterator[Misreading]:
    names = [variable.name for variable in data.domain.variables + data.domain.metas]
    n_unnamed = sum(bool(re.fullmatch(r"Feature \d+", name)) for name in names)
    n_numeric = sum(variable.is_continuous for variable in data.domain.attributes)
    numbers_became_text = len(texts) > n_numeric and n_unnamed >= len(names) / 2
    if len(names) == 1 and len(re.findall(r"[,;|\t]", names[0])) > 1:
        yield Misreading(f"The whole file was read as one column, {quoted(names[0])}.", SEPARATOR)
    elif (len(names) == 1 and not n_numeric) or numbers_became_text:
        yield Misreading("The column names may be in a data row, below a title.", TITLE)


def _text_columns(data: Table, report: Reporter) -> Iterator[Misreading]:
    for variable in data.domain.metas:
        report.stop_if_asked()
        if variable.is_string and not is_named_like_id(variable.name):
            cells = [str(cell) for cell in data.get_column(variable)[:MAX_CELLS_READ]]
            if _mostly_numbers([cell for cell in cells if cell.strip()]):
                yield from _numbers_as_text(data, variable, None, report)
    for j, variable in enumerate(data.domain.attributes):
        if not variable.is_discrete:
            continue
        report(j / len(data.domain.attributes))
        values = variable.values
        many = len(values) > MAX_NUMERIC_CATEGORIES
        formatted = len(values) > 2 and sum(_is_formatted(value) for value in values) > 1
        if (many or formatted) and _mostly_numbers(values) and not _all_plain(values):
            yield from _numbers_as_text(data, variable, j, report)
        else:
            yield from _odd_categories(variable, j)


def _all_plain(cells: list[str]) -> bool:
    return all(_PLAIN.fullmatch(cell.strip()) for cell in cells)


def _is_formatted(cell: str) -> bool:
    return bool(_FORMATTED.fullmatch(cell.strip())) and not _all_plain([cell])


def _mostly_numbers(cells: list[str]) -> bool:
    n_numbers = sum(_all_plain([cell]) or _is_formatted(cell) for cell in cells)
    return n_numbers > 0.6 * len(cells)


def _numbers_as_text(
    data: Table, variable: Variable, j: int | None, report: Reporter
) -> Iterator[Misreading]:
    cells = (variable.str_val(value) for value in data.get_column(variable))
    for row, cell in enumerate(cells, start=1):
        if row % MAX_CELLS_READ == 0:
            report.stop_if_asked()
        if cell.strip() in ("", "?") or _all_plain([cell]):
            continue
        where = f"{quoted(cell)} in row {row}"
        if _is_formatted(cell):
            finding, cure = f"holds numbers written like {where}", NUMBER_FORMAT
        else:
            finding, cure = f"holds numbers but also {where}", STRAY_TEXT
        sentence = f"{quoted(variable.name)} {finding}, and was not scored."
        yield Misreading(sentence, cure, j, finding, leave_out=True)
        return


def _odd_categories(variable: Variable, j: int) -> Iterator[Misreading]:
    seen: dict[str, str] = {}
    for value in variable.values:
        word = value.strip().casefold()
        if word in MISSING_WORDS:
            note = f"has the value {quoted(value)}, which may mean missing"
            yield Misreading(f"{quoted(variable.name)} {note}.", MISSING_CODE, j, note)
            return
        # Case does tell short codes apart, such as the genotypes AA, Aa and aa.
        if word in seen and (len(word) > 2 or value.strip() == seen[word].strip()):
            note = f"has both {named([seen[word], value])}"
            yield Misreading(f"{quoted(variable.name)} {note}.", SPELLING, j, note)
            return
        seen[word] = value


def _totals_row(data: Table) -> Iterator[Misreading]:
    numeric = np.array([v.is_continuous and not v.is_time for v in data.domain.attributes], bool)
    if len(data) < 5 or sp.issparse(data.X):
        return
    # A spreadsheet may have empty rows or a footnote below its totals.
    filled = np.flatnonzero(np.isfinite(data.X[-5:, numeric]).any(axis=1))
    if not len(filled):
        return
    row = len(data) - 5 + filled[-1]
    last, above = data.X[row], data.X[:row]
    sums = np.sum(above, axis=0, where=np.isfinite(above))
    telling = numeric & np.isfinite(last) & (sums != 0)
    adds_up = telling & np.isclose(last, sums, rtol=1e-3, atol=0)
    if 2 * adds_up.sum() < max(1, telling.sum()):
        return
    adds_up &= (above != 0).sum(axis=0) > 2
    if adds_up.any():
        names = named([data.domain.attributes[j].name for j in np.flatnonzero(adds_up)])
        yield Misreading(f"The last row ({row + 1}) looks like a total of {names}.", TOTALS)


def _missing_codes(data: Table, extent: Extents, report: Reporter) -> Iterator[Misreading]:
    variables = data.domain.attributes
    codes = np.where(
        np.isin(extent.low, MISSING_NUMBERS) & (extent.low < 0), extent.low, extent.high
    )
    suspects = np.flatnonzero(np.isin(codes, MISSING_NUMBERS))
    # Among thousands of columns, some peak at 99 by chance.
    min_cells = 1 if len(variables) <= 100 else 3
    for columns, block in column_blocks(data.X, suspects, report):
        for j, values in zip(columns.tolist(), block, strict=True):
            rows = np.flatnonzero(values == codes[j])
            # Surveys put "refused" and "don't know" just below 99 or 999.
            is_code = np.isin(values, codes[j] - np.arange(3 if codes[j] > 0 else 1))
            rest = values[np.isfinite(values) & ~is_code]
            if not variables[j].is_continuous or len(rows) < min_cells or len(rest) < 5:
                continue
            low, high = rest.min(), rest.max()
            distance = max(codes[j] - high, low - codes[j])
            if low < high and (distance > high - low or codes[j] < 0 <= low):
                note = f"is {low:g} to {high:g} except for {codes[j]:g}"
                where = f"row {rows[0] + 1}" + (
                    f" and {len(rows) - 1:,} more" if rows[1:].size else ""
                )
                sentence = f"{quoted(variables[j].name)} {note} ({where}), which may mean missing."
                yield Misreading(sentence, MISSING_CODE, j, f"{codes[j]:g} may mean missing")
