"""Compares selectors on an Orange table, whose target, if it has one, is used for scoring only."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from .. import methods
from ..evaluation.experiment import Experiment, Selections, kept_at_counts, report_shares
from ..evaluation.recovery import Recoverable
from ..progress import SILENT, Reporter
from .notices import Notice, counted, quoted
from .reading.columns import Columns, inspect_columns
from .result.matrix import Scorable, refuse_if_too_large, to_matrix

ALL = "AllFeatures"
RANDOM = "RandomFeatures"
N_RANDOM_RANKINGS = 10

# The keys are stored in workflows. All but ALL name a class in `methods`.
METHODS = {
    "JGEFW": "JGEFW",
    "LaplacianScore": "Laplacian Score",
    "MCFS": "MCFS",
    "UDFS": "UDFS",
    "NDFS": "NDFS",
    "RUFS": "RUFS",
    "JELSR": "JELSR",
    "DSRMR": "DSRMR-style",
    "KMeansANOVA": "k-means + ANOVA",
    "Variance": "Variance",
    RANDOM: "Random features",
    ALL: "All features",
}
SENSITIVITY = {
    "beta": (0.1, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5),
    "gamma": (0.1, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5),
    "spread": (0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0),
}
RECOVERED = "Recovered"
MEASURES = ("ACC", "NMI", RECOVERED)


class Entry(NamedTuple):
    """A method with its defaults, or with one parameter changed."""

    method: str
    parameter: str = ""
    value: float = 0.0

    @property
    def label(self) -> str:
        change = f", {self.parameter} = {self.value:g}" if self.parameter else ""
        return METHODS[self.method] + change

    @property
    def is_reference(self) -> bool:
        """Whether it is drawn to measure the others against, and has no selection to offer."""
        return self.method in (ALL, RANDOM)


@dataclass(frozen=True, eq=False)
class Outcome:
    """What an entry keeps at each count, and how that scores, in percent.

    `scores` and `spreads` have an array for each measure, with a row for each ranking: one, unless
    the rankings are random. A spread is the standard deviation over k-means runs.
    """

    features: Selections
    seconds: float
    scores: Mapping[str, np.ndarray]
    spreads: Mapping[str, np.ndarray]

    @property
    def counts(self) -> tuple[int, ...]:
        return tuple(map(len, self.features))

    def means(self, measure: str) -> np.ndarray:
        return self.scores[measure].mean(axis=0)

    def deviations(self, measure: str) -> np.ndarray:
        return self.spreads[measure].mean(axis=0)

    def band(self, measure: str) -> tuple[np.ndarray, np.ndarray]:
        return self.scores[measure].min(axis=0), self.scores[measure].max(axis=0)

    def text(self, measure: str, at: int | slice) -> str:
        """The score at one position among the counts, or its mean over several."""
        text = f"{self.means(measure)[at].mean():.1f}"
        if measure in self.spreads:
            text += f" ± {self.deviations(measure)[at].mean():.1f}"
        return text


@dataclass(frozen=True, eq=False)
class Comparable:
    """A table ready for comparing. Column i of `matrix.X` is `features[i]`."""

    features: tuple[ContinuousVariable | DiscreteVariable, ...]
    columns: Columns
    matrix: Scorable
    recoverable: Recoverable
    classes: np.ndarray | None
    notices: tuple[Notice, ...]

    @property
    def measures(self) -> tuple[str, ...]:
        return (RECOVERED,) if self.classes is None else MEASURES


def comparable_table(data: Table, report: Reporter = SILENT) -> Comparable:
    """Use the columns that the JGEFW widget would. Raises `Unusable`."""
    refuse_if_too_large(data)
    columns = inspect_columns(data, report=report.paused())
    matrix = to_matrix(columns)
    classes, remarks = _classes(data, matrix)
    notices = (*columns.notices, *matrix.notices, *remarks)
    recoverable = Recoverable.of_table(matrix.X, columns.scored.categorical, report)
    if not recoverable.are_related:
        text = "No feature is known to be related to another, so Recovered is a share of them all."
        notices += (Notice("information", text),)
    features = tuple(columns.data.domain.attributes[j] for j in columns.used)
    return Comparable(features, columns, matrix, recoverable, classes, notices)


def _classes(data: Table, matrix: Scorable) -> tuple[np.ndarray | None, list[Notice]]:
    """The classes, if k-means can be scored on them, and what the user should know of them."""
    instead = "With no classes to find, the measure is the share recovered."
    if not data.domain.has_discrete_class:
        cure = (
            "ACC and NMI need one categorical target. Choose one in Select Columns; "
            "Discretize can turn a numeric target into categories."
        )
        return None, [Notice("information", instead, cure)]
    target = data.domain.class_var
    classes = data.get_column(target)[matrix.rows]
    unknown = np.isnan(classes)
    if len(np.unique(classes[~unknown])) < 2:
        cause = (
            f"The target {quoted(target.name)} has fewer than two different values in these rows."
        )
        return None, [Notice("information", instead, cause)]
    text = f"k-means leaves out {counted(unknown.sum(), 'row')} with an unknown target."
    return classes, [Notice("information", text)] * bool(unknown.any())


def evaluate(
    entry: Entry,
    table: Comparable,
    counts: range,
    experiment: Experiment | None,
    report: Reporter = SILENT,
) -> Outcome:
    """By the share recovered, and also by k-means if there is an `experiment`."""
    rankings, seconds = _rankings(entry, table, counts, report.part(0, 0.4))
    selections = [kept for ranking in rankings for kept in ranking]

    def by_ranking(values: ArrayLike) -> np.ndarray:
        return 100 * np.reshape(values, (len(rankings), -1))

    recovered = np.ones(1)
    if entry.method != ALL:
        recovered = table.recoverable.shares(selections, report.part(0.4, 0.6))
    scores, spreads = {RECOVERED: by_ranking(recovered)}, {}
    if experiment:
        shares = report_shares(report.part(0.6, 1), len(selections))
        found = [experiment.score(kept, experiment.n_runs, next(shares)) for kept in selections]
        scores["ACC"], spreads["ACC"], scores["NMI"], spreads["NMI"] = map(
            by_ranking, np.transpose(found)
        )
    return Outcome(rankings[0], seconds, scores, spreads)


def _rankings(
    entry: Entry, table: Comparable, counts: range, report: Reporter
) -> tuple[list[Selections], float]:
    """What each of the entry's rankings keeps at each count, and the seconds of one fit."""
    X, categorical = table.matrix.X, table.columns.scored.categorical
    if entry.method == ALL:
        return [(tuple(range(X.shape[1])),)], 0.0
    changes = [{entry.parameter: entry.value} if entry.parameter else {}]
    if entry.method == RANDOM:
        changes = [{"random_state": seed} for seed in range(N_RANDOM_RANKINGS)]
    method, shares = getattr(methods, entry.method), report_shares(report, len(changes))
    found = [
        kept_at_counts(method(**changed), X, categorical, counts, next(shares))
        for changed in changes
    ]
    return [selections for selections, _ in found], found[0][1]


