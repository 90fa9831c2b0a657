"""What each aim is judged by, on the rows that a trial held out.

A figure is a mean of shares: of a target's variance, or of each class's rows. `shares` gives a
row of them for each count of features, over all the trials.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from ..explanation.predictor import Examples, Linear, leading_columns
from ..linalg.arrays import even_sample
from ..methods.fitting import SteeredFit
from ..preparation.encoding import Encoded
from ..preparation.overlap import columns_of
from ..preparation.prepared import Prepared
from ..progress import Reporter
from ..ranking.focus import Cases, Known
from .recovery import Recoverable
from .splits import predicted_squares
from .trials import Trials

# Limits of time.
_MAX_TARGETS, _MAX_TESTED = 500, 500
# The factors on a model's scores that are tried. None is 0, which would change its answers.
_SHARPNESS = np.geomspace(0.01, 4, 60)


@dataclass(frozen=True)
class Regression:
    """Of `Y`, whose columns start a new share at `starts`. Those of kept `variables` are whole."""

    unit: Encoded
    Y: np.ndarray
    starts: np.ndarray
    variables: np.ndarray

    @classmethod
    def of_structure(cls, unit: Encoded, target: np.ndarray) -> "Regression":
        return cls(unit, target, np.zeros(1, dtype=int), np.full(1, -1))

    @classmethod
    def of_summary(cls, table: Recoverable) -> "Regression":
        counted = np.flatnonzero(table.counted)
        some = counted[even_sample(len(counted), _MAX_TARGETS)]
        targets = table.unit.columns(np.isin(table.unit.variable, some))
        return cls(table.unit, targets.matrix.dense(), targets.starts, targets.variables)

    def shares(self, trials: Trials, counts: np.ndarray, report: Reporter) -> np.ndarray:
        gained, totals = np.zeros((len(counts), len(self.starts))), np.zeros(len(self.starts))
        for test, order in trials:
            report.stop_if_asked()
            test, (X, widths) = test[: len(self.Y)], leading_columns(self.unit, order, counts)
            own = np.add.reduceat((self.Y[test] ** 2).sum(axis=0), self.starts)
            found = np.add.reduceat(predicted_squares(X, self.Y, [test], widths), self.starts, 1)
            gained += np.where([np.isin(self.variables, order[:k]) for k in counts], own, found)
            totals += own
        return (gained / np.maximum(totals, 1e-300)).clip(0, 1)


@dataclass(frozen=True)
class FittedModel:
    """A model of these `inputs`, which stand for some variables in some `rows` of the raw table."""

    linear: Linear
    inputs: Encoded
    rows: np.ndarray

    @property
    def variables(self) -> np.ndarray:
        return self.inputs.variables

    def points(self, variable: int, cases: np.ndarray) -> np.ndarray:
        """What one variable adds to the scores of some cases."""
        own = self.inputs.variable == variable
        return self.inputs.matrix.columns(own).dense()[cases] @ self.linear.slopes[own]


@dataclass(frozen=True)
class Prediction:
    """Of the first column of `cases`, by the model that a user would get.

    There is a share for each of the `classes`, or if there are none, one for a number.
    """

    prepared: Prepared
    cases: Cases
    classes: np.ndarray

    @classmethod
    def of_focus(cls, steered: SteeredFit) -> "Prediction | None":
        cases = steered.fit.cases(steered.steering)
        return (
            cls(steered.fit.prepared, cases, cases.columns[0].repeated_classes) if cases else None
        )

    @classmethod
    def of_groups(cls, steered: SteeredFit) -> "Prediction":
        prepared = steered.fit.prepared
        labels = steered.groups.labels[prepared.rows]
        places, known = np.arange(len(labels)), Known(labels.astype(float), True, is_balanced=False)
        nothing = np.empty((len(labels), 0))
        cases = Cases(prepared.raw_rows, places, prepared.unit, nothing, (known,))
        return cls(prepared, cases, np.arange(labels.max() + 1))

    def model(self, kept: np.ndarray, sharpness: float = 1) -> FittedModel | None:
        """From all the known rows, unless none of the kept variables varies."""
        known, wanted = self.cases.columns[0], np.r_[self._adjusted, kept]
        inputs = self.prepared.plain(self.cases.rows, np.sort(wanted))
        if not np.isin(kept, inputs.variable).any():
            return None
        inputs = inputs.columns(columns_of(inputs, inputs.places(wanted))[0])
        linear = Examples.of(known, self.cases.embedding).fit(inputs.matrix.dense())
        return FittedModel(linear.times(sharpness * known.unit), inputs, self.cases.rows)

    def sharpness(self, trials: Trials, count: int, report: Reporter) -> float:
        """The factor on the scores under which the classes that were held out are likeliest.

        This is temperature scaling. As in Platt's, a few right answers are no certainty.
        """
        likelihoods = np.zeros(len(_SHARPNESS))
        doubt = 2 / (len(self.cases.columns[0].rows) + 2)
        for truth, X, (linear,) in self._held_out(trials, np.array([count]), report):
            wanted = (truth[:, None] == linear.classes) * (1 - doubt) + doubt / len(
                linear.intercepts
            )
            scores = _SHARPNESS[:, None, None] * linear.scores(X[:_MAX_TESTED])
            scores += np.log(self.cases.columns[0].shares(np.asarray(linear.classes)))
            likelihoods += (wanted[:_MAX_TESTED] * log_softmax(scores, axis=2)).sum(axis=(1, 2))
        return float(_SHARPNESS[likelihoods.argmax()])

    def shares(self, trials: Trials, counts: np.ndarray, report: Reporter) -> np.ndarray:
        known, truths, guesses = self.cases.columns[0], [], []
        for truth, X, models in self._held_out(trials, counts, report):
            truths.append(truth)
            guesses.append([linear(X[:, : len(linear.slopes)]) for linear in models])
        truth, guess = np.concatenate(truths), np.hstack(guesses)
        if not known.is_categorical:
            errors = ((guess - truth) ** 2).mean(axis=1, keepdims=True)
            return (1 - errors / (truth.var() or 1e-300)).clip(0)
        members = truth[:, None] == self.classes
        return (guess == truth) @ (members / np.maximum(members.sum(axis=0), 1))

    @property
    def _adjusted(self) -> np.ndarray:
        return np.flatnonzero(self.prepared.adjusted)

    def _held_out(
        self, trials: Trials, counts: np.ndarray, report: Reporter
    ) -> Iterator[tuple[np.ndarray, np.ndarray, list[Linear]]]:
        """For each trial: the values and inputs that were held out, and a model for each count."""
        known, adjusted = self.cases.columns[0], self._adjusted
        needed = np.unique(np.concatenate([adjusted, *(o[: counts[-1]] for _, o in trials)]))
        inputs = self.prepared.plain(self.cases.rows, needed)
        for test, order in trials:
            X, widths = leading_columns(inputs, np.r_[adjusted, order], len(adjusted) + counts)
            examples = Examples.of(self.cases.without(test).columns[0], self.cases.embedding)
            tested, models = known.rows[test[known.rows]], []
            for width in widths:
                report.stop_if_asked()
                models.append(examples.fit(X[:, :width]))
            yield known.values[tested], X[tested], models
