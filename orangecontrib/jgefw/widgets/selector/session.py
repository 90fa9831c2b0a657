"""The JGEFW widget's work, all of it in the background.

One worker fits the table and later checks the fit. Another turns the recipe into a choice and
measures it, so that a tick or a new count neither waits for the check nor interrupts the fit.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from AnyQt.QtCore import QObject, Signal
from Orange.data import Table
from Orange.widgets.utils.concurrent import TaskState

from ...evaluation.grouping import Option
from ...evaluation.holdout import HeldOutTest
from ...progress import Progress, Reporter, Terms
from ...tables import steps
from ...tables.recipe import Recipe
from ...tables.result.analysis import NO_DATA, Analysis, Tested
from ...tables.result.choice import LATER, Choice
from ..common.background import Releasing, stoppable
from .state import State

SECONDS_BETWEEN_REPORTS = 0.1
READING_SHARE = 0.05


class Session(QObject):
    changed = Signal()
    progressed = Signal(object)  # a Progress of the fit or the check
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.state = State()
        self.slow, self.quick = _Worker(self), _Worker(self)
        self.slow.answered.connect(self._on_result)
        self.quick.answered.connect(self._on_result)
        self.slow.failed.connect(self._on_failure)
        self.quick.failed.connect(self._on_failure_to_choose)

    def restart(self, data: Table | None, recipe: Recipe) -> None:
        self.slow.cancel()
        self.quick.cancel()
        table = NO_DATA.data if data is None else data
        analysis = Analysis(table, recipe.of_the_fit(table.domain))
        self.state = State(analysis, recipe, applied=recipe)
        if data is not None:
            self.slow.start(_fit, data, recipe)
        self.update()

    def update(self, **changes: Any) -> None:
        """Change the state, and do the work that it calls for."""
        self.state = state = self.state.updated(**changes)
        analysis, recipe = state.analysis, state.unanswered
        if recipe and (analysis.columns or not state.is_fitting):
            self.quick.work_on((recipe, analysis.steered is None), _choose, analysis, recipe)
        elif analysis.is_checked and analysis.explanation and not analysis.is_tested:
            self.quick.work_on(analysis.choice, lambda own: steps.measure(analysis, stoppable(own)))
        else:
            self.quick.cancel()
        if state.is_stopped:
            self.slow.cancel()
        elif not recipe and (unchecked := state.unchecked):
            self.slow.work_on(unchecked.steered, lambda own: steps.check(unchecked, _reporter(own)))
        elif not recipe and analysis.is_tested and state.lacks_options:
            self.slow.work_on(analysis.fit, lambda own: steps.compare(analysis, _reporter(own)))
        self.changed.emit()

    def shutdown(self) -> None:
        self.quick.cancel()
        self.slow.shutdown()
        self.quick.shutdown()
        self.state = State()

    def _on_result(
        self, result: Progress | Analysis | Choice | HeldOutTest | Tested | dict[int, Option]
    ) -> None:
        analysis, output = self.state.analysis, self.state.output
        if isinstance(result, Progress):
            self.progressed.emit(result)
        elif isinstance(result, Analysis):
            self.update(analysis=replace(result, choice=analysis.choice))
        elif isinstance(result, Choice):
            self.update(analysis=analysis.with_choice(result))
        elif isinstance(result, Tested):
            self.update(analysis=replace(analysis, tested=result))
        elif isinstance(result, dict):
            self.update(analysis=replace(analysis, options=result))
        else:
            self.update(analysis=analysis.with_test(result), output=output.with_test(result))

    def _on_failure(self, error: Exception) -> None:
        self.failed.emit(error)
        self.update(is_stopped=True)

    def _on_failure_to_choose(self, error: Exception) -> None:
        """Nothing is kept, and Start begins anew."""
        self.failed.emit(error)
        nothing = Choice(self.state.unanswered or self.state.recipe)
        analysis = replace(self.state.analysis, steered=LATER, choice=nothing)
        self.update(analysis=analysis, is_stopped=True)


class _Worker(QObject, Releasing):
    """Unlike Orange's own, it lets the handler of a result start the next task."""

    answered = Signal(object)  # in part or in full
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        QObject.__init__(self, parent)
        Releasing.__init__(self)

    def work_on(self, question: object, task: Callable[..., Any], *arguments: Any) -> None:
        """Start the task, unless the one that is running answers the same question."""
        if self.task is None or getattr(self.task, "question", None) != question:
            self.start(task, *arguments)
            self.task.question = question

    def on_partial_result(self, result: Any) -> None:
        self.answered.emit(result)

    def on_done(self, result: Any) -> None:
        """See `_on_task_done`."""

    on_exception = on_done

    def _on_task_done(self, future: Future) -> None:
        super()._on_task_done(future)
        if isinstance(error := future.exception(), Exception):
            self.failed.emit(error)
        else:
            self.answered.emit(future.result())


def _fit(data: Table, recipe: Recipe, state: TaskState) -> Analysis:
    report = _reporter(state)
    analysis = steps.read(data, recipe, report.part(0, READING_SHARE))
    state.set_partial_result(analysis)
    return steps.fit(analysis, recipe, report.part(READING_SHARE, 1))


def _choose(analysis: Analysis, recipe: Recipe, state: TaskState) -> Choice:
    return steps.choose(analysis, recipe, stoppable(state), state.set_partial_result)


def _reporter(state: TaskState) -> Reporter:
    reported_at = 0.0
    history: tuple[Terms, ...] = ()

    def callback(progress: Progress) -> bool:
        nonlocal reported_at, history
        is_first_iteration = bool(progress.history) and not history
        history = progress.history or history
        is_due = time.monotonic() > reported_at + SECONDS_BETWEEN_REPORTS
        if is_due or is_first_iteration:
            reported_at = time.monotonic()
            state.set_partial_result(replace(progress, history=history))
        return state.is_interruption_requested()

    return Reporter(callback)
