"""The themes as scales: the evidence on each, whole and shortened, and its score."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ...explanation.reliability import MAX_ITEMS, Items, Scale, held_out_figures
from ...linalg.arrays import dense
from ...methods.fitting import Fit, SteeredFit
from ...ranking.steering import Mark
from ...tuning import WIDE_FROM
from ..reading.findings import SCORE
from ..reading.recoding import Recoding
from ..reading.schema import Column, Schema
from ..recipe import ReadAs
from .key import Key, higher_answer
from .predictors import Score, having_seen

# A rating has at most so many values, and a questionnaire so many of them.
_MAX_STEPS, _MAX_RATINGS = 11, 1000
# A limit of time.
MAX_ROWS_HELD_OUT = 5000


@dataclass(frozen=True, eq=False)
class Evidence:
    """On the `items` of one theme, which are some `columns` of the fit. `kept` is a mask of them.

    Only a short form has rows `held_out`. That is their alpha there and how they follow the full
    scale, but no more than in all rows.
    """

    columns: np.ndarray
    items: Items
    kept: np.ndarray
    scale: Scale
    alpha_without_wild: float
    held_out: tuple[float, ...] = np.nan, np.nan

    @property
    def is_whole(self) -> bool:
        return bool(self.kept.all())


@dataclass(frozen=True, eq=False)
class Scales:
    """`evidence` is by theme, for those that are scales. Only a short form has the rest.

    In `schema`, its items are held to their scale.
    """

    evidence: dict[int, Evidence] = field(default_factory=dict)
    scores: tuple[Score, ...] = ()
    schema: Schema | None = None

    @classmethod
    def of(
        cls,
        steered: SteeredFit,
        key: Key,
        kept: np.ndarray,
        tests: Sequence[np.ndarray],
        are_bands: bool,
        listed: Collection[str] = (),
    ) -> "Scales":
        """A short form has `tests`, which mask the prepared rows. Bands or pixels are no items.

        A scale that lacks one of its `listed` items would give another score under the same name.
        """
        fit, themes, columns = steered.fit, key.themes, [*key.schema]
        are_items = _are_ratings(fit, key) or (len(columns) < WIDE_FROM and not are_bands)
        derived = [
            r.variable for r in fit.screening.relations if not fit.screening.fitted[r.variable]
        ]
        evidence, scored = {}, []
        for theme, title in enumerate(key.titles if tests or are_items else ()):
            members = themes.members(theme)
            members = members[(themes.sign[members] != 0) & ~np.isin(members, derived)]
            places = members[np.isin(members, kept) | (len(members) <= MAX_ITEMS)]
            if not len(places):
                continue
            items, is_kept = _items(fit, key, places), np.isin(places, kept)
            if tests and is_kept.any() and not key.lacking(theme, listed):
                scored.append((title, places, items, is_kept))
            if are_items and 1 < len(members) <= MAX_ITEMS and (tests or not items.is_standardized):
                evidence[theme] = _evidence(steered, key, places, items, is_kept, tests)
        # An answer that was given on one scale is no error on another, where nobody went so far.
        ends = [end for _, _, items, _ in scored for end in items.span or ()]
        for _, places, items, is_kept in scored:
            for i in places[is_kept] if items.span else ():
                columns[i] = _held_to(columns[i], (min(ends), max(ends)))
        schema = Schema(tuple(columns))
        scores = tuple(_score(fit, schema, *own) for own in scored)
        return cls(evidence, scores, schema if scores else None)

    @property
    def are_tested(self) -> bool:
        return any(np.isfinite(own.held_out[1]) for own in self.evidence.values())

    @property
    def ends(self) -> dict[int, tuple[float, ...]]:
        return {theme: own.items.ends for theme, own in self.evidence.items()}

    @property
    def correlations(self) -> np.ndarray:
        """Those of the short scores below the diagonal, and of the full ones above it."""
        short = {theme: own.items.means(own.kept) for theme, own in self.evidence.items()}
        full = {theme: own.items.means() for theme, own in self.evidence.items()}
        return np.tril(pd.DataFrame(short).corr()) + np.triu(pd.DataFrame(full).corr(), 1)


def _items(fit: Fit, key: Key, places: np.ndarray) -> Items:
    """Yes is 1, and no is 0."""
    answers = dense(fit.prepared.raw[:, places]).astype(float)
    for k in np.flatnonzero(key.schema.categorical[places]):
        is_higher = answers[:, k] == higher_answer(fit, key.schema, places[k])
        answers[:, k] = np.where(np.isnan(answers[:, k]), np.nan, is_higher)
    ends = key.own[key.themes.of[places[0]]].ends
    spans = [key.schema[i].recoding.span for i in places]
    return Items.of(answers, key.themes.sign[places].astype(float), spans, ends)


def _held_to(column: Column, span: tuple[float, float]) -> Column:
    """Unless it has a scale of its own."""
    if column.recoding.span or column.recoding.is_categorical:
        return column
    return replace(column, recoding=replace(column.recoding, span=span))


def _score(
    fit: Fit, schema: Schema, title: str, places: np.ndarray, items: Items, kept: np.ndarray
) -> Score:
    columns = []
    for i, answers in zip(places[kept], items.answers.T[kept], strict=True):
        column = schema[i]
        if column.recoding.kind == ReadAs.CATEGORIES:
            higher, given = higher_answer(fit, schema, i), dense(fit.prepared.raw[:, [i]])
            numbers = ((s, float(n == higher)) for s, n in column.recoding.numbers if n in given)
            column = replace(column, recoding=Recoding(ReadAs.ORDERED, tuple(numbers)))
        columns.append(having_seen(column, answers))
    weights = items.slopes[kept].tolist(), items.offsets[kept].tolist()
    return Score(Schema(tuple(columns)), len(columns), SCORE.format(title), *weights)


def _evidence(
    steered: SteeredFit,
    key: Key,
    places: np.ndarray,
    items: Items,
    kept: np.ndarray,
    tests: Sequence[np.ndarray],
) -> Evidence:
    scale = Scale.of(values := items.values / np.nanmax(abs(items.values)))
    # Several rows of one subject make an alpha no surer.
    scale = replace(scale, n_rows=min(scale.n_rows, len(steered.fit.prepared.rows)))
    tame = Scale.of(np.where(items.wild, np.nan, values)) if items.wild.any() else scale
    evidence = Evidence(places, items, kept, scale, tame.alpha())
    if not (tests and kept.any()):
        return evidence
    marks, place = steered.steering.marks, steered.fit.prepared.place
    rows = np.flatnonzero(place < MAX_ROWS_HELD_OUT)
    tests = [test[place[rows]] for test in tests]
    # As in rechoosing.py, the blind choice is among the versions, and the lowest counts.
    marked = np.array([{Mark.ALWAYS: 1, Mark.NEVER: -1, None: 0}[marks.get(i)] for i in places])
    versions = np.unique([0 * marked, marked], axis=0)
    fixed = key.is_fixed[places]
    found = [held_out_figures(values[rows], tests, kept.sum(), own, fixed) for own in versions]
    lowest = np.minimum(np.min(found, axis=0), (scale.alpha(kept), scale.short_with_full(kept)))
    return replace(evidence, held_out=tuple(lowest))


def _are_ratings(fit: Fit, key: Key) -> bool:
    members, prepared = np.flatnonzero(key.themes.of >= 0), fit.prepared
    if not 0 < len(members) <= _MAX_RATINGS:
        return False
    cells = dense(prepared.raw[:, members][prepared.raw_rows[:_MAX_RATINGS]])
    return bool(pd.DataFrame(cells).nunique().median() <= _MAX_STEPS)
