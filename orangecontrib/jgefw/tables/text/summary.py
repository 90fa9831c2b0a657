"""What is lost, and a line on each group."""

import numpy as np

from ...evaluation.recovery import Recoverable
from ...tuning import SHALLOW_VALLEY, VALLEY_BETWEEN_GROUPS
from ..result.analysis import Analysis
from ..result.profiles import describe_groups

GROUP_TITLES = "Group", "Rows", "What sets it apart", "Stays together", "Stands apart"


def whole(table: Recoverable) -> str:
    """What the share is of, without its noun."""
    return f"the {table.counted.sum():,} {'related' if table.are_related else 'scored'}"


def loss(analysis: Analysis) -> str:
    explanation, table = analysis.explanation, analysis.recoverable
    if not (explanation and table):
        return "No share is given, since the columns look unrelated."
    dropped = np.setdiff1d(analysis.columns.features(np.flatnonzero(table.counted)), analysis.kept)
    if not len(dropped):
        return f"All of {whole(table)} features are kept."
    share = explanation.recovery.of_variable[dropped].mean()
    verb = "is" if len(dropped) == 1 else "are"
    return (
        f"Of {whole(table)} features, {len(dropped):,} {verb} dropped. "
        f"The kept ones recover {share:.0%} of what is dropped."
    )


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
