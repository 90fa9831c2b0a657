"""The rule for numbers and answers that Orange read as text, or numbers that it read as labels.

Such a column is replaced by a derived feature, which the later rules see as any other.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable

from ...progress import Reporter
from ..notices import Notice, Topic, listed, named, quoted
from ..recipe import ReadAs
from .answer_places import MAX_LEVELS, MAX_STRAYS
from .cell_numbers import CELLS_GLANCED_AT, Kind, are_codes, read_cell
from .findings import Finding, Findings, Retyping
from .non_measurements import is_named
from .recoding import Recoding, categories, count_cells
from .schema import Column, original
from .summary import Labels, Summary
from .wording import is_off_scale, naturally_sorted

MAX_WORD_SHARE = 0.1
MIN_BARE_SHARE = 0.1
CROWDS_ZERO = 0.5  # the lowest value, as a share of the median
CELLS_THAT_ORANGE_READS = 3
MAX_ANSWERS = 100  # the most that Orange makes categories of
MIN_CELLS_PER_ANSWER = 3
MAX_SINGLE_SHARE = 0.15

_TREATMENTS = {
    Kind.GAP: "{} as a gap",
    Kind.BELOW: "{} as a low value",
    Kind.ABOVE: "{} as its limit",
    Kind.FLAGGED: "{} without its flag",
    Kind.WORD: "{} as a gap",
}


def misread_types(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    if found.readings:
        yield from _as_asked(table, found)
    if sp.issparse(table.X) or found.has(Topic.GARBLED):
        return
    done = {v.name for v in map(original, table.data.domain.attributes) if v is not None}
    seen, grouping = set(), []
    for j, cells in (table.labels | table.texts).items():
        variable, is_text = table.variables[j], j in table.texts
        is_id = is_text and is_named(variable, "id_name") and not _recur(Counter(cells))
        if is_id or cells in seen or variable.name in done or variable.name in found.readings:
            continue
        report.stop_if_asked()
        if _is_any(cells, Kind.NUMBER, Kind.FLAGGED) and _are_numbers(table, j):
            yield _as_numbers(table, j)
        elif is_text and len(set(cells)) <= MAX_ANSWERS and _are_answers(table, j):
            yield _as_answers(table, j)
        elif not is_text:
            seen.add(cells)
        elif _recur(Counter(cells)) and not _is_any(cells, Kind.NUMBER, Kind.FORMATTED):
            grouping.append(variable.name)
    if grouping and not found.misreadings:
        yield Notice(
            "information",
            f"Text is not scored: {named(grouping)}.",
            "If such a column holds answers, make it a categorical feature in File.",
        )


def on_retypings(retypings: Iterable[Retyping]) -> Iterator[Notice]:
    """What was done to these features."""
    numbers = [r for r in retypings if r.variable.is_continuous]
    if numbers:
        examples = {kind: cell for r in reversed(numbers) for kind, cell in r.examples.items()}
        text = f"Read as numbers: {named([r.variable.name for r in numbers])}"
        if Kind.WORD in examples:
            cure = "If a word stands for a number, correct it in the file."
            yield Notice("warning", f"{text}{_treated(examples)}.", f"{cure}")
        else:
            yield Notice("information", f"{text}{_treated(examples)}.")


def _treated(examples: Mapping[Kind, str]) -> str:
    parts = [how.format(quoted(examples[k])) for k, how in _TREATMENTS.items() if k in examples]
    return f", with {listed(parts, len(parts))}" if parts else ""


def _is_any(cells: Labels, *kinds: Kind) -> bool:
    glanced_at = islice(dict.fromkeys(cells), CELLS_GLANCED_AT)
    return any(read_cell(cell)[0] in kinds for cell in glanced_at)


def _as_asked(table: Summary, found: Findings) -> Iterator[Retyping]:
    for j in [*range(table.X.shape[1]), *table.texts]:
        if (own := found.readings.get(table.variables[j].name)) is None:
            continue
        if own.kind == ReadAs.NUMBERS and (own.missing or not table.variables[j].is_continuous):
            yield _as_numbers(table, j, own.missing)
        elif j in table.texts:
            yield _as_answers(table, j)


def _by_kind(cells: Iterable[str]) -> tuple[dict[Kind, dict[str, float]], np.ndarray]:
    """The number for each cell, and all those that are given in full."""
    of_kind: dict[Kind, dict[str, float]] = defaultdict(dict)
    for cell in cells:
        kind, of_kind[kind][cell] = read_cell(cell)
    return of_kind, np.array([*of_kind[Kind.NUMBER].values(), *of_kind[Kind.FLAGGED].values()])


def _are_numbers(table: Summary, j: int) -> bool:
    of_kind, numbers = _by_kind(counts := _counts(table, j))
    share = {kind: sum(counts[c] for c in of_kind[kind]) / counts.total() for kind in Kind}
    is_whole = bool((numbers == numbers.round()).all())
    odd = [cell for cell in counts if cell not in of_kind[Kind.NUMBER]]
    if len(set(numbers)) < 2 or share[Kind.FORMATTED] or not (odd or table.n_header_rows):
        return False
    if share[Kind.WORD] > MAX_WORD_SHARE or not is_whole:
        return share[Kind.WORD] <= MAX_WORD_SHARE
    if are_codes(of_kind[Kind.WORD]) or share[Kind.NUMBER] < MIN_BARE_SHARE * share[Kind.FLAGGED]:
        return False
    if j in table.labels and len(set(numbers)) <= MAX_LEVELS:
        # The rule for scales can do without a new feature.
        is_worded = all(is_off_scale(cell) and cell[0] != "." for cell in odd)
        return not (is_worded or share[Kind.ABOVE] or share[Kind.WORD])
    return not (np.ptp(numbers) < MAX_LEVELS and share[Kind.WORD])  # words may be steps of a rating


def _as_numbers(table: Summary, j: int, missing: Labels = ()) -> Retyping:
    variable = table.variables[j]
    cells = missing if variable.is_continuous else _counts(table, j)
    of_kind, numbers = _by_kind(cell for cell in cells if cell not in missing)
    lowest = numbers.min(initial=np.inf)
    has_floor = of_kind[Kind.BELOW] or (
        len(numbers) and 0 <= lowest < CROWDS_ZERO * np.median(numbers)
    )
    undetected = min([lowest / 2, *of_kind[Kind.BELOW].values()]) if has_floor else None
    how = Recoding(ReadAs.NUMBERS, missing=missing, undetected=undetected)
    examples = {
        how.read(cell)[0]: cell for cell in reversed(cells) if cell not in of_kind[Kind.NUMBER]
    }
    if table.n_header_rows and (heading := next(table.cells(j, 1))):
        examples.setdefault(Kind.GAP, heading)
    feature = ContinuousVariable(variable.name, compute_value=Column(variable, how))
    note = (
        f"{listed(missing)} missing, as you asked"
        if missing
        else f"read as numbers{_treated(examples)}"
    )
    return Retyping(j, feature, note, examples)


def _are_answers(table: Summary, j: int) -> bool:
    """Orange makes text of a column that starts with three numbers or blanks and then has words."""
    counts = _counts(table, j)
    kinds = {read_cell(cell)[0] for cell in counts}
    if len(counts) > MAX_ANSWERS or kinds <= {Kind.NUMBER} or Kind.FORMATTED in kinds:
        return False
    first = table.cells(j, CELLS_THAT_ORANGE_READS)
    was_misled = all(read_cell(cell)[0] in (Kind.NUMBER, Kind.GAP) for cell in first)
    is_rating = Kind.NUMBER in kinds and len(counts) <= MAX_LEVELS + MAX_STRAYS
    # Words from the first row on would have been categories, unless the user chose otherwise.
    return was_misled and (is_rating or _recur(counts))


def _as_answers(table: Summary, j: int) -> Retyping:
    variable, labels = table.variables[j], tuple(naturally_sorted(_counts(table, j)))
    feature = DiscreteVariable(variable.name, labels, Column(variable, categories(labels)))
    return Retyping(j, feature, "read as answers", {})


def _counts(table: Summary, j: int) -> Counter[str]:
    variable = table.variables[j]
    counts = count_cells(variable, table.data.get_column(variable)[table.n_header_rows :])
    del counts[""]
    return counts


def _recur(counts: Counter[str]) -> bool:
    n_single = sum(count == 1 for count in counts.values())
    few = 1 < len(counts) <= min(MAX_ANSWERS, counts.total() / MIN_CELLS_PER_ANSWER)
    return few and n_single <= MAX_SINGLE_SHARE * counts.total()
