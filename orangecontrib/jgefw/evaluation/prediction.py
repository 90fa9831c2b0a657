"""The model of a focus or of the groups, and what it tells of the rows that a trial held out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_softmax
from scipy.stats import t

from ..explanation.predictor import Amounts, Examples, Linear
from ..methods.fitting import SteeredFit
from ..preparation.encoding import Encoded
from ..preparation.overlap import columns_of, leading_columns
from ..progress import Reporter
from ..ranking.focus import Cases, Known
from .told import Told
from .trials import Trials

# A limit of time.
_MAX_TESTED = 500
# The factors on a model's scores that are tried. None is 0, which would change its answers.
_SHARPNESS = np.geomspace(0.01, 4, 60)


@dataclass(frozen=True)
class FittedModel:
    """A model of these `inputs`, which stand for some variables in the `cases`.

    19 in 20 numbers lie within its `reach` of the score.
    """

    linear: Linear
    inputs: Encoded
    cases: Cases
    reach: float = np.nan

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

    cases: Cases
    classes: np.ndarray

    @classmethod
    def of_focus(cls, steered: SteeredFit) -> "Prediction | None":
        cases = steered.fit.cases(steered.steering)
        return cls(cases, cases.columns[0].repeated_classes) if cases else None

    @classmethod
    def of_groups(cls, steered: SteeredFit) -> "Prediction":
        prepared = steered.fit.prepared
        labels = steered.groups.labels[prepared.rows]
        cases = Cases(prepared, prepared.raw_rows, (Known(1.0 * labels, True),), prepared.unit)
        return cls(cases, np.arange(labels.max() + 1))

    def model(self, kept: np.ndarray) -> FittedModel | None:
        """From all the known rows, unless none of the kept variables varies."""
        wanted = np.r_[self._adjusted, kept]
        inputs = self.cases.prepared.plain(self.cases.rows, np.sort(wanted))
        if not np.isin(kept, inputs.variable).any():
            return None
        inputs = inputs.columns(columns_of(inputs, inputs.places(wanted))[0])
        return FittedModel(_examples(self.cases).fit(inputs.matrix.dense()), inputs, self.cases)

    def calibrated(
        self, model: FittedModel, versions: list[Trials], count: int, report: Reporter
    ) -> FittedModel:
        """As sure as it is right in the least favorable of these versions of the trials."""
        if model.linear.classes is not None:
            sharpness = min(self._sharpness(trials, count, report) for trials in versions)
            return replace(model, linear=model.linear.times(sharpness))
        found = (self.told(trials, np.array([count]), report)[0] for trials in versions)
        error = max(told.usual_error(model.linear.is_logarithm) for told in found)
        return replace(model, reach=error * t.ppf(0.975, len(self.cases.columns[0].rows) - 1))

    def told(self, trials: Trials, counts: np.ndarray, report: Reporter) -> list[Told]:
        """For each count of features."""
        tested, guesses = [], []
        for cases, X, models in self._held_out(trials, counts, report):
            tested.append(cases)
            guesses.append([linear(X[:, : len(linear.slopes)]) for linear in models])
        cases, truth = np.concatenate(tested), self.cases.columns[0].values
        rows = self.cases.prepared.sampled[self.cases.rows[cases]]
        return [Told(rows, truth[cases], own, self.classes) for own in np.hstack(guesses)]

    def apparent(self, kept: np.ndarray) -> float:
        """The figure of the model on the rows that it learned from."""
        if (model := self.model(kept)) is None:
            return 0
        known = self.cases.columns[0]
        guess = model.linear(model.inputs.matrix.dense()[known.rows])
        return float(Told(known.rows, known.values[known.rows], guess, self.classes).shares.mean())

    def shares(self, trials: Trials, counts: np.ndarray, report: Reporter) -> np.ndarray:
        return np.array([told.shares for told in self.told(trials, counts, report)])

    def _sharpness(self, trials: Trials, count: int, report: Reporter) -> float:
        """The factor on the scores under which the classes that were held out are likeliest.

        This is temperature scaling. As in Platt's, a few right answers are no certainty.
        """
        known, likelihoods = self.cases.columns[0], np.zeros(len(_SHARPNESS))
        doubt = 2 / (len(known.rows) + 2)
        for cases, X, (linear,) in self._held_out(trials, np.array([count]), report):
            cases, scores = cases[:_MAX_TESTED], linear.scores(X[:_MAX_TESTED])
            wanted = (known.values[cases, None] == linear.classes) + doubt / scores.shape[1]
            wanted *= (
                Known(known.values[cases], True).weights[:, None] / wanted.sum(axis=1)[:, None]
            )
            likelihoods += (wanted * log_softmax(_SHARPNESS[:, None, None] * scores, 2)).sum((1, 2))
        return float(_SHARPNESS[likelihoods.argmax()])

    @property
    def _adjusted(self) -> np.ndarray:
        return np.flatnonzero(self.cases.prepared.adjusted)

    def _held_out(
        self, trials: Trials, counts: np.ndarray, report: Reporter
    ) -> Iterator[tuple[np.ndarray, np.ndarray, list[Linear]]]:
        """For each trial: the cases and inputs that were held out, and a model for each count."""
        known, adjusted = self.cases.columns[0], self._adjusted
        needed = np.unique(np.concatenate([adjusted, *(o[: counts[-1]] for _, o in trials)]))
        inputs = self.cases.prepared.plain(self.cases.rows, needed)
        for test, order in trials:
            X, widths = leading_columns(inputs, np.r_[adjusted, order], len(adjusted) + counts)
            examples, tested = _examples(self.cases.without(test)), known.rows[test[known.rows]]
            models = []
            for width in widths:
                report.stop_if_asked()
                models.append(examples.fit(X[:, :width]))
            yield tested, X[tested], models


def _examples(cases: Cases) -> Examples | Amounts:
    if cases.teacher is None:
        return Examples.of_groups(cases.columns[0])
    lesson = cases.lessons[0]
    return Examples.of(lesson) if lesson.known.is_categorical else Amounts(lesson)
