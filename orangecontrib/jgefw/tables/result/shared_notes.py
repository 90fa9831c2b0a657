"""What the reading found of many features alike, to be said once and not in every row."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from ..reading.columns import Columns
from ..recipe import ReadAs

MANY = 4
MAX_SHARED = 3


@dataclass(frozen=True)
class SharedNote:
    features: list[int]
    text: str


def read_alike(columns: Columns) -> list[list[int]]:
    """The used features that are not read plainly, in groups with one recoding and one offer."""
    alike = defaultdict(list)
    for j in sorted(columns.how):
        recoding, offer = columns.schema[j].recoding, columns.offers.get(j)
        steps = () if recoding.kind == ReadAs.TICKS else recoding.numbers
        alike[(steps, offer) if recoding.note or offer else columns.how[j]].append(j)
    return sorted(alike.values(), key=len, reverse=True)


def find_shared_notes(columns: Columns) -> list[SharedNote]:
    """Each is the note of a feature with all the answers, and of those the commonest."""
    variables, shared = columns.data.domain.attributes, []
    for features in read_alike(columns)[:MAX_SHARED]:
        counts = Counter(
            (len(getattr(variables[j], "values", ())), columns.how[j]) for j in features
        )
        if len(features) >= MANY and (
            text := max(counts, key=lambda own: (own[0], counts[own]))[1]
        ):
            shared.append(SharedNote(features, text))
    return shared