def results_table(outcomes: Mapping[Entry, Outcome], comparable: Comparable) -> Table:
    """One row for each entry and number of features."""
    by_kmeans = [measure for measure in comparable.measures if measure != RECOVERED]
    names = [name for measure in by_kmeans for name in (measure, f"{measure} SD")]
    columns = [
        DiscreteVariable("Method", [entry.label for entry in outcomes]),
        ContinuousVariable("Features", number_of_decimals=0),
        *(ContinuousVariable(n, number_of_decimals=2) for n in (*names, "Seconds", RECOVERED)),
    ]
    rows, selections = [], []
    for code, (entry, outcome) in enumerate(outcomes.items()):
        scores = [of(m) for m in by_kmeans for of in (outcome.means, outcome.deviations)]
        recovered = outcome.means(RECOVERED)
        seconds = np.nan if entry.is_reference else outcome.seconds
        for i, kept in enumerate(outcome.features):
            rows.append([code, len(kept), *(score[i] for score in scores), seconds, recovered[i]])
            named = () if entry.is_reference else kept
            selections.append([", ".join(comparable.features[j].name for j in named)])
    domain = Domain(columns, metas=[StringVariable("Selected")])
    table = Table.from_numpy(domain, np.array(rows), metas=np.array(selections, dtype=object))
    table.name = "Selector Comparison"
    return table
