"""The one way from a table to its kept features. Here a recipe's names become places."""

from dataclasses import replace

import numpy as np
from Orange.data import Table

from ...explanation.groups import Groups
from ...methods.fitting import SteeredFit
from ...methods.jgefw import learn
from ...preparation.adjusting import Unadjustable
from ...preparation.limits import TooLarge
from ...progress import SILENT, Reporter
from ...ranking.focus import TooFewKnown
from ...ranking.steering import AUTO, Aim, Mark, Steering
from ..any_table import feature_indices
from ..notices import Unusable, quoted
from ..reading.columns import Columns, inspect_columns
from ..reading.schema import Role
from ..recipe import PER_THEME, Recipe
from .analysis import Analysis
from .choice import Choice
from .focus import Focused, read_focus
from .frozen import find_frozen, frozen_variables
from .key import Key
from .matrix import refuse_if_too_large, to_matrix
from .positions import find_positions
from .reduced import kept_table


def ranked(data: Table, recipe: Recipe, report: Reporter = SILENT) -> Analysis:
    """All three steps, each of which may raise `Unusable`."""
    analysis = fitted(read(data, recipe, report.paused(0)), report)
    choice = rank(analysis, recipe, report.paused(1), may_ask=False)
    return analysis.with_choice(keep(analysis, choice))


def read(data: Table, recipe: Recipe, report: Reporter) -> Analysis:
    recipe = recipe.of_the_fit(data.domain)
    refuse_if_too_large(data, recipe)
    columns = inspect_columns(data, recipe, report.part(0, 1, "Reading the columns"))
    return Analysis(columns.data, recipe, columns=columns, positions=find_positions(columns))


def fitted(analysis: Analysis, report: Reporter) -> Analysis:
    columns, selector = analysis.columns, analysis.recipe.selector()
    adjusted = np.isin(range(len(columns.scored)), columns.scored.having(Role.ADJUSTED))
    try:
        matrix = to_matrix(columns)
        if adjusted.all():
            raise Unusable("Every feature is adjusted for, so there is nothing to rank.")
        selector.set_params(categorical_features=columns.scored.categorical, adjust_for=adjusted)
        return replace(analysis, matrix=matrix, fit=learn(selector, matrix.X, report))
    except (TooLarge, Unadjustable) as error:
        raise Unusable(str(error)) from error


def rank(analysis: Analysis, recipe: Recipe, report: Reporter, may_ask: bool = True) -> Choice:
    """Works out only what the analysis does not have yet.

    A focus on too few known rows is refused, unless it `may_ask` for more.
    """
    columns, before = analysis.columns, analysis.choice
    focus = before.focus if before and _of_focus(before.recipe) == _of_focus(recipe) else None
    if recipe.focus_on and focus is None:
        focus = read_focus(columns, analysis.matrix.rows, recipe)
        focus = focus.planned(analysis.fit, analysis.matrix.rows) if may_ask else focus
    features = feature_indices(columns.data.domain, recipe.steering_marks)
    marks = {j: recipe.marks[name] for name, j in features.items()}
    try:
        steered = _steered(analysis, _steering(columns, recipe, marks, focus), report)
    except TooFewKnown as error:
        lack, cure, place = error.args
        cause = lack.format(quoted(recipe.focus_on[place]))
        raise Unusable(cause, f"{cure} Or choose another column under Aim.") from error

    ordering, always = steered.ordering, [j for j in marks if marks[j] == Mark.ALWAYS]
    unscored = np.setdiff1d(always, columns.used)
    order = np.insert(columns.features(ordering.order), ordering.n_always, unscored)
    barred = [*(marks.keys() - {*always}), *columns.schema.having(Role.ADJUSTED)]
    allowed = order[~np.isin(order, barred)]
    return Choice(
        recipe,
        steered=steered,
        focus=focus,
        marks=marks,
        key=Key.of(steered, columns.scored, recipe.own_themes),
        order=order,
        allowed=allowed,
        n_suggested=min(ordering.n_suggested + len(unscored), len(allowed)),
    )


def keep(analysis: Analysis, choice: Choice) -> Choice:
    """At least the features that are always kept. A frozen list needs no ranking."""
    recipe, data, before = choice.recipe, analysis.data, analysis.choice
    if recipe.is_frozen:
        kept = list(find_frozen(recipe.frozen, data.domain).values())
    elif not choice.steered:
        return choice
    elif recipe.count == PER_THEME and choice.key.own:
        typical = analysis.columns.features(choice.key.typical(choice.steered, recipe.n_per_theme))
        kept = choice.allowed[np.isin(choice.allowed, [*typical, *choice.always])].tolist()
    else:
        count = choice.n_suggested if isinstance(recipe.count, str) else recipe.count
        kept = choice.allowed[: max(count, len(choice.always))].tolist()
        choice = replace(choice, follows_order=True)
    choice, listed = replace(choice, kept=kept), recipe.is_frozen and recipe.frozen
    # The same table would make every widget downstream start again.
    if before and _of_reduced(before) == _of_reduced(choice):
        return replace(choice, reduced=before.reduced)
    features = frozen_variables(listed, data) if listed else [analysis.variables[j] for j in kept]
    reduced = kept_table(data, analysis.columns, features)
    if choice.focus and reduced is not None:
        reduced = choice.focus.with_typed(reduced)
    return replace(choice, reduced=reduced)


def _of_reduced(choice: Choice) -> object:
    recipe = choice.recipe
    is_filled = bool({*recipe.focus_on} & {*recipe.own_columns})
    return choice.kept, recipe.is_frozen and recipe.frozen, is_filled and choice.focus


def _of_focus(recipe: Recipe) -> object:
    return recipe.focus_on, recipe.typed, recipe.readings


def _steering(
    columns: Columns, recipe: Recipe, marks: dict[int, Mark], focused: Focused | None
) -> Steering:
    focus = focused.focus if focused and not focused.lack else None
    if focus and columns.together:
        # A subject's name may tell its class, but not that of the next subject.
        subject = feature_indices(columns.data.domain, [columns.together.name])
        marks = dict.fromkeys(subject.values(), Mark.NEVER) | marks
    scored = np.intersect1d([*marks], columns.used).astype(int)
    by_column = {int(i): marks[j] for i, j in zip(columns.fitted(scored), scored, strict=True)}
    aim = Aim.SUMMARY if recipe.aim == Aim.SUMMARY and not focused else Aim.STRUCTURE
    return Steering(by_column, aim, focus, recipe.n_groups, recipe.n_themes)


def _steered(analysis: Analysis, steering: Steering, report: Reporter) -> SteeredFit:
    """A table of noise has no groups, unless a number of them is asked for."""
    if analysis.steered:
        steered = analysis.steered.steered(steering, report)
    else:
        steered = SteeredFit.of(analysis.fit, steering, report)
    if analysis.looks_unrelated and steering.n_groups == AUTO and steered.groups.count > 1:
        return replace(steered, groups=Groups.none(len(analysis.matrix.rows)))
    return steered
