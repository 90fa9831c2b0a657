"""What is lost, and a line on each group."""

import numpy as np

from ...tuning import SHALLOW_VALLEY, VALLEY_BETWEEN_GROUPS
from ..result.analysis import Analysis
from ..result.profiles import describe_groups

GROUP_TITLES = "Group", "Rows", "What sets it apart", "Stays together", "Stands apart"


def to_recover(analysis: Analysis) -> tuple[np.ndarray, str]:
    """The dropped features that count toward a share, and what to call them."""
    assert analysis.recoverable
    counted = analysis.columns.features(np.flatnonzero(analysis.recoverable.counted))
    dropped = np.setdiff1d(counted, analysis.kept)
    kind = "related " if analysis.recoverable.are_related else "scored "
    if len(dropped) + len(analysis.kept) == len(analysis.variables):
        kind = ""
    if len(dropped) > 1:
        return dropped, f"the {len(dropped):,} {kind}features that are dropped"
    if len(dropped):
        return dropped, f"the one {kind}feature that is dropped"
    return dropped, f"No {kind}feature is dropped"


def loss(analysis: Analysis) -> str:
    """A summary has been tested for this very share, and gives no second one."""
    if not (analysis.explanation and analysis.recoverable):
        return "No share is given, since the columns look unrelated."
    dropped, words = to_recover(analysis)
    if not len(dropped):
        return f"{words}, so there is nothing to recover."
    share = analysis.explanation.recovery.of_variable[dropped].mean()
    if analysis.is_summary and analysis.figure:
        share = analysis.figure.value
    return f"The kept features recover {share:.0%} of {words}."


def summarize_groups(analysis: Analysis) -> list[tuple[str, ...]]:
    """Under the `GROUP_TITLES`. How well a group stays together is blank until it is known."""
    explanation, staying = analysis.explanation, analysis.staying
    if explanation is None or not analysis.has_groups:
        return []
    sizes = np.bincount(explanation.labels, minlength=analysis.groups.count)
    sentences = describe_groups(analysis, explanation.labels, explanation.profiles)
    return [
        (
            analysis.choice.result.group_names[g],
            f"{sizes[g]:,} ({_percent(sizes[g] / sizes.sum())})" if sizes[g] else "0",
            sentence,
            "" if staying is None else f"{staying[g]:.0%}",
            apartness(explanation.valleys[g]),
        )
        for g, sentence in enumerate(sentences)
    ]


def _percent(share: float) -> str:
    return "under 1%" if share < 0.005 else "over 99%" if share >= 0.995 else f"{share:.0%}"


def apartness(valley: float) -> str:
    return ("no", "loosely", "clearly")[
        int(valley > SHALLOW_VALLEY) + int(valley > VALLEY_BETWEEN_GROUPS)
    ]
