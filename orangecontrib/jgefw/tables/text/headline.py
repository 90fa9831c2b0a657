"""The first line: how well the kept features give what they were chosen for."""

import numpy as np

from ...evaluation.holdout import Figure
from ..notices import named, quoted
from ..result.analysis import Analysis
from . import glossary
from .asking import amount
from .summary import loss, to_recover
from .themes import scales_line

# Ten random choices do not tell a smaller difference.
AS_WELL = 0.03
# With a wider range, the figure of the random choices is too unsure to compare with.
_NARROW = 0.1


def headline(analysis: Analysis) -> str:
    if (focus := analysis.choice.focus) and focus.lack:
        return focus.lack
    return scales_line(analysis.choice.scales) if analysis.is_short_form else figure_line(analysis)


def figure_line(analysis: Analysis) -> str:
    figure, n_kept = analysis.figure, len(analysis.kept)
    if not (analysis.is_ranked and n_kept):
        return "No features are kept."
    if figure is None:
        kept = f"{n_kept:,} of {len(analysis.variables):,} features {'are' if n_kept > 1 else 'is'}"
        if analysis.is_summary and analysis.recoverable and not len(to_recover(analysis)[0]):
            return f"{kept} kept. {loss(analysis)}"
        return f"{kept} kept{', from a table that looks like noise' * analysis.is_noise}."
    count, s = figure.count, "s" * (figure.count == 1)
    these, as_many = (
        (f"These {count:,} features", f"{count:,}") if count > 1 else ("This feature", "one")
    )
    if count < n_kept:
        these = f"Of these {n_kept:,} features, the {as_many} that could be tested"
    if analysis.focused and (adjusted := analysis.recipe.adjusted_in(analysis.data.domain)):
        these += f", together with {named(adjusted)},"
    claim = _claim(analysis, figure, s)
    has_rivals = count < len(analysis.columns.used)
    at_random = f"; {as_many} at random, {figure.at_random:.0%}" * has_rivals
    sentences = [f"{these} {claim}{at_random}."]
    if figure.in_groups is not None:
        they = "They" if count > 1 else "It"
        labels = analysis.explanation.labels if analysis.explanation else np.zeros(1)
        blank = float(np.mean(labels == analysis.groups.count))
        right = f"{they} put{s} {figure.in_groups * (1 - blank):.0%} of the rows in the right group"
        sentences.append(
            right + f"; {blank:.0%} have too many gaps for any" * (blank >= 0.01) + "."
        )
    if figure.told and analysis.focused and not analysis.focused.column.classes:
        sentences.append(
            f"The usual error is {amount(analysis.focused.column, figure.told.error)}."
        )
    is_a_choice = has_rivals and not figure.may_be_chance
    at_worst, at_best = figure.likely or (figure.value, figure.value)
    is_behind = at_best < figure.at_random - AS_WELL
    if is_a_choice and at_best - at_worst <= _NARROW and at_best <= figure.at_random + AS_WELL:
        sentences.append(
            f"Choosing at random does {'better' if is_behind else 'as well'} on average."
        )
    return " ".join(sentences)


def _claim(analysis: Analysis, figure: Figure, s: str) -> str:
    if analysis.focused and figure.likely:
        name, likely = (
            quoted(analysis.focused.column.name),
            "(likely {:.0%} to {:.0%})".format(*figure.likely),
        )
        if analysis.focused.column.classes:
            accuracy = f"{figure.value:.0%} accuracy, averaged over its classes"
            return f"tell{s} {name} with {accuracy} {likely}"
        return f"explain{s} {figure.value:.0%} of the variation in {name} {likely}"
    if analysis.is_summary:
        what = to_recover(analysis)[1] if figure.count == len(analysis.kept) else "the others"
        return f"recover{s} {figure.value:.0%} of {what}"
    return f"recover{s} {figure.value:.0%} of the table's structure"


def measure(analysis: Analysis) -> glossary.Measure:
    if analysis.focused:
        return glossary.ACCURACY if analysis.focused.column.classes else glossary.VARIATION
    return glossary.RECOVERED if analysis.is_summary else glossary.STRUCTURE
