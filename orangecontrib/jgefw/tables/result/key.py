"""The scoring key: the themes that were found, with the user's changes, names and directions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np
from Orange.data.util import get_unique_names, get_unique_names_duplicates

from ...explanation.themes import Themes, given_themes
from ...methods.fitting import Fit, SteeredFit
from ..reading.pasted_key import read_key
from ..reading.schema import Schema
from ..reading.wording import is_yes
from ..recipe import OwnTheme

Edits = tuple[OwnTheme, ...]
NEW_THEME, NO_THEME = -2, -1


@dataclass(frozen=True, eq=False)
class Key:
    """`own` has an entry for each theme, as it would be saved. `lost` are names without a theme.

    A sign refers to an item's number, or of two answers to the `higher_answer`. An item whose fixed
    sign opposes its theme has a strength below 0. Pasted items that cannot be scored are `unknown`.
    """

    themes: Themes
    own: tuple[OwnTheme, ...]
    unthemed: tuple[str, ...]
    lost: Sequence[str]
    unknown: Sequence[str]
    schema: Schema

    @classmethod
    def of(cls, steered: SteeredFit, schema: Schema, saved: Sequence[OwnTheme]) -> "Key":
        found, prepared = steered.themes, steered.fit.prepared
        members = (found.members(theme).tolist() for theme in range(len(found.sizes)))
        own = [OwnTheme(known_by=tuple(schema[i].name for i in items)) for items in members]
        of, unthemed = found.of.copy(), tuple[str, ...]()
        for entry in saved:
            theme = NO_THEME if entry.name is None else _same_theme(own, entry.known_by)
            if entry.name is None:
                unthemed += entry.moved
            elif theme == len(own):
                own.append(entry)
            else:
                own[theme] = replace(entry, known_by=own[theme].known_by)
            places = [schema.places[item] for item in entry.moved if item in schema.places]
            of[np.intersect1d(places, prepared.unit.variables).astype(int)] = theme
        if pasted := [item for entry in own if entry.is_pasted for item in entry.moved]:
            of[np.isin(of, [t for t, entry in enumerate(own) if not entry.is_changed])] = NO_THEME
        unknown = [s for s in pasted if s not in schema.places or of[schema.places[s]] < 0]
        present = np.unique(of[of >= 0])
        lost = [entry.name for t, entry in enumerate(own) if entry.name and t not in present]
        if not np.array_equal(of, found.of):
            given = given_themes(prepared.unit, np.where(of < 0, -1, present.searchsorted(of)))
            found = replace(given, may_be_more=found.may_be_more)
        own = [own[theme] for theme in present]
        themes = _directed(found, own, steered.fit, schema)
        return cls(themes, tuple(own), unthemed, lost, unknown, schema)

    @property
    def is_pasted(self) -> bool:
        return any(entry.is_pasted for entry in self.own)

    @cached_property
    def is_fixed(self) -> np.ndarray:
        """For each column of the fit, whether the user gave its direction."""
        fixed = {(theme, item) for theme, entry in enumerate(self.own) for item, _ in entry.fixed}
        pairs = zip(self.themes.of, self.schema, strict=True)
        return np.array([(theme, column.name) in fixed for theme, column in pairs])

    @cached_property
    def labels(self) -> list[str]:
        """Each theme's name, or else its number, unless a frozen theme has that."""
        taken = {entry.name for entry in self.own}
        numbers = [str(theme + 1) for theme in range(len(self.own))]
        spare = (str(n) for n in count(len(numbers) + 1) if str(n) not in taken)
        pairs = zip(self.own, numbers, strict=True)
        return get_unique_names_duplicates(
            [entry.name or (next(spare) if n in taken else n) for entry, n in pairs]
        )

    @cached_property
    def titles(self) -> list[str]:
        titles = [f"Theme {label}" if label.isdecimal() else label for label in self.labels]
        return get_unique_names_duplicates(titles)

    def typical(self, steered: SteeredFit, count: int) -> np.ndarray:
        """So many of each theme, as columns of the fit."""
        return self.themes.most_typical(count, steered.steering, ~steered.fit.screening.fitted)

    def lacking(self, theme: int, listed: Collection[str]) -> list[str]:
        """Those of the listed items of a frozen theme that cannot be scored in this table."""
        members = {self.schema[i].name for i in self.themes.members(theme)}
        return [item for item in self.own[theme].moved if item in listed and item not in members]

    def renamed(self, theme: int, name: str) -> Edits:
        """An empty name takes the theme's away."""
        name, others = " ".join(name.split()), np.delete(self.titles, theme).tolist()
        name = "" if name in ("", f"Theme {theme + 1}") else get_unique_names(others, name)
        return self._saved({theme: replace(self._settled[theme], name=name)})

    def turned(self, theme: int) -> Edits:
        entry = self._settled[theme]
        signs, fixed = (tuple((s, -sign) for s, sign in own) for own in (entry.signs, entry.fixed))
        return self._saved({theme: replace(entry, signs=signs, fixed=fixed)})

    def reversed(self, theme: int, items: Collection[str]) -> Edits:
        entry = self._settled[theme]
        fixed = dict(entry.fixed) | {item: -sign for item, sign in entry.signs if item in items}
        return self._saved({theme: replace(entry, fixed=tuple(fixed.items()))})

    def moved(self, items: Collection[str], to: int) -> Edits:
        """To one of the themes, to a NEW_THEME, or to NO_THEME. Those they leave keep direction."""

        def after(moved: Sequence[str], theme: int) -> tuple[str, ...]:
            # One that comes in takes the place of any that a key misspelled.
            gone, come = ((*items, *self.unknown), items) if theme == to else (items, ())
            return *(item for item in moved if item not in gone), *come

        changed = {
            theme: replace(entry, moved=after(entry.moved, theme), is_amended=entry.is_pasted)
            for theme, entry in enumerate(self._settled)
            if theme == to or any(item in items for item, _ in entry.signs)
        }
        new = [OwnTheme(moved=tuple(items))] if to == NEW_THEME else []
        return *replace(self, unthemed=after(self.unthemed, NO_THEME))._saved(changed), *new

    def pasted(self, text: str) -> Edits:
        """A theme that has a name keeps those of its items that the key does not mention.

        But a scale of which most is pasted again is replaced.
        """
        scales = {own.name: own for own in read_key(text, list(self.schema.places))}
        items = {item for own in scales.values() for item in own.moved}
        for entry in self._settled:
            again = {*entry.moved} & {*scales.get(entry.name, OwnTheme()).moved}
            if entry.is_pasted and 2 * len(again) > len(entry.moved):
                continue
            if entry.name and (rest := [item for item, _ in entry.signs if item not in items]):
                unknown = tuple(item for item in entry.moved if item in self.unknown)
                new = scales.get(entry.name, OwnTheme(moved=unknown, is_pasted=entry.is_pasted))
                fixed = *(own for own in entry.fixed if own[0] in rest), *new.fixed
                scales[entry.name] = replace(
                    new, name=entry.name, moved=(*rest, *new.moved), signs=entry.signs, fixed=fixed
                )
        return tuple(scales.values())

    def pinned(self, kept: Collection[str], ends: Mapping[int, tuple[float, ...]]) -> Edits:
        """So that in any table these items form the same scales, under the same names."""
        changed = {}
        for theme, (entry, label) in enumerate(zip(self._settled, self.labels, strict=True)):
            moved = *entry.moved, *(item for item, _ in entry.signs if item in kept)
            moved, own_ends = tuple(dict.fromkeys(moved)), ends.get(theme, ())
            changed[theme] = replace(entry, name=label, moved=moved, ends=own_ends)
        return self._saved(changed)

    @cached_property
    def _settled(self) -> list[OwnTheme]:
        """Each theme with the present signs of all its members."""
        signs = [*zip((own.name for own in self.schema), self.themes.sign.tolist(), strict=True)]
        return [
            replace(entry, signs=tuple(signs[i] for i in self.themes.members(theme)))
            for theme, entry in enumerate(self.own)
        ]

    def _saved(self, changed: Mapping[int, OwnTheme]) -> Edits:
        """The themes that were ever changed. Lost names are forgotten."""
        earlier = {t: self._settled[t] for t, entry in enumerate(self.own) if entry.is_changed}
        unthemed = [OwnTheme(None, moved=self.unthemed)] if self.unthemed else []
        return *unthemed, *(entry for _, entry in sorted((earlier | {**changed}).items()))


