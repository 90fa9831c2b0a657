"""What the dropped features take with them."""

import numpy as np

from ..result.analysis import Analysis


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
