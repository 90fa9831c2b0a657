"""The one test of a choice: how well it gives its aim on rows that had no part in the choosing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..explanation.predictor import counts_to_try
from ..methods.fitting import SteeredFit
from ..progress import SILENT, Reporter
from ..ranking.steering import Aim
from ..relatedness.screen import Status
from .rechoosing import Rechosen
from .recovery import MAX_PREDICTORS, Recoverable
from .scorers import FittedModel, Prediction, Regression
from .splits import N_FOLDS
from .stability import Rankings
from .trials import Halves

Scorer = Prediction | Regression

# Limits of time: further trials are used only until so many rows have been tested.
_ENOUGH_ROWS = 300
# The normal quantile of a 95% range. Folds share their training rows, so their mean varies a third
# more than that of independent tests does.
_Z_95 = 1.96 * np.sqrt(4 / 3)


@dataclass(frozen=True)
class Figure:
    """What the best `count` of the kept features give, and as many `at_random`.

    It is the mean of the `shares`, and `likely` within a range. `in_groups` is the share of the
    rows that they put in the right group. Under a focus, the shares are those of any `classes`,
    and a `guess` is what it takes no feature to get.
    """

    count: int
    shares: np.ndarray
    at_random: float
    likely: tuple[float, float] | None = None
    classes: Sequence[float] = ()
    guess: float = 0
    in_groups: float | None = None

    @property
    def value(self) -> float:
        return float(self.shares.mean())

    @property
    def may_be_chance(self) -> bool:
        return bool(self.likely and self.likely[0] <= self.guess)


@dataclass(frozen=True, eq=False)
class HeldOutTest:
    """The `curve` has the figure at some `counts`, and `at_random` that of random features.

    `staying` has the share of each group that stays together.
    """

    steered: SteeredFit
    halves: Halves
    rankings: Rankings
    staying: np.ndarray
    rechosen: Rechosen
    scorer: Scorer | None
    counts: np.ndarray
    curve: np.ndarray
    at_random: np.ndarray

    @classmethod
    def of(
        cls, steered: SteeredFit, halves: Halves, table: Recoverable | None, report: Reporter
    ) -> "HeldOutTest":
        """Without a `table` worth recovering, only a focus has a figure."""
        fit, steering = steered.fit, steered.steering
        resampled = halves.trials(steering, report.part(0, 0.6))
        scorer: Scorer | None = None
        if prediction := Prediction.of_focus(steered):
            # A model from half of a few known rows would be far worse than the user's.
            n_trials = N_FOLDS * (1 + (len(prediction.cases.columns[0].rows) < _ENOUGH_ROWS))
            rechosen = Rechosen.of(halves, steering, report.paused(0.6), N_FOLDS, n_trials)
            scorer = None if len(prediction.classes) == 1 else prediction
        else:
            rechosen = Rechosen.of(halves, steering, report.paused(0.6))
            if table and fit.solved and steering.aim == Aim.SUMMARY:
                scorer = Regression.of_summary(table)
            elif table and fit.solved:
                scorer = Regression.of_structure(fit.prepared.unit, fit.solved.target)
        staying = halves.staying(steered.groups.labels[fit.prepared.rows], report.part(0.6, 0.9))
        rankings = Rankings.of(fit.prepared, steered.ordering.order, [own for _, own in resampled])
        test = cls(steered, halves, rankings, staying, rechosen, scorer, *np.empty((3, 0)))
        if scorer is None or not _most_tested(steered):
            return test
        counts = counts_to_try(2 * steered.ordering.n_suggested, _most_tested(steered))
        meanwhile = report.paused(0.9)
        curves = [scorer.shares(own, counts, meanwhile).mean(axis=1) for own in rechosen.versions()]
        at_random = test._random(scorer, counts, meanwhile)
        return replace(test, counts=counts, curve=np.min(curves, axis=0), at_random=at_random)

    def figure(self, kept: np.ndarray, is_ranked: bool, report: Reporter = SILENT) -> Figure | None:
        """`kept` are the best of the ranking, or else a list that is tested as it is."""
        if self.scorer is None or not (count := min(len(kept), _most_tested(self.steered))):
            return None
        counts, steered = np.array([count]), self.steered
        versions = self.rechosen.versions(None if is_ranked else kept)

        def lowest(scorer: Scorer, n_trials: int | None = None) -> np.ndarray:
            found = (scorer.shares(trials[:n_trials], counts, report)[0] for trials in versions)
            return min(found, key=np.mean)

        shares = lowest(self.scorer)
        figure = Figure(count, shares, float(self._random(self.scorer, counts, report)[0]))
        if isinstance(self.scorer, Prediction):
            classes, likely = self.scorer.classes.tolist(), self._likely(self.scorer, figure.value)
            guess = 1 / len(classes) if classes else 0
            if steered.fit.prepared.adjusted.any():
                guess = max(guess, self.scorer.shares(versions[0], 0 * counts, report).mean())
            return replace(figure, likely=likely, classes=classes, guess=guess)
        if steered.groups.count < 2 or steered.steering.aim != Aim.STRUCTURE:
            return figure
        n_trials = 2 * (1 + _ENOUGH_ROWS // len(steered.fit.prepared.rows))
        by_group = lowest(Prediction.of_groups(steered), n_trials)
        return replace(figure, in_groups=float(by_group[steered.groups.labels].mean()))

    def _random(self, scorer: Scorer, counts: np.ndarray, report: Reporter) -> np.ndarray:
        """The related variables are spread evenly, or among much noise luck would decide."""
        status, rng, trials = self.steered.fit.screening.status, np.random.default_rng(0), []
        scored = np.flatnonzero(status > Status.CONSTANT)
        related, places = status[scored] == Status.RELATED, np.empty(len(scored))
        for shift, (test, _) in enumerate(self.rechosen.blind):
            offset = (shift + 0.5) / len(self.rechosen.blind)
            for kind, own in (related, offset), (~related, 1 - offset):
                places[kind] = (rng.permutation(kind.sum()) + own) / max(kind.sum(), 1)
            trials.append((test, scored[np.argsort(places)]))
        return scorer.shares(trials, counts, report).mean(axis=1)

    def _likely(self, scorer: Prediction, value: float) -> tuple[float, float]:
        """A 95% range: Wilson's for an accuracy, and Fisher's for a share of variance.

        Rows that belong together count once.
        """
        known, units = scorer.cases.columns[0], self.halves.units[scorer.cases.place]
        if not known.is_categorical:
            reach = _Z_95 / np.sqrt(max(len(np.unique(units[known.rows])) - 3, 1e-9))
            center = np.arctanh(np.sqrt(min(value, 1 - 1e-12)))
            return tuple(np.tanh([max(center - reach, 0), center + reach]) ** 2)
        sizes = np.array([len(np.unique(units[known.values == own])) for own in scorer.classes])
        doubt = _Z_95**2 * (1 / sizes).sum() / len(sizes) ** 2
        reach = np.sqrt(doubt * value * (1 - value) + doubt**2 / 4)
        return (value + doubt / 2 - reach) / (1 + doubt), (value + doubt / 2 + reach) / (1 + doubt)


def model_of_groups(steered: SteeredFit, kept: np.ndarray) -> FittedModel | None:
    """The model that `Figure.in_groups` tests."""
    return Prediction.of_groups(steered).model(kept[: _most_tested(steered)])


def model_of_focus(
    steered: SteeredFit, halves: Halves, kept: np.ndarray, is_ranked: bool, report: Reporter
) -> FittedModel | None:
    """The model that `HeldOutTest.figure` tests. It is as sure as it is right."""
    if not len(kept) or (prediction := Prediction.of_focus(steered)) is None:
        return None
    kept = kept[: _most_tested(steered)]
    if not prediction.cases.columns[0].is_categorical:
        return prediction.model(kept)
    rechosen = Rechosen.of(halves, steered.steering, report.paused(), N_FOLDS, N_FOLDS)
    versions = rechosen.versions(None if is_ranked else kept)
    sharpness = min(prediction.sharpness(trials, len(kept), report) for trials in versions)
    return prediction.model(kept, sharpness)


def _most_tested(steered: SteeredFit) -> int:
    unit = steered.fit.prepared.unit
    return min(len(unit.starts), MAX_PREDICTORS * len(unit.starts) // max(len(unit.variable), 1))
