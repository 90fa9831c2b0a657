"""A recipe as the plain literals that a workflow holds, and back."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, get_type_hints

from ...explanation.themes import MAX_THEMES
from ...methods.jgefw import MAX_COLUMNS
from ...ranking.problem import MAX_CLUSTERS
from ...ranking.steering import AUTO
from ...tables.recipe import DEFAULTS, FROZEN, PER_THEME, Recipe
from ...tables.text.glossary import AIMS
from ..common.later_release import as_type
from .advanced import is_parameter

N_BEST, N_GROUPS, N_PER_THEME = (
    range(1, MAX_COLUMNS + 1),
    range(2, MAX_CLUSTERS + 1),
    range(1, 1001),
)
_KNOWN: dict[str, Any] = {
    "aim": AIMS.__contains__,
    "count": lambda count: count in (AUTO, PER_THEME, FROZEN) or count in N_BEST,
    "n_per_theme": N_PER_THEME.__contains__,
    "n_groups": lambda count: count == AUTO or count in N_GROUPS,
    "n_themes": lambda count: count == AUTO or count in range(1, MAX_THEMES + 1),
}


def saved(recipe: Recipe) -> dict[str, Any]:
    """The fields that differ from the defaults."""
    fields = asdict(recipe).items()
    return json.loads(json.dumps({k: own for k, own in fields if own != getattr(DEFAULTS, k)}))


def opened(fields: Mapping[str, Any]) -> Recipe:
    """Without what this release does not understand."""
    recipe = DEFAULTS
    for name, hint in get_type_hints(Recipe).items():
        with suppress(KeyError, TypeError):
            value = as_type(fields[name], hint)
            if name not in _KNOWN or _KNOWN[name](value):
                recipe = replace(recipe, **{name: value})
    return replace(recipe, advanced=dict(filter(is_parameter, recipe.advanced.items())))
