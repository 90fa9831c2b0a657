"""Compares selectors on an Orange table, whose target is used for scoring only."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from .. import methods
from ..evaluation.experiment import Curve, Experiment
from ..methods.base import Selector
from ..progress import SILENT, Reporter
from .columns import Scorable, inspect_columns, to_matrix
from .notices import Notice, Unusable, counted, quoted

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
MEASURES = ("ACC", "NMI")


class Entry(NamedTuple):
    """A method with its defaults, or with one parameter changed."""

    method: str
    parameter: str = ""
    value: float = 0.0

    @property
    def label(self) -> str:
        change = f", {self.parameter} = {self.value:g}" if self.parameter else ""
        return METHODS[self.method] + change

    def selector(self) -> Selector:
        changed = {self.parameter: self.value} if self.parameter else {}
        return getattr(methods, self.method)(**changed)


@dataclass(frozen=True)
class Outcome:
    """An entry's curve, or one curve for each random ranking. Scores are in per cent."""

    curves: tuple[Curve, ...]

    @property
    def counts(self) -> tuple[int, ...]:
        return self.curves[0].counts

    @property
    def seconds(self) -> float:
        return self.curves[0].seconds

    def means(self, measure: str) -> np.ndarray:
        return self._values(measure.lower()).mean(axis=0)

    def deviations(self, measure: str) -> np.ndarray:
        """The standard deviation over k-means runs at each count."""
        return self._values(f"{measure.lower()}_std").mean(axis=0)

    def band(self, measure: str) -> tuple[np.ndarray, np.ndarray]:
        values = self._values(measure.lower())
        return values.min(axis=0), values.max(axis=0)

    def _values(self, field: str) -> np.ndarray:
        return 100 * np.array([[getattr(s, field) for s in curve.scores] for curve in self.curves])


@dataclass(frozen=True, eq=False)
class Labelled:
    """A table ready for comparing. Column i of `matrix.X` is `features[i]`."""

    features: tuple[ContinuousVariable | DiscreteVariable, ...]
    matrix: Scorable
    classes: np.ndarray
    notices: tuple[Notice, ...]

    def experiment(self, counts: range, n_runs: int, standardize: bool) -> Experiment:
        return Experiment(
            self.matrix.X,
            self.classes,
            counts=counts,
            n_runs=n_runs,
            standardize=standardize,
            categorical_features=self.matrix.categorical,
        )


def prepare(data: Table, report: Reporter = SILENT) -> Labelled:
    """Use the columns that the JGEFW widget would. Raises `Unusable`."""
    if not data.domain.has_discrete_class:
        raise Unusable(
            "Comparing needs one categorical target to score the selections against.\n"
            "Choose one in Select Columns; Discretize can turn a numeric target into categories."
        )
    columns = inspect_columns(data, report=report)
    matrix = to_matrix(columns)
    target = data.domain.class_var
    classes = data.get_column(target)[matrix.rows]
    unknown = np.isnan(classes)
    if len(np.unique(classes[~unknown])) < 2:
        raise Unusable(
            f"The target {quoted(target.name)} has fewer than two different values in these rows.\n"
            "Choose another target in Select Columns, or include rows of other classes."
        )
    notices = (*columns.notices, *matrix.notices)
    if unknown.any():
        text = f"k-means leaves out {counted(unknown.sum(), 'row')} with an unknown target."
        notices += (Notice("information", text),)
    features = tuple(data.domain.attributes[j] for j in columns.used)
    return Labelled(features, matrix, classes, notices)


def evaluate(experiment: Experiment, entry: Entry, report: Reporter = SILENT) -> Outcome:
    if entry.method == ALL:
        score = experiment.all_features(callback=report.relay)
        count = experiment.n_features
        return Outcome((Curve((count,), (tuple(range(count)),), (score,), 0.0),))
    if entry.method != RANDOM:
        return Outcome((experiment.evaluate(entry.selector(), callback=report.relay),))
    curves = []
    for seed in range(N_RANDOM_RANKINGS):
        share = report.part(seed / N_RANDOM_RANKINGS, (seed + 1) / N_RANDOM_RANKINGS)
        selector = methods.RandomFeatures(random_state=seed)
        curves.append(experiment.evaluate(selector, callback=share.relay))
    return Outcome(tuple(curves))


def results_table(outcomes: Mapping[Entry, Outcome], labelled: Labelled) -> Table:
    """One row for each entry and number of features."""
    labels = [entry.label for entry in outcomes]
    numbers = ("ACC", "ACC SD", "NMI", "NMI SD", "Seconds")
    domain = Domain(
        [
            DiscreteVariable("Method", labels),
            ContinuousVariable("Features", number_of_decimals=0),
            *(ContinuousVariable(name, number_of_decimals=2) for name in numbers),
        ],
        metas=[StringVariable("Selected")],
    )
    rows, selections = [], []
    for code, (entry, outcome) in enumerate(outcomes.items()):
        scores = [of(measure) for measure in MEASURES for of in (outcome.means, outcome.deviations)]
        is_baseline = entry.method in (ALL, RANDOM)
        for i, kept in enumerate(outcome.curves[0].features):
            seconds = np.nan if is_baseline else outcome.seconds
            rows.append([code, len(kept), *(score[i] for score in scores), seconds])
            names = () if is_baseline else (labelled.features[j].name for j in kept)
            selections.append([", ".join(names)])
    table = Table.from_numpy(domain, np.array(rows), metas=np.array(selections, dtype=object))
    table.name = "Selector Comparison"
    return table
