"""Which features of a table are scored, and how. Nothing here refuses a table."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from Orange.data import Table

from ...progress import SILENT, Reporter
from ..any_table import feature_indices
from ..names import Names
from ..notices import MAX_NAMED, Notice, Topic, counted, listed, named, quoted
from ..recipe import DEFAULTS, ReadAs, Recipe
from .findings import Findings, LeftOut, Misreading, Offer, Together
from .given import unscored_column
from .own_columns import is_own_name
from .retyping import on_retypings
from .row_keys import RowKeys
from .rules import apply_rules
from .schema import Column, Role, Schema
from .summary import Summary

MAX_LEFT_OUT_NAMED = 5
MANY, MAX_SHARED = 4, 3


@dataclass(frozen=True, eq=False)
class Columns:
    """Features are given by their index in `data.domain.attributes`.

    `data` is the `source` with a derived feature in the place of each column that is read as
    another type. The `schema` has its features, and then any other column to adjust for.
    `how` says how a feature is read if that is not plain, and `remarks` why it is left out, or what
    is odd about it. `optional` are those that are left out by a guess, or would be if the user had
    not overruled it. `reasons` has why a column was left out, by name.
    The units of `together` start at the first row of data.
    """

    source: Table
    data: Table
    schema: Schema
    how: Mapping[int, str]
    remarks: Mapping[int, str]
    notices: tuple[Notice, ...]
    optional: frozenset[int]
    offers: Mapping[int, Offer]
    reasons: Mapping[str, str]
    n_header_rows: int
    n_missing: np.ndarray
    is_infinite: np.ndarray
    together: Together | None

    @cached_property
    def scored(self) -> Schema:
        """The columns of the fit. They begin with the `used` features."""
        return self.schema.part(self.schema.having(Role.FEATURE, Role.ADJUSTED).tolist())

    @cached_property
    def used(self) -> np.ndarray:
        places = self.schema.having(Role.FEATURE, Role.ADJUSTED)
        return places[places < self.data.X.shape[1]]

    @cached_property
    def identifiers(self) -> np.ndarray:
        """The features that go out as metas."""
        return self.schema.having(Role.ID, Role.LEFT_OUT, Role.IN_FOCUS)

    def fitted(self, features: Sequence[int] | np.ndarray) -> np.ndarray:
        """The fit's columns for those of these features that are used."""
        features = np.asarray(features, dtype=int)
        return np.searchsorted(self.used, features[np.isin(features, self.used)])

    def features(self, fitted: np.ndarray) -> np.ndarray:
        """The reverse, for those of the fit's columns that are features."""
        return self.used[fitted[fitted < len(self.used)]]

    def per_feature(self, values: np.ndarray, fill: float = np.nan) -> np.ndarray:
        """Spread one value per column of the fit over all features."""
        spread = np.full(self.data.X.shape[1], fill)
        spread[self.used] = values[: len(self.used)]
        return spread

    @cached_property
    def names(self) -> Names:
        return Names(feature.name for feature in self.data.domain.attributes)

    @cached_property
    def row_keys(self) -> RowKeys:
        """An ID comes before a meta."""
        domain, ids = (
            self.source.domain,
            self.schema.part(self.schema.having(Role.ID, Role.LEFT_OUT)),
        )
        labels = [c.variable for c in ids] + sorted(domain.metas, key=lambda v: not v.is_string)
        labels = [own for own in labels if own in domain and not is_own_name(own.name)]
        return RowKeys(self.source, labels, self.used[self.used < len(domain.attributes)])

    @cached_property
    def read_alike(self) -> list[list[int]]:
        """The features that are not read plainly, in groups with one recoding and one offer."""
        alike = defaultdict(list)
        for j in sorted(self.how):
            recoding, offer = self.schema[j].recoding, self.offers.get(j)
            steps = () if recoding.kind == ReadAs.TICKS else recoding.numbers
            alike[(steps, offer) if recoding.note or offer else self.how[j]].append(j)
        return sorted(alike.values(), key=len, reverse=True)

    @cached_property
    def shared(self) -> list[tuple[str, list[int]]]:
        """Notes to be said once for many features: the commonest of those with all the answers."""
        shared, features = [], self.data.domain.attributes
        for alike in self.read_alike[:MAX_SHARED]:
            counts = Counter((len(getattr(features[j], "values", ())), self.how[j]) for j in alike)
            shared.append((max(counts, key=lambda own: (own[0], counts[own]))[1], alike))
        return [(note, alike) for note, alike in shared if note and len(alike) >= MANY]

    @cached_property
    def sharing(self) -> set[int]:
        return {j for _, features in self.shared for j in features}

    @property
    def is_drifting(self) -> bool:
        return any(notice.topic is Topic.DRIFT for notice in self.notices)


def joined(*notes: str | None) -> str:
    return "; ".join(filter(None, notes))


