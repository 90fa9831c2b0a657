"""JGEFW as a Scorer for Rank and as a Preprocessor for Test and Score."""

from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
from Orange.data import Table, Variable
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.score import Scorer
from sklearn.utils import check_scalar

from ..methods.jgefw import JGEFW
from ..ranking.steering import Mark
from ..stored import upgraded
from .notices import Unusable, named
from .recipe import DEFAULTS, PER_THEME, ReadAs, Reading, Recipe
from .result.analysis import Analysis
from .result.selecting import ranked

TIE_BREAK = 1e-9
_FIELDS = {"n_features_to_select": "count", "n_clusters": "n_groups"}


def recipe_of(parameters: Mapping[str, Any]) -> Recipe:
    """From the keywords of doc/api.md. A misspelled one fails here, not inside another widget."""
    given = {_FIELDS.get(name, name): value for name, value in parameters.items()}
    if "categorical_features" in given:
        raise TypeError("categorical_features is taken from the table's domain.")
    names = {key: _names(key, given.pop(key, None)) for key in (*Mark, "adjust_for", "focus_on")}
    barred = {name for key in names.keys() - {Mark.ALWAYS} for name in names[key]}
    if both := sorted(barred.intersection(names[Mark.ALWAYS])):
        others = "never, exclude, adjust_for or focus_on"
        raise ValueError(f"always shares {named(both)} with {others}.")
    marks = {name: mark for mark in Mark for name in names.pop(mark)}
    readings = (*_readings(given.pop("include", ()), given.pop("scales", ())),)
    own = {name: given.pop(name) for name in vars(DEFAULTS).keys() & given.keys()}
    JGEFW(**given)
    recipe = Recipe(**{"marks": marks, "readings": readings, "advanced": given, **names, **own})
    check_scalar(recipe.n_per_theme, "n_per_theme", Integral, min_val=1)
    return recipe


def _keywords(recipe: Recipe) -> dict[str, Any]:
    """The reverse. Readings that no documented keyword can give are shown as they are."""
    keywords = {field: keyword for keyword, field in _FIELDS.items()}
    own = {keywords.get(n, n): v for n, v in vars(recipe).items() if v != getattr(DEFAULTS, n)}
    own = {name: value for name, value in own.items() if name not in ("marks", "advanced")}
    include = tuple(r.column for r in recipe.readings if r.kind == ReadAs.PLAIN)
    scales = tuple(r.order for r in recipe.readings if r.column is None)
    lists: dict[str, Any] = {mark.value: recipe.marked(mark) for mark in Mark}
    if len(include) + len(scales) == len(recipe.readings):
        own.pop("readings", None)
        lists |= {"include": include, "scales": scales}
    return {name: value for name, value in lists.items() if value} | own | dict(recipe.advanced)


def _names(parameter: str, given: Any) -> tuple[str, ...]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    items = given if several else [] if given is None else [given]
    names = [item.name if isinstance(item, Variable) else item for item in items]
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"{parameter} takes a list of the names of variables.")
    return tuple(map(str, names))


def _readings(include: Any, scales: Any) -> Iterator[Reading]:
    if isinstance(include, str):
        raise TypeError(f"include takes a list of names, such as [{include!r}].")
    yield from (Reading(name, ReadAs.PLAIN) for name in include)
    for scale in scales:
        if isinstance(scale, str):
            raise TypeError('scales takes a list of lists of answers, such as [["low", "high"]].')
        yield Reading(None, ReadAs.ORDERED, tuple(map(str, scale)))


class Refitting:
    """Holds a recipe only, and fits anew on every table."""

    def __init__(self, **parameters: Any) -> None:
        self.recipe = recipe_of(parameters)

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        (refitting := cls()).recipe = recipe
        return refitting

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state if "recipe" in state else upgraded(type(self).__name__, state))

    def ranked(self, data: Table) -> Analysis:
        recipe, selector = self.recipe, self.recipe.selector()
        selector.set_params(aim=recipe.aim, n_themes=recipe.n_themes)
        if recipe.count != PER_THEME:
            selector.set_params(n_features_to_select=recipe.count)
        selector._check_parameters()
        if absent := [name for name in recipe.adjust_for if name not in data.domain]:
            raise Unusable(f"The table has no {named(absent)} to adjust for.")
        return ranked(data, recipe)

    def _reprable_items(self) -> Iterator[tuple[str, Any, Any]]:
        for name, value in _keywords(self.recipe).items():
            yield name, None, value


class JGEFWScorer(Refitting, Scorer):
    """Scores a table's features as the JGEFW widget does. The table needs no class.

    doc/api.md has its parameters. Features that are left out score 0.
    """

    name = friendly_name = "JGEFW"
    feature_type = Variable
    supports_sparse_data = True
    preprocessors = ()

    def __call__(self, data: Table, feature: Variable | str | int | None = None) -> Any:
        """One score per feature, or the score of `feature` among all the others."""
        analysis = self.ranked(data)
        # Rank sorts by the score alone. It would break ties by position, and would not put a weak
        # feature first for being always kept.
        order, scores = analysis.choice.order, np.zeros(len(analysis.variables))
        raised = np.maximum.accumulate(np.nan_to_num(analysis.scores[order])[::-1])[::-1]
        scores[order] = raised + TIE_BREAK * np.linspace(1, 0, len(order), endpoint=False)
        if feature is None:
            return scores[: data.X.shape[1]]
        return scores[data.domain.attributes.index(data.domain[feature])]

    def score_data(self, data: Table, feature: Variable | str | int | None = None) -> Any:
        """As calling the scorer, but all scores come as one row, which is what Rank expects."""
        scores = self(data, feature)
        return scores[np.newaxis] if feature is None else scores


class SelectJGEFW(Refitting, Preprocess):
    """Keeps the best features of each table that it is called on, such as a training fold.

    doc/api.md has its parameters.
    """

    def __call__(self, data: Table) -> Table:
        if (reduced := self.ranked(data).choice.reduced) is None:
            raise Unusable("never holds every feature. Leave at least one to keep.")
        return reduced
