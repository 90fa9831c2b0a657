"""The Compare Selectors widget's background work."""

from dataclasses import dataclass

from Orange.data import Table
from Orange.widgets.utils.concurrent import TaskState

from ...evaluation.experiment import Experiment, default_counts, report_shares
from ...methods import TooLarge
from ...progress import Progress, Reporter, Stopped
from ...tables.comparison import Comparable, Entry, Outcome, comparable_table, evaluate
from ...tables.notices import Notice


@dataclass(frozen=True)
class Protocol:
    """What every outcome depends on. `asked` is None when the counts are to suit the table."""

    asked: range | None
    n_runs: int
    standardize: bool

    def counts(self, n_features: int) -> range:
        """The counts asked for, cut to the table; if none is left, those that suit it."""
        asked = self.asked or range(0)
        possible = range(asked.start, min(asked.stop, n_features + 1), asked.step)
        return possible or default_counts(n_features)


def run(
    data: Table,
    comparable: Comparable | None,
    protocol: Protocol,
    entries: list[Entry],
    state: TaskState,
) -> None:
    """Send the `Comparable` table if it is not given, then each entry with its result."""

    def callback(progress: Progress) -> bool:
        state.set_progress_value(100 * progress.fraction)
        return state.is_interruption_requested()

    report = Reporter(callback)
    if comparable is None:
        comparable = comparable_table(data, report.paused())
        state.set_partial_result(comparable)
    counts = protocol.counts(len(comparable.features))
    matrix, experiment = comparable.matrix, None
    if comparable.classes is not None:
        experiment = Experiment(
            matrix.X,
            comparable.classes,
            counts=counts,
            n_runs=protocol.n_runs,
            standardize=protocol.standardize,
            categorical_features=comparable.columns.scored.categorical,
        )
    for entry, share in zip(entries, report_shares(report, len(entries)), strict=True):
        state.set_status(entry.label)
        result: Outcome | Notice
        try:
            result = evaluate(entry, comparable, counts, experiment, share)
        except Stopped:
            raise
        except TooLarge as error:
            result = Notice("warning", f"{entry.label} was skipped: too much data.", f"{error}")
        except Exception as error:  # one method's failure must not cost the others their results
            reason = f"{type(error).__name__}: {error}"
            result = Notice("warning", f"{entry.label} failed on this table.", f"{reason}")
        state.set_partial_result({entry: result})
