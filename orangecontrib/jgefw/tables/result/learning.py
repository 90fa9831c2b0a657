"""From the kept features to the result, and to its Model."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
from Orange.data import Table

from ...evaluation.holdout import model_of_focus, model_of_groups
from ...evaluation.trials import Halves
from ...explanation.neighbors import Neighbors
from ...explanation.seen import Seen
from ...explanation.unusual import Cloud
from ...linalg.arrays import dense
from ...progress import Reporter
from ...ranking.steering import UNSTEERED, Aim
from ..reading.schema import Schema
from .analysis import Analysis
from .choice import Choice
from .model import as_model
from .naming import group_names
from .predictors import ByExample, Predictor, Rule, Usual, having_seen
from .rebuilding import MAX_ANSWERS, MAX_REBUILT, Rebuilder
from .result import Result
from .short_form import Scales

_SHARE_UNUSUAL = 0.01
# Limits of time.
_MAX_ROWS, _MAX_CELLS = 2000, 4_000_000
P = TypeVar("P", bound=Predictor)


def with_result(analysis: Analysis, before: Choice | None, report: Reporter) -> Choice:
    """What has not changed is kept, or every widget downstream would start again."""
    choice, steered = analysis.choice, analysis.steered
    kept = analysis.columns.fitted(choice.kept)
    kept = kept[~analysis.fit.prepared.adjusted[kept]]
    tests = analysis.halves.tests if choice.recipe.is_per_theme else ()
    scales = Scales()
    if analysis.has_themes:
        are_bands, listed = analysis.positions is not None, choice.recipe.listed
        scales = Scales.of(steered, choice.key, kept, tests, are_bands, listed)
    result = _learn(analysis, scales, kept, _same_groups(choice, before), report)
    if before and before.result == result and before.kept == choice.kept:
        return replace(choice, scales=scales, result=before.result, model=before.model)
    has_model = len(kept) and result.usual and (result.guess or not result.focus)
    model = as_model(result, analysis.columns.source.domain) if has_model else None
    return replace(choice, scales=scales, result=result, model=model)


def _same_groups(choice: Choice, before: Choice | None) -> Predictor | None:
    """Under a focus, their rule does not depend on the known values."""
    if not (
        before and before.result and choice.steered.steering.focus and before.steered.steering.focus
    ):
        return None
    return before.result.groups if before.steered.groups is choice.steered.groups else None


def _learn(
    analysis: Analysis, scales: Scales, kept: np.ndarray, groups: Predictor | None, report: Reporter
) -> Result:
    choice, prepared, data = analysis.choice, analysis.fit.prepared, analysis.columns.data
    schema = scales.schema or analysis.columns.scored
    if len(prepared.sampled) < len(analysis.matrix.rows):
        data = data[analysis.matrix.rows[prepared.sampled]]
    if groups is None and (groups := _rule_of_groups(analysis, schema, kept, report)):
        groups = _having_told(groups, data)
    result = Result(
        groups=groups,
        group_names=tuple(group_names(analysis.steered, schema, choice.recipe.group_names)),
        focus=choice.focus.column if choice.focus else None,
        scores=tuple(_having_told(score, data) for score in scales.scores),
    )
    if focus := analysis.focused:
        halves, is_ranked = halves_of(analysis), choice.follows_order
        if not (fitted := model_of_focus(analysis.steered, halves, kept, is_ranked, report)):
            return result
        if (classes := fitted.linear.classes) is not None:
            known = focus.known
            result = replace(result, shares=known.shares(classes), ceilings=known.ceilings(classes))
        else:
            result = replace(result, reach=float(fitted.reach))
        result = replace(result, guess=_having_told(Rule.of(fitted, schema), data))
    if (rule := result.guess or groups) is None:
        return result
    needed = {c.name: c for own in (*result.scores, rule) for c in own.schema}
    inputs = Schema(tuple(needed.values()))
    X = _sample(analysis, [schema.places[name] for name in needed], _MAX_ROWS)
    share = _SHARE_UNUSUAL / (1 + isinstance(rule, ByExample))
    if analysis.steered.steering.aim == Aim.SUMMARY and len(kept):
        share /= 2
        result = replace(result, rebuilder=_rebuilder(analysis, inputs, X, share))
    cloud = Cloud.of(X[:, ~inputs.categorical], share)
    return replace(result, usual=Usual(inputs, rule.n_usual, cloud))


def _having_told(predictor: P, data: Table) -> P:
    are_classes = isinstance(predictor, Rule) and predictor.linear.classes is not None
    are_classes |= isinstance(predictor, ByExample)
    return replace(predictor, told=Seen.of(predictor(data), are_classes))


def _sample(analysis: Analysis, columns: list[int], n_rows: int) -> np.ndarray:
    """Distinct rows, in random order."""
    prepared = analysis.fit.prepared
    return dense(prepared.raw[:, columns][prepared.raw_rows[:n_rows]]).astype(float)


def _rebuilder(analysis: Analysis, kept: Schema, X: np.ndarray, share: float) -> Rebuilder | None:
    scored, order = analysis.columns.scored, analysis.steered.ordering.order
    varying = order[np.isin(order, analysis.fit.prepared.unit.variables)].tolist()
    skipped = {*kept.places, analysis.columns.together and analysis.columns.together.name}
    wanted = (i for i in varying if scored[i].name not in skipped)
    places = sorted([i for i in wanted if len(scored[i].classes) <= MAX_ANSWERS][:MAX_REBUILT])
    Y = _sample(analysis, places, min(_MAX_ROWS, max(_MAX_CELLS // (len(places) + 1), 200)))
    is_known = np.isfinite(Y).any(axis=0)
    dropped = Schema(
        tuple(map(having_seen, scored.part(np.compress(is_known, places)), Y.T[is_known]))
    )
    return Rebuilder.learned(kept, X[: len(Y)], dropped, Y[:, is_known], share) if dropped else None


def halves_of(analysis: Analysis) -> Halves:
    """A subject cannot be held out whole if it is what is to be told."""
    together = analysis.columns.together
    if together and analysis.focused and together.name in analysis.choice.recipe.focus_on:
        return replace(analysis.halves, subjects=None)
    return analysis.halves


def _rule_of_groups(
    analysis: Analysis, schema: Schema, kept: np.ndarray, report: Reporter
) -> Rule | ByExample | None:
    """From the kept features. A panel says little of the groups, so the suggested stand in."""
    steered, fitted = analysis.steered, None
    if len(kept) and not analysis.focused:
        fitted, used = model_of_groups(steered, kept)
    if fitted is None:
        ordering = analysis.fit.select(UNSTEERED, report)
        fitted, used = model_of_groups(steered, ordering.order[: max(ordering.n_suggested, 1)])
    if isinstance(fitted, Neighbors):
        X = dense(analysis.fit.prepared.raw[:, used]).astype(float)
        return ByExample.of(fitted, schema.part(used), X, _SHARE_UNUSUAL / 2)
    return Rule.of(fitted, schema) if fitted else None
