"""What the user's say on columns and rows makes of the recipe's readings and typed values."""

from collections.abc import Sequence

from Orange.data import Domain

from ...tables.recipe import ReadAs, Reading, Recipe, Typed
from ...tables.result.answers import Answers

Readings = tuple[Reading, ...]


def overruled(recipe: Recipe, names: Sequence[str], fitted: Recipe) -> Readings:
    """If the guess on these features was already overruled in the fit, that is taken back."""
    plain = [Reading(name, ReadAs.PLAIN) for name in names]
    others = (own for own in recipe.readings if own not in plain)
    return *others, *(() if plain[0] in fitted.readings else plain)


def read_as(
    recipe: Recipe, domain: Domain, features: Sequence[int], answers: Answers | None
) -> Readings:
    """Without `answers`, all that the user ever said on their reading is taken back."""
    names = [domain.attributes[j].name for j in features]
    others = [own for own in recipe.readings if own.column not in names]
    if answers:
        return *others, *(answers.reading(name, recipe.readings) for name in names)
    labels = {label for name in names for label in getattr(domain[name], "values", ())}
    return tuple(own for own in others if own.column or len(labels & {*own.order}) < 2)


def as_kind(recipe: Recipe, name: str, kind: str) -> Readings:
    others = [own for own in recipe.readings if own.column != name]
    missing = (s for own in recipe.readings if own.column == name for s in own.missing)
    return *others, Reading(name, ReadAs(kind), (), tuple(missing))


def with_typed(recipe: Recipe, name: str, typed: Sequence[Typed]) -> tuple[Typed, ...]:
    return *(own for own in recipe.typed if own.column != name), *typed
