"""Runs an analysis in a widget's worker thread."""

import time
from collections.abc import Collection, Mapping
from typing import Any

from Orange.data import Table
from Orange.widgets.utils.concurrent import TaskState

from ...progress import Progress, Reporter
from ...tables.analysis import analyse

SECONDS_BETWEEN_DRAWS = 0.1


def run(
    data: Table, include: Collection[str], parameters: Mapping[str, Any], state: TaskState
) -> None:
    """Every result is a partial one: the objective's history so far, or an `Analysis`."""
    phase, drawn_at, n_drawn = "", 0.0, 0

    def callback(progress: Progress) -> bool:
        nonlocal phase, drawn_at, n_drawn
        if state.is_interruption_requested():
            return True
        state.set_progress_value(100 * progress.fraction)
        if progress.phase != phase:
            phase = progress.phase
            state.set_status(phase)
        if len(progress.history) > n_drawn and time.monotonic() > drawn_at + SECONDS_BETWEEN_DRAWS:
            drawn_at, n_drawn = time.monotonic(), len(progress.history)
            state.set_partial_result(progress.history)
        return False

    for analysis in analyse(data, include, parameters, Reporter(callback)):
        if state.is_interruption_requested():
            return
        state.set_partial_result(analysis)
