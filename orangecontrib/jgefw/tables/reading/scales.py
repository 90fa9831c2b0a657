"""The rule for scales whose wording we know. A scale is matched as a whole, in all its columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from ...progress import Reporter
from ..names import shortened
from ..notices import Notice, named, quoted
from ..recipe import ReadAs
from .answer_places import MAX_LEVELS, MAX_STRAYS, NUMBERS, RANGES, Placing, best_placing
from .findings import Finding, Findings, Offer, Scored
from .recoding import Recoding, canonical
from .summary import Labels, Summary, by_labels
from .wording import PATTERNS, is_off_scale, plain_words

MIN_COLUMNS_OF_OWN_SCALE = 3
MAX_LEVELS_SHOWN = 7
MAX_LABEL_SHOWN = 28
MAX_SLIP_ROWS, MAX_SLIP_SHARE = 2, 0.01


def known_scales(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """An answer that the words do not place is a gap if it is rare, and else the user's."""
    families, worded = defaultdict(list), []
    for labels, columns in by_labels(found.undecided(table.labels)).items():
        report.stop_if_asked()
        placing, strays = _placed(labels)
        n_levels = len(set(placing.places.values()))
        if len(strays) > MAX_STRAYS or n_levels < 2 + bool(strays):
            continue
        if strays and not (n_levels > 3 and all(are_slips(table, j, strays) for j in columns)):
            order = *sorted(placing.places, key=placing.places.__getitem__), *strays
            yield from (Offer(j, order) for j in columns if n_levels <= MAX_LEVELS)
        elif n_levels <= MAX_LEVELS or not (strays or "" in labels):
            families[placing.family].append((labels, columns, placing))
    for family, kin in families.items():
        spelling = {label: p for *_, placing in kin for label, p in placing.places.items()}
        n_columns = Counter(_levels(placing) for _, columns, placing in kin for _ in columns)
        for labels, columns, placing in kin:
            report.stop_if_asked()
            numbers, span = placing.places, None
            if family != NUMBERS:
                levels = sorted(_whole_scale(_levels(placing), n_columns))
                places = numbers if family == RANGES else spelling | numbers
                numbers = {s: levels.index(p) + 1.0 for s, p in places.items() if p in levels}
                span = None if family == RANGES else (1.0, float(len(levels)))
            else:
                worded += [
                    (columns[0], s, n) for s, n in numbers.items() if not re.search(r"\d", s)
                ]
            if len(set(numbers.values())) > 2:
                recoding = replace(as_scale(labels, numbers), span=span, numbered=family == NUMBERS)
                yield from (Scored(j, recoding) for j in columns)
    for j, label, number in worded[:1]:
        yield Notice(
            "information",
            "Words among numbers were placed by their meaning: in "
            f"{quoted(table.variables[j].name)}, {quoted(label)} counts as {number:g}.",
            "If the scale runs the other way, change how such a feature is read.",
            j,
        )


def steps_of(order: Sequence[str]) -> dict[str, float]:
    """From 1 up, unless these are words with numbers of their own that rise in this order."""
    own = best_placing(order) if re.search(r"[^\W\d]", "".join(order)) else Placing("", {})
    numbers = [own.places.get(label, np.nan) for label in order]
    rise = own.family == NUMBERS and np.isfinite(numbers).all() and (np.diff(numbers) > 0).all()
    return dict(zip(order, numbers if rise else map(float, count(1)), strict=False))


def with_gaps(labels: Labels, numbers: Mapping[str, float], kind: ReadAs, note: str) -> Recoding:
    """The labels that have no number are gaps, and the note says so."""
    known = {"", *map(canonical, numbers)}
    if gaps := [label for label in labels if canonical(label) not in known]:
        note += "; " * bool(note) + f"{named(gaps)} {'is a gap' if len(gaps) == 1 else 'are gaps'}"
    return Recoding(kind, tuple(sorted(numbers.items())), tuple(gaps), note=note)


def as_scale(labels: Labels, numbers: Mapping[str, float], how: str = "") -> Recoding:
    """`numbers` may cover more of the scale than the `labels` of this one column."""
    number_of = Recoding(ReadAs.ORDERED, tuple(numbers.items())).number
    steps = {number_of(label): label for label in labels if np.isfinite(number_of(label))}
    shown = [shortened(" ".join(steps[n].split()), MAX_LABEL_SHOWN) for n in sorted(steps)]
    if len(shown) > MAX_LEVELS_SHOWN:
        shown[2:-1] = ["..."]
    return with_gaps(labels, numbers, ReadAs.ORDERED, f"ordered{how}: {' < '.join(shown)}")


def _placed(labels: Labels) -> tuple[Placing, list[str]]:
    """What the words say, and the answers that they leave without a place."""
    answers = [label for label in labels if not is_off_scale(label)]
    placing = _with_steps_among_non_answers(best_placing(answers), labels)
    if placing.family != NUMBERS and len(set(placing.places.values())) > 2:
        answers = [s for s in answers if not re.fullmatch(r"-\d+|9+", s)]  # codes, such as -99
    return placing, [s for s in answers if s not in placing.places]


def are_slips(table: Summary, j: int, strays: list[str]) -> bool:
    codes, counts = table.tally(j)
    n_rows = counts[np.isin(codes, [*map(table.labels[j].index, strays)])].sum()
    return n_rows <= max(MAX_SLIP_ROWS, MAX_SLIP_SHARE * counts.sum())


def _with_steps_among_non_answers(placing: Placing, labels: Labels) -> Placing:
    """ "Not sure" is a step beside "Very sure", and the middle of a scale that has no other."""
    places = placing.places
    for label in (s for s in labels if PATTERNS["undecided"].fullmatch(plain_words(s))):
        if places and label in (wider := best_placing([*places, label])).places:
            return wider if len(wider.places) > len(places) else placing
        levels = set(places.values())
        if len(levels) > 2 and 0 not in levels and any(-level in levels for level in levels):
            return replace(placing, places=places | {label: 0})
    return placing


def _levels(placing: Placing) -> frozenset[float]:
    places = frozenset(placing.places.values())
    is_lopsided = sum(np.sign(place) for place in places) != 0
    return places | {-place for place in places} if placing.mirrored and is_lopsided else places


def _whole_scale(levels: frozenset[float], n_columns: Counter[frozenset[float]]) -> Iterable[float]:
    """An answer that nobody gave keeps its place, if other columns show that it was offered."""
    if n_columns[levels] >= MIN_COLUMNS_OF_OWN_SCALE and len(levels) > 3:
        return levels
    wider = [other for other in n_columns if other > levels]
    if not wider:
        return levels
    return _whole_scale(max(wider, key=lambda other: (n_columns[other], -len(other))), n_columns)