def inspect_columns(data: Table, recipe: Recipe = DEFAULTS, report: Reporter = SILENT) -> Columns:
    found = Findings(recipe)
    table = apply_rules(data, found, report)
    guessed = {j for j in [*found.guesses, *found.retypings] if j < table.X.shape[1]}
    overruled = {j for j in guessed if table.variables[j].name in found.overruled}
    doubted = {j: guess for j, guess in found.guesses.items() if isinstance(guess, LeftOut)}
    left_out = _left_out(found, guessed - overruled)
    for j in overruled - doubted.keys():
        if j >= data.X.shape[1]:
            left_out[j] = LeftOut(j, "text, as you asked")
    found.withdraw(overruled, left_out)

    how = dict.fromkeys(overruled - {*doubted, *left_out}, "plain categories as you asked")
    for kind in found.recodings, found.retypings, found.offers:
        how |= {j: joined(how.get(j), own.note) for j, own in kind.items()}
    remarks = _remarks(table, found)
    remarks |= {j: f"{doubted[j].reason}, scored as you asked" for j in overruled & {*doubted}}
    for j, fate in left_out.items():
        remarks[j] = fate.reason if fate.role == Role.IN_FOCUS else f"left out: {fate.reason}"
    reasons = {j: guess for j, guess in doubted.items() if j >= table.X.shape[1]} | left_out
    return Columns(
        source=data,
        data=table.data,
        schema=_schema(table.data, found, left_out),
        how=how,
        remarks=remarks,
        notices=tuple(_notices(table, found, left_out)),
        optional=frozenset(guessed & {*doubted} | overruled & {*left_out}),
        offers=found.offers,
        reasons={table.variables[j].name: fate.reason for j, fate in reasons.items()},
        n_header_rows=table.n_header_rows,
        n_missing=table.n_missing,
        is_infinite=np.isinf(table.low) | np.isinf(table.high),
        together=found.together,
    )


def _left_out(found: Findings, believed: set[int]) -> dict[int, LeftOut]:
    fates = found.certain | {j: fate for j, fate in found.guesses.items() if j in believed}
    return {j: fate for j, fate in fates.items() if isinstance(fate, LeftOut)}


def _schema(data: Table, found: Findings, left_out: Mapping[int, LeftOut]) -> Schema:
    adjusted, recodings = found.recipe.adjusted_in(data.domain), found.recodings
    roles = dict.fromkeys(feature_indices(data.domain, adjusted).values(), Role.ADJUSTED)
    roles |= {j: fate.role for j, fate in left_out.items()}
    columns = [
        Column.of(feature, recodings.get(j), roles.get(j, Role.FEATURE))
        for j, feature in enumerate(data.domain.attributes)
    ]
    others = (n for n in adjusted if roles.get(data.domain.index(n)) != Role.ADJUSTED)
    columns += (unscored_column(data, name, Role.ADJUSTED, found.recipe) for name in others)
    return Schema(tuple(columns))


def _remarks(table: Summary, found: Findings) -> dict[int, str]:
    n_rows, n_features = table.X.shape
    mostly_missing = {*np.flatnonzero(table.n_missing > n_rows / 2).tolist()} - {*found.recodings}
    remarks = {j: f"{100 * int(table.n_missing[j]) // n_rows}% missing" for j in mostly_missing}
    noted = ((m.column, m.note) for m in found.misreadings if m.note and m.column is not None)
    return remarks | {j: note for j, note in noted if j < n_features}


def _notices(table: Summary, found: Findings, left_out: Mapping[int, LeftOut]) -> Iterator[Notice]:
    yield from _warnings(found.misreadings, found.offers)
    yield from on_retypings(
        [own for own in found.retypings.values() if own.variable.name not in found.readings]
    )
    if unordered := [offer for offer in found.offers.values() if offer.order]:
        names = named([table.variables[offer.column].name for offer in unordered])
        yield Notice(
            "information",
            f"Any order among the answers to {names} was ignored: {named(unordered[0].order)}.",
            "If they are a scale, choose their order in JGEFW.",
            unordered[0].column,
        )
    yield from found.notices
    unwarned = (left_out[j] for j in sorted({*left_out} - {m.column for m in found.misreadings}))
    fates = [fate for fate in unwarned if fate.role != Role.IN_FOCUS]
    if items := [f"{quoted(table.variables[f.column].name)} ({f.reason})" for f in fates]:
        yield Notice("information", f"Left out {listed(items, MAX_LEFT_OUT_NAMED)}.")


def _warnings(misreadings: list[Misreading], offers: Collection[int]) -> Iterator[Notice]:
    """One for each cure, naming a few columns and counting the rest."""
    is_garbled = any(m.topic is Topic.GARBLED for m in misreadings)
    by_cure = defaultdict(list)
    for m in sorted(misreadings, key=lambda m: -1 if m.column is None else m.column):
        if m.column is None or not is_garbled:
            by_cure[m.cure].append(m)
    for cure, alike in by_cure.items():
        lines, first = [m.text for m in alike], alike[0]
        if len(lines) > MAX_NAMED + 1:
            lines[MAX_NAMED:] = [f"Likewise {counted(len(lines) - MAX_NAMED, 'more column')}."]
        feature = first.column if first.column in offers else None
        yield Notice("warning", lines[0], "\n".join([*lines[1:], cure]), feature, first.topic)
