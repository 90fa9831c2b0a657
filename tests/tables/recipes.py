"""Common recipes, and the notes that a user sees once a table has been read."""

from orangecontrib.jgefw.tables.recipe import FROZEN, FrozenFeature, ReadAs, Reading, Recipe
from orangecontrib.jgefw.tables.result.analysis import Analysis


def overruling(*names):
    """These columns are scored as Orange read them."""
    return Recipe(readings=tuple(Reading(name, ReadAs.PLAIN) for name in names))


def frozen(*names, **choices):
    """A frozen list of numeric features."""
    listed = tuple(FrozenFeature(name, "numeric") for name in names)
    return Recipe(count=FROZEN, frozen=listed, **choices)


def notes_of(columns):
    return Analysis(columns.data, columns=columns).notes
