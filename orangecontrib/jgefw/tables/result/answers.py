"""The answers in some features and how each is scored, for the user to see and to change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...linalg.arrays import dense, even_sample
from ..reading.cell_numbers import read_cell
from ..reading.columns import Columns
from ..reading.given import as_asked
from ..reading.recoding import canonical, count_cells
from ..reading.wording import is_off_scale, naturally_sorted
from ..recipe import ReadAs, Reading

MAX_ANSWERS = 100
# Limits of time.
_MAX_COMPARED, _ROWS_COMPARED = 2000, 1000


@dataclass(frozen=True)
class Answers:
    """`order` has all that are in `counts`. `numbers` has each as it is scored now.

    Those that are `missing` are so now, or are likely to be meant so.
    """

    kind: ReadAs
    order: list[str]
    counts: Counter[str]
    numbers: dict[str, float]
    missing: frozenset[str]
    n_blank: int

    @classmethod
    def of(cls, columns: Columns, features: Sequence[int]) -> "Answers":
        counts, numbers = Counter[str](), dict[str, float]()
        for column in columns.schema.part(features):
            cells = columns.source.get_column(column.variable)[columns.n_header_rows :]
            counts.update(own := count_cells(column.variable, cells))
            numbers |= {s: column.recoding.number(s) for s in own.keys() - {"", *numbers}}
        n_blank, kind = counts.pop("", 0), columns.schema[features[0]].recoding.kind
        offer, order = columns.offers.get(features[0]), naturally_sorted(counts)
        if offer and offer.order:
            order = [*offer.order, *(answer for answer in order if answer not in offer.order)]
        else:
            order.sort(
                key=lambda s: np.nan_to_num(
                    read_cell(s)[1] if kind == ReadAs.NUMBERS else numbers[s], nan=np.inf
                )
            )
        missing = {s for s, number in numbers.items() if np.isnan(number)}
        missing |= {
            s for s in order if offer and (s in offer.missing or offer.order and is_off_scale(s))
        }
        return cls(
            kind, [s for s in order if s in counts], counts, numbers, frozenset(missing), n_blank
        )

    def listed(self) -> list[str]:
        """Of very many: those at either end, the commonest, and the missing."""
        if len(self.order) <= MAX_ANSWERS:
            return self.order
        few = MAX_ANSWERS // 10
        common = (answer for answer, count in self.counts.most_common(few) if count > 1)
        shown = {
            *self.order[:few],
            *self.order[-few:],
            *common,
            *sorted(self.missing)[:MAX_ANSWERS],
        }
        return [answer for answer in self.order if answer in shown]

    def scored(self, kind: ReadAs, order: list[str], missing: frozenset[str]) -> "Answers":
        """As they would be after this change. If it is none, they are the same object."""
        steps = [answer for answer in order if answer not in missing]
        as_now = [answer for answer in self.listed() if np.isfinite(self.numbers[answer])]
        if kind == self.kind and steps == as_now and missing <= self.missing:
            return self
        number = as_asked(Reading(None, kind, (*steps,), (*missing,)), (*order,)).number
        numbers = {answer: number(answer) for answer in order}
        if kind == self.kind == ReadAs.NUMBERS:  # with what was worked out for "<LOD"
            numbers |= {s: self.numbers[s] for s in steps if np.isfinite(self.numbers[s])}
        return replace(self, kind=kind, order=order, numbers=numbers, missing=missing)

    def reading(self, name: str, readings: Sequence[Reading]) -> Reading:
        """For this feature. What was called missing before and is not in this table stays so."""
        seen = {*map(canonical, self.counts)}
        before = (answer for own in readings if own.column == name for answer in own.missing)
        missing = sorted({*self.missing, *(s for s in before if canonical(s) not in seen)})
        steps = [s for s in self.order if s not in self.missing and self.kind == ReadAs.ORDERED]
        return Reading(name, self.kind, tuple(steps), tuple(missing))


def sharing_answers(columns: Columns, j: int) -> tuple[list[int], bool]:
    """This feature, then those that are read alike, or else have no answer that it lacks.

    The second value says which of the two they are.
    """
    alike = next((own for own in columns.read_alike if j in own), [])
    if len(alike) > 1 and (columns.schema[j].recoding.note or j in columns.offers):
        return [j, *(k for k in alike if k != j)], True
    variables, X = columns.data.domain.attributes, columns.data.X
    others = [j, *(k for k in columns.used[:_MAX_COMPARED].tolist() if k != j)]
    cells = dense(X[even_sample(X.shape[0], _ROWS_COMPARED)][:, others])
    sets = [
        {*getattr(variables[k], "values", np.unique(column[~np.isnan(column)]))}
        for k, column in zip(others, cells.T, strict=True)
    ]
    is_few = len(sets[0]) <= MAX_ANSWERS
    return [
        k for k, own in zip(others, sets, strict=True) if k == j or (is_few and own <= sets[0])
    ], False
