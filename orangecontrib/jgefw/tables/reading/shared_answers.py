"""The rule for answers in words that we do not know, where many columns share them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ...progress import Reporter
from .answer_places import MAX_LEVELS
from .findings import Finding, Findings, Offer, Scored
from .scales import as_scale, steps_of
from .summary import Labels, Summary, by_labels
from .wording import is_off_scale, naturally_sorted

MIN_COLUMNS = 3
MAX_SETS_TRIED = 50


def shared_scales(table: Summary, found: Findings, report: Reporter) -> Iterator[Finding]:
    """Orange lists a file's values alphabetically, so any other order is somebody's choice."""
    for answers, columns in _shared_sets(found.undecided(table.labels)):
        report.stop_if_asked()
        listings = {j: [s for s in table.labels[j] if s in answers] for j in columns}
        orders = sorted(answers), naturally_sorted(answers)
        arranged = [
            j for j, own in listings.items() if len(own) == len(answers) and own not in orders
        ]
        edited = [
            j for j in arranged if table.variables[j].compute_value and j not in found.retypings
        ]
        if edited or (arranged and _are_words(answers)):
            steps = steps_of(listings[(edited or arranged)[0]])
            yield from (Scored(j, as_scale(table.labels[j], steps, " as listed")) for j in columns)
        elif _are_words(answers):
            yield from (Offer(j, order=tuple(orders[1])) for j in columns)


def _are_words(answers: Iterable[str]) -> bool:
    """Letters, and codes such as "A1" or "CT", are as often names as steps."""
    return not all(re.fullmatch(r"[ -~]{1,2}|[ACGT/|]+|\D*\d+", label) for label in answers)


def _shared_sets(labels: Mapping[int, Labels]) -> Iterator[tuple[frozenset[str], list[int]]]:
    """Each set of answers, with the columns that have it or a part of it."""
    columns: dict[frozenset[str], list[int]] = defaultdict(list)
    for key, members in by_labels(labels).items():
        columns[frozenset(s for s in key if not is_off_scale(s))] += members
    sets = [answers for answers in columns if 2 < len(answers) <= MAX_LEVELS]
    sets = sorted(sets, key=lambda answers: -len(columns[answers]))[:MAX_SETS_TRIED]
    # The fullest set comes first, unless it is only a usual set with one column's stray label.
    sets.sort(key=lambda answers: (len(columns[answers]) == 1, -len(answers)))
    for answers in sets:
        fewest = 2 if _are_words(answers) else len(answers)
        parts = [part for part in columns if len(part) >= fewest and part <= answers]
        members = sorted(j for part in parts for j in columns[part])
        if answers in parts and len(members) >= MIN_COLUMNS:
            yield answers, members
            for part in parts:
                del columns[part]
