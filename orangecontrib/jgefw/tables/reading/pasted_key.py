"""A questionnaire's key as a spreadsheet copies it: item, scale, and reversed or not."""

import csv
import re
from collections import defaultdict
from collections.abc import Sequence
from io import StringIO
from itertools import accumulate, dropwhile, zip_longest

from ..names import Names
from ..notices import Unusable, named, quoted
from ..recipe import OwnTheme
from .wording import PATTERNS, is_no, is_yes


def read_key(text: str, names: Sequence[str]) -> list[OwnTheme]:
    """An item that is none of the `names` stays as it was written. One with no scale is in none."""
    part = Names(names).part
    known = {_folded(own): name for name in names for own in (part(name), name)}
    known |= {name: name for name in names}
    columns = _columns(text)
    if len(columns) < 2:
        raise _refusal("the copied text has no two columns")
    items = max(columns, key=lambda cells: sum(_folded(cell) in known for cell in cells))
    scales, *marks = (cells for cells in columns if cells is not items)
    has_header = _folded(items[0]) not in known and scales[0] not in scales[1:]
    named_scales = [*filter(None, scales[has_header:])]
    if len({*named_scales}) == len(named_scales):  # merged cells name each scale once
        scales = tuple(accumulate(scales, lambda above, own: own or above))
    rows = [row for row in range(has_header, len(items)) if items[row] and scales[row]]
    if not any(_folded(items[row]) in known for row in rows):
        raise _refusal("it gives a scale to no feature of this table")
    signs = _signs([marks[0][row] for row in rows]) if marks else [0] * len(rows)

    titles: dict[str, str] = {}
    members: dict[str, dict[str, int]] = defaultdict(dict)
    entries: dict[str, tuple[str, int]] = {}
    for row, sign in zip(rows, signs, strict=True):
        item = known.get(items[row]) or known.get(_folded(items[row]), items[row])
        title = titles.setdefault(_folded(scales[row]), " ".join(scales[row].split()))
        if entries.setdefault(item, (title, sign)) != (title, sign):
            raise _refusal(f"it gives {quoted(item)} two scales or two directions")
        members[title][item] = sign
    return [
        OwnTheme(title, moved=tuple(own), fixed=tuple(own.items()) if marks else (), is_pasted=True)
        for title, own in members.items()
    ]


def _columns(text: str) -> list[tuple[str, ...]]:
    """Without empty rows, and without the columns that are empty at the left."""
    delimiter = next((mark for mark in "\t;" if mark in text), ",")
    try:
        rows = list(csv.reader(StringIO(text, newline=None), delimiter=delimiter))
    except csv.Error:
        return []
    stripped = ([cell.strip() for cell in row] for row in rows)
    columns = zip_longest(*filter(any, stripped), fillvalue="")
    return list(dropwhile(lambda cells: not any(cells), columns))


def _signs(marks: Sequence[str]) -> list[int]:
    """A dash marks the reversed items only where no word does, and a 1 only where neither does."""
    marks = [re.sub("[\u2013\u2014\u2212]", "-", _folded(mark)).strip("()") for mark in marks]
    given = set(marks)
    worded = {mark for mark in given if is_yes(mark) or PATTERNS["reversed"].fullmatch(mark)}
    rest = given - worded - {"", "-", "1"}
    if odd := [mark for mark in rest if not (is_no(mark) or PATTERNS["forward"].fullmatch(mark))]:
        raise _refusal(f"its third column has {named(sorted(odd))}, which is no direction")
    is_reversed = worded or (given & {"-"} or given & {"1"} if len(given) > 1 else set())
    return [-1 if mark in is_reversed else 1 for mark in marks]


def _refusal(cause: str) -> Unusable:
    cure = "Copy a row for each item: its column's name, its scale, and R if it is reversed."
    return Unusable(f"The key was not pasted: {cause}.", cure)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
