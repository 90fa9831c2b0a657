"""The steps from a table to its analysis: read, fit, choose, check, measure, compare."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from Orange.data import Table

from ..evaluation.assessment import CHECKING, verdict_of
from ..evaluation.grouping import Option, options
from ..evaluation.holdout import HeldOutTest
from ..evaluation.recovery import Recoverable, Recovery
from ..evaluation.trials import Halves
from ..progress import SILENT, Reporter
from .notices import Unusable
from .recipe import DEFAULTS, Recipe
from .result import selecting
from .result.analysis import N_HALVES, Analysis, Tested
from .result.choice import Choice, Explanation
from .result.learning import halves_of, with_result
from .result.profiles import matching_meta, profile_groups
from .text.notes import feature_notes

# Measuring recovery costs the features times the square of those kept. This much takes seconds.
SLOW_RECOVERY = 1e9


def read(data: Table, recipe: Recipe, report: Reporter = SILENT) -> Analysis:
    try:
        return selecting.read(data, recipe, report)
    except Unusable as error:
        return Analysis(data, recipe.of_the_fit(data.domain), error.notice)


def fit(analysis: Analysis, recipe: Recipe, report: Reporter = SILENT) -> Analysis:
    if analysis.refusal:
        return analysis
    try:
        analysis = selecting.fitted(analysis, report.part(0, 0.7))
    except Unusable as error:
        return replace(analysis, refusal=error.notice)
    fit, analysis = analysis.fit, with_halves(analysis)
    analysis = replace(analysis, p_value=verdict_of(fit, report.part(0.7, 0.8)))
    # A column that cannot be focused on must not cost the fit.
    steered = selecting.rank(analysis, replace(recipe, focus_on=()), report.part(0.8, 1)).steered
    if analysis.looks_unrelated:
        return replace(analysis, steered=steered)
    units = analysis.halves.units(fit.prepared, fit.prepared.rows)
    recoverable = Recoverable.of(fit.prepared, fit.screening, units)
    return replace(analysis, steered=steered, recoverable=recoverable)


def with_halves(analysis: Analysis) -> Analysis:
    together, rows = (
        analysis.columns.together,
        analysis.matrix.rows - analysis.columns.n_header_rows,
    )
    subjects = together.units[rows] if together else None
    return replace(
        analysis, halves=Halves.of(analysis.fit, N_HALVES, np.random.default_rng(0), subjects)
    )


def choose(
    analysis: Analysis,
    recipe: Recipe,
    report: Reporter = SILENT,
    preview: Callable[[Choice], None] | None = None,
) -> Choice:
    """If explaining the choice will be slow, `preview` gets it first."""
    choice, before = Choice(recipe), analysis.choice
    try:
        if analysis.steered:
            choice = selecting.rank(analysis, recipe, report.part(0, 0.3))
    except Unusable as error:
        choice = Choice(recipe, refusal=error.notice)
    choice = selecting.keep(analysis, choice)
    if not choice.steered:
        return choice
    choice = with_result(analysis.with_choice(choice), before, report.paused(0.3))
    is_slow = len(choice.kept) ** 2 * len(analysis.variables) > SLOW_RECOVERY
    if preview and (choice.focus or is_slow):
        preview(choice)
    analysis = analysis.with_choice(choice)
    return replace(choice, explanation=_explain(analysis, report.part(0.3, 1)))


def _explain(analysis: Analysis, report: Reporter) -> Explanation:
    columns, fit, groups = analysis.columns, analysis.fit, analysis.groups
    recovery, labels = Recovery.none(len(analysis.variables)), groups.labels
    if analysis.recoverable:
        found = analysis.recoverable.recover(columns.fitted(analysis.kept), report)
        sources = columns.per_feature(np.r_[columns.used, -1][found.mostly_from], -1)
        recovery = Recovery(columns.per_feature(found.of_variable), sources)
    depths: tuple[float, ...] = ()
    meta, notes = matching_meta(analysis), feature_notes(analysis, recovery)
    if not analysis.choice.recipe.is_for_groups:
        return Explanation(recovery, notes, labels, (), meta, depths)
    if fit.solved and groups.count > 1 and (rule := analysis.choice.result.groups):
        depths = (*fit.divider.valleys(labels[fit.prepared.rows]),)
        told = rule(columns.data)[analysis.matrix.rows]
        labels = np.nan_to_num(told, nan=groups.count).astype(int)
    return Explanation(
        recovery, notes, labels, profile_groups(analysis, labels, meta), meta, depths
    )


def check(analysis: Analysis, report: Reporter = SILENT) -> HeldOutTest:
    halves, report = halves_of(analysis), report.part(0, 1, CHECKING)
    return HeldOutTest.of(analysis.steered, halves, analysis.recoverable, report)


def measure(analysis: Analysis, report: Reporter = SILENT) -> Tested:
    """The figure of the kept features, once their ranking has been checked."""
    assert analysis.test
    choice, kept = analysis.choice, analysis.columns.fitted(analysis.kept)
    return Tested(choice, analysis.test.figure(kept, choice.follows_order, report))


def compare(analysis: Analysis, report: Reporter = SILENT) -> dict[int, Option]:
    return options(analysis.halves, report.part(0, 1, "Comparing numbers of groups"))


def analyze(data: Table, recipe: Recipe = DEFAULTS) -> Analysis:
    """Take every step at once, but for the last."""
    analysis = fit(read(data, recipe), recipe)
    analysis = analysis.with_choice(choose(analysis, recipe))
    if not analysis.is_ranked:
        return analysis
    analysis = analysis.with_test(check(analysis))
    return replace(analysis, tested=measure(analysis))
