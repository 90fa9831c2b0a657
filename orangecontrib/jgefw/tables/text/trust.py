"""How far the result can be trusted: the verdict, the steadiness of the choice, and the groups."""

import numpy as np

from ...ranking.focus import MAX_KNOWN
from ...relatedness.screen import Status
from ..notices import counted, listed, quoted
from ..result.analysis import Analysis
from .groups import grouping
from .headline import figure_line
from .themes import coverage, scales_basis

UNCHECKED = "The choice has not been tested."
_ALL_RELATED = "The features are related beyond chance, as in most real tables."
MAX_CLASSES_LISTED = 6
STEADY = 0.7


def trust(analysis: Analysis, if_untested: str = UNCHECKED) -> str:
    """The verdict, and unless it is a warning, how steady the choice is and what the rows form."""
    untested = "" if analysis.is_tested else if_untested
    if not analysis.is_ranked:
        return ""
    if analysis.choice.focus is not analysis.focused:
        return (
            f"Until then, the aim is to find structure. {figure_line(analysis)} {untested}".strip()
        )
    if analysis.is_short_form:
        return f"{_verdict(analysis)} {scales_basis(analysis)}"
    sentences = [
        _known_rows(analysis) or _verdict(analysis),
        _basis(analysis),
        _held_out(analysis),
    ]
    if not is_doubtful(analysis):
        sentences.append(_steadiness(analysis))
        sentences += [] if analysis.focused else [coverage(analysis)]
        sentences += [grouping(analysis)] if analysis.choice.recipe.is_for_groups else []
    return " ".join(filter(None, [*sentences, untested]))


def is_doubtful(analysis: Analysis) -> bool:
    if not analysis.is_ranked:
        return False
    if analysis.focused is None:
        return analysis.looks_unrelated or analysis.columns.is_drifting
    figure = analysis.figure
    return figure.may_be_chance if figure else len(analysis.focused.known.repeated_classes) == 1


def _known_rows(analysis: Analysis) -> str:
    """Under a focus, the prediction says more than whether the features are related."""
    if (focused := analysis.focused) is None:
        return ""
    n_known, n_rows = len(focused.known.rows), len(analysis.matrix.rows)
    rows = f"all {n_rows:,}" if n_known == n_rows else f"{n_known:,} of {n_rows:,}"
    used = f", of which {MAX_KNOWN:,} were used" if n_known > MAX_KNOWN else ""
    sentence = f"{quoted(focused.column.name)} is known in {rows} rows{used}."
    if not (
        analysis.figure and analysis.figure.told and len(classes := analysis.figure.told.classes)
    ):
        return sentence
    shares = analysis.figure.shares
    each = [
        f"{quoted(focused.label(classes[k]))} {shares[k]:.0%}"
        for k in shares.argsort(kind="stable")
    ]
    return f"{sentence} Right in each class: {listed(each, MAX_CLASSES_LISTED)}."


def _basis(analysis: Analysis) -> str:
    if analysis.figure and (analysis.choice.recipe.is_frozen or analysis.choice.marks):
        return "Your picks may owe something to these rows, so they cannot raise the figure."
    return ""


def _held_out(analysis: Analysis) -> str:
    together = analysis.columns.together
    if not (analysis.figure and together) or together.name in analysis.choice.recipe.focus_on:
        return ""
    which = (
        f"with the same {quoted(together.name)}"
        if together.name
        else "that follow or repeat each other"
    )
    return f"Rows {which} were held out together."


def _verdict(analysis: Analysis) -> str:
    status = analysis.status[analysis.status != Status.ADJUSTED]
    if analysis.looks_unrelated:
        return (
            "This table looks like unrelated columns: shuffled copies show as much structure "
            f"(p = {analysis.p_value:.2f}). Do not rely on the ranking."
        )
    if analysis.columns.is_drifting:
        return "The columns drift along the rows, so whether they are related cannot be told."
    if Status.RELATED in status:
        return _screen_result(status)
    if Status.UNTESTED in status:
        return f"{_ALL_RELATED} Single features were not tested for noise."
    return (
        "No feature stands out from noise, though the table has more structure than its "
        "shuffled copies. Treat the ranking with caution."
    )


def _screen_result(status: np.ndarray) -> str:
    n_related, n_noise = (int((status == kind).sum()) for kind in (Status.RELATED, Status.NOISE))
    if n_related == len(status):
        return _ALL_RELATED
    verb = "is" if n_related == 1 else "are"
    sentence = f"{n_related:,} of {len(status):,} scored features {verb} related beyond chance"
    if n_noise == 1:
        return f"{sentence}; one looks like noise."
    if n_noise:
        noise = "the rest" if n_related + n_noise == len(status) else f"{n_noise:,}"
        return f"{sentence}; {noise} look like noise."
    return f"{sentence}."


def ending(analysis: Analysis) -> str:
    iterations = counted(len(analysis.fit.history) - 1, "iteration")
    if analysis.fit.converged:
        return f"Settled after {iterations}."
    return f"Reached the limit of {iterations} before the weights settled."


def _steadiness(analysis: Analysis) -> str:
    shares = analysis.stability[~np.isnan(analysis.stability)]
    # A choice that does not follow the ranking is not unstable for missing its top.
    if not (analysis.choice.follows_order and len(shares)):
        return ""
    n_steady = int((shares >= STEADY - 1e-9).sum())
    if n_steady == len(shares):
        return "The choice is stable across samples of the rows."
    if not n_steady:
        return "The choice changes from one sample of the rows to another."
    verb = "is" if n_steady == 1 else "are"
    return f"Of the kept features, {n_steady:,} {verb} stable across samples of the rows."
