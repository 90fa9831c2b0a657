"""The scoring key: the themes that were found, with the user's changes, names and directions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np
from Orange.data.util import get_unique_names, get_unique_names_duplicates

from ...explanation.themes import Themes, given_themes
from ...methods.fitting import Fit, SteeredFit
from ..reading.schema import Schema
from ..reading.wording import is_yes
from ..recipe import OwnTheme

Edits = tuple[OwnTheme, ...]
_N_ANCHORS = 5
NEW_THEME, NO_THEME = -2, -1


@dataclass(frozen=True, eq=False)
class Key:
    """`own` has an entry for each theme, as it would be saved. `lost` are names without a theme.

    A sign refers to an item's number, or of two answers to the `higher_answer`.
    """

    themes: Themes
    own: tuple[OwnTheme, ...]
    unthemed: tuple[str, ...]
    lost: Sequence[str]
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
        present = np.unique(of[of >= 0])
        lost = [entry.name for t, entry in enumerate(own) if entry.name and t not in present]
        if not np.array_equal(of, found.of):
            given = given_themes(prepared.unit, np.where(of < 0, -1, present.searchsorted(of)))
            found = replace(given, may_be_more=found.may_be_more)
        own = [own[theme] for theme in present]
        signs = found.sign.copy()
        for i, code in prepared.indicated.items():
            signs[i] *= 1 if not signs[i] or code == higher_answer(steered.fit, schema, i) else -1
        for theme, entry in enumerate(own):
            if len(items := np.flatnonzero((found.of == theme) & (signs != 0))):
                as_saved = sum(dict(entry.signs).get(schema[i].name, 0) * signs[i] for i in items)
                first = min(items, key=lambda i: schema[i].name)
                signs[items] *= np.sign(as_saved or signs[items].sum() or signs[first])
        return cls(replace(found, sign=signs), tuple(own), unthemed, lost, schema)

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

    def renamed(self, theme: int, name: str) -> Edits:
        """An empty name takes the theme's away."""
        name, others = " ".join(name.split()), np.delete(self.titles, theme).tolist()
        name = "" if name in ("", f"Theme {theme + 1}") else get_unique_names(others, name)
        own = [
            replace(entry, name=name) if t == theme else entry for t, entry in enumerate(self.own)
        ]
        return self._saved(own, self.unthemed)

    def turned(self, theme: int) -> Edits:
        return self._saved(self.own, self.unthemed, turned=theme)

    def moved(self, items: Collection[str], to: int) -> Edits:
        """To one of the themes, to a NEW_THEME, or to NO_THEME."""

        def after(moved: Sequence[str], theme: int) -> tuple[str, ...]:
            return *(item for item in moved if item not in items), *(items if theme == to else ())

        own = [replace(entry, moved=after(entry.moved, t)) for t, entry in enumerate(self.own)]
        own.append(OwnTheme(moved=after((), NEW_THEME)))
        return self._saved(own, after(self.unthemed, NO_THEME))

    def pinned(self, kept: Collection[str]) -> Edits:
        """So that in any table these items form the same scales, under the same names."""
        own = []
        for theme, (entry, label) in enumerate(zip(self.own, self.labels, strict=True)):
            items = (self.schema[i].name for i in self.themes.members(theme))
            moved = dict.fromkeys([*entry.moved, *(item for item in items if item in kept)])
            own.append(replace(entry, name=label, moved=tuple(moved)))
        return self._saved(own, self.unthemed)

    def _saved(
        self, own: Sequence[OwnTheme], unthemed: tuple[str, ...], turned: int | None = None
    ) -> Edits:
        """The themes that were ever changed, with their directions. Lost names are forgotten."""
        saved = [OwnTheme(None, moved=unthemed)] if unthemed else []
        for theme, entry in enumerate(own):
            if entry.is_changed or theme == turned:
                signs = self.themes.sign * (-1 if theme == turned else 1)
                items = [(self.schema[i].name, int(signs[i])) for i in self.themes.members(theme)]
                moved = (item for item in items[_N_ANCHORS:] if item[0] in entry.moved)
                saved.append(replace(entry, signs=(*items[:_N_ANCHORS], *moved)))
        return tuple(saved)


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
