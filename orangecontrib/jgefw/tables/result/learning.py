"""From the kept features to the result, and to its Model."""

from dataclasses import replace

import numpy as np

from ...evaluation.holdout import model_of_focus, model_of_groups
from ...evaluation.trials import Halves
from ...progress import Reporter
from ...ranking.steering import UNSTEERED, Aim
from ..reading.findings import CLUSTER
from ..reading.schema import Schema
from .analysis import Analysis
from .choice import Choice
from .model import as_model
from .naming import group_names
from .predictors import Rule
from .result import Result
from .short_form import Scales


def with_result(analysis: Analysis, before: Choice | None, report: Reporter) -> Choice:
    """What has not changed is kept, or every widget downstream would start again."""
    choice, steered = analysis.choice, analysis.steered
    kept = analysis.columns.fitted(choice.kept)
    kept = kept[~analysis.fit.prepared.adjusted[kept]]
    tests = analysis.halves.tests if choice.recipe.is_short_form else ()
    scales = Scales.of(steered, choice.key, kept, tests, analysis.positions is not None)
    schema = scales.schema or analysis.columns.scored
    result = Result(
        groups=_rule_of_groups(analysis, schema, kept, report),
        group_names=tuple(group_names(steered, schema, choice.recipe.group_names)),
        scores=scales.scores,
    )
    if choice.focus:
        result = replace(result, focus=choice.focus.column)
    if before and before.steered is steered and before.kept == choice.kept and before.result:
        result = replace(result, guess=before.result.guess, shares=before.result.shares)
    elif focus := analysis.focused:
        fitted = model_of_focus(steered, halves_of(analysis), kept, choice.follows_order, report)
        if fitted and (classes := fitted.linear.classes) is not None:
            result = replace(result, shares=tuple(focus.known.shares(classes).tolist()))
        if fitted:
            result = replace(result, guess=Rule.of(fitted, analysis.fit.prepared, schema))
    if before and before.result == result and bool(before.model) == _has_model(analysis, result):
        return replace(choice, scales=scales, result=before.result, model=before.model)
    model = None
    if _has_model(analysis, result) and result.guess:
        model = as_model(replace(result, groups=None, group_names=()), result.target)
    elif _has_model(analysis, result):
        model = as_model(result, result.variables(analysis.columns.source.domain)[CLUSTER])
    return replace(choice, scales=scales, result=result, model=model)


def halves_of(analysis: Analysis) -> Halves:
    """A subject cannot be held out whole if it is what is to be told."""
    together = analysis.columns.together
    if together and analysis.focused and together.name in analysis.choice.recipe.focus_on:
        return replace(analysis.halves, units=analysis.fit.prepared.rows)
    return analysis.halves


def _has_model(analysis: Analysis, result: Result) -> bool:
    if analysis.choice.focus:
        return result.guess is not None
    has_groups = analysis.groups.count > 1 and analysis.steered.steering.aim == Aim.STRUCTURE
    return has_groups and bool(len(analysis.columns.fitted(analysis.kept)))


def _rule_of_groups(
    analysis: Analysis, schema: Schema, kept: np.ndarray, report: Reporter
) -> Rule | None:
    """From the kept features. A panel says little of the groups, so the suggested stand in."""
    steered, fitted = analysis.steered, None
    if len(kept) and not analysis.focused:
        fitted = model_of_groups(steered, kept)
    if fitted is None:
        ordering = analysis.fit.select(UNSTEERED, report)
        fitted = model_of_groups(steered, ordering.order[: max(ordering.n_suggested, 1)])
    return Rule.of(fitted, analysis.fit.prepared, schema) if fitted else None