def _directed(themes: Themes, own: Sequence[OwnTheme], fit: Fit, schema: Schema) -> Themes:
    """The answers say which items go together, and what was saved says which way."""
    signs, strength = themes.sign.copy(), themes.strength.copy()
    for i, code in fit.prepared.indicated.items():
        signs[i] *= 1 if not signs[i] or code == higher_answer(fit, schema, i) else -1
    for theme, entry in enumerate(own):
        if not len(items := np.flatnonzero((themes.of == theme) & (signs != 0))):
            continue
        names, found = [schema[i].name for i in items], signs[items]
        saved, fixed = (
            np.array([given.get(name, 0) for name in names])
            for given in (dict(entry.signs), dict(entry.fixed))
        )
        # The first of these that is no tie gives the direction.
        votes = (saved * (fixed == 0)) @ found, fixed @ found, found.sum(), found[np.argmin(names)]
        signs[items] = np.where(fixed, fixed, found * np.sign(next(filter(None, votes))))
        agreeing = signs[items] * found * strength[items]
        strength[items] = agreeing if agreeing.sum() >= 0 else -agreeing
    return replace(themes, sign=signs, strength=strength)


def higher_answer(fit: Fit, schema: Schema, i: int) -> float:
    """The code of a yes, or else of the answer that sorts last."""
    answers = schema[i].classes
    if len(answers) > 2:
        answers = {code: text for code, text in answers.items() if (fit.X[:, i] == code).sum()}
    return max(answers, key=lambda code: (is_yes(answers[code]), answers[code]))


def _same_theme(own: Sequence[OwnTheme], known_by: Sequence[str]) -> int:
    """The unclaimed theme that shares most of its members with these, or else the next number."""
    for theme, entry in enumerate(own):
        is_same = 2 * len({*entry.known_by} & {*known_by}) > len({*entry.known_by, *known_by})
        if is_same and not entry.is_changed:
            return theme
    return len(own)
