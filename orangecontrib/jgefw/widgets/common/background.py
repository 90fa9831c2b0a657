"""Background runs that hold on to nothing once they have ended."""

from collections.abc import Callable
from functools import partial
from typing import Any

from Orange.widgets.utils.concurrent import ConcurrentMixin, ConcurrentWidgetMixin, TaskState

from ...process_state import process_state_kept
from ...progress import Reporter, Stopped


class Releasing(ConcurrentMixin):
    """Orange's mixin keeps every run's future for as long as the widget lives. With it stays the
    run's result, or its exception and so the table and all working memory."""

    def start(self, task: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
        super().start(partial(_until_stopped, task), *args, **kwargs)
        self.task.watcher.done.connect(self.task.deleteLater)


class BackgroundMixin(Releasing, ConcurrentWidgetMixin):
    """The same for a widget, with its progress bar."""


def stoppable(state: TaskState) -> Reporter:
    return Reporter(lambda _: state.is_interruption_requested())


def _until_stopped(task: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Frees the memory at once, before the next run begins. A stopped run's result is not used."""
    try:
        with process_state_kept():
            return task(*args, **kwargs)
    except Stopped:
        return None
