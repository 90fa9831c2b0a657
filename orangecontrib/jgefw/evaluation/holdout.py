"""The one test of a choice: how well it gives its aim on rows that had no part in the choosing."""

from dataclasses import dataclass, replace

import numpy as np

from ..explanation.neighbors import Neighbors
from ..methods.fitting import SteeredFit
from ..progress import SILENT, Reporter
from ..ranking.steering import AUTO, Aim
from ..relatedness.screen import Status
from .grouping import ByNeighbors, teller_of_groups
from .prediction import FittedModel, Prediction
from .rechoosing import Rechosen
from .recovery import MAX_PREDICTORS, Recoverable
from .regression import Regression
from .splits import N_FOLDS
from .stability import Rankings
from .told import Told
from .trials import Halves, Trials

Scorer = Prediction | Regression

# Limits of time: further trials are used only until so many rows have been tested.
_ENOUGH_ROWS = 300
_COUNTS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 30, 45, 70, 100, 150, 220, 330])
_PANEL_COUNTS, _LONG_LIST = np.array([1, 2, 4, 8, 15, 30, 60, 120, 240]), 30


@dataclass(frozen=True)
class Figure:
    """What the best `count` of the kept features give, and as many `at_random`.

    It is the mean of the `shares`, and `likely` within a range. `in_groups` is the share of the
    rows that they put in the right group. Under a focus, it comes from what the known rows were
    `told` to be, and a `guess` is what it takes no feature to get.
    """

    count: int
    shares: np.ndarray
    at_random: float
    likely: tuple[float, float] | None = None
    told: Told | None = None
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

    `staying` has the share of each group that stays together, under the aim of structure.
    """

    steered: SteeredFit
    halves: Halves
    rankings: Rankings
    staying: np.ndarray | None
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
        staying = None if prediction else _staying(steered, halves, report.part(0.6, 0.9))
        rankings = Rankings.of(fit.prepared, steered.ordering.order, [own for _, own in resampled])
        test = cls(steered, halves, rankings, staying, rechosen, scorer, *np.empty((3, 0)))
        if scorer is None or not _most_tested(steered):
            return test
        counts, meanwhile = _counts_to_try(steered), report.paused(0.9)
        if table and steering.aim == Aim.SUMMARY and not prediction:
            counts = np.unique(counts.clip(max=max(table.counted.sum() - 1, 1)))
        some = slice(N_FOLDS if prediction else None)
        curves = [scorer.shares(own[some], counts, meanwhile) for own in rechosen.versions()]
        at_random = scorer.shares(test._random()[some], counts, meanwhile).mean(axis=1)
        return replace(
            test, counts=counts, curve=np.mean(curves, axis=2).min(axis=0), at_random=at_random
        )

    def figure(self, kept: np.ndarray, is_ranked: bool, report: Reporter = SILENT) -> Figure | None:
        """`kept` are the best of the ranking, or else a list that is tested as it is."""
        if self.scorer is None or not (count := min(len(kept), _most_tested(self.steered))):
            return None
        if isinstance(self.scorer, Regression) and np.isin(self.scorer.variables, kept).all():
            return None
        counts, steered = np.array([count]), self.steered
        versions = self.rechosen.versions(None if is_ranked else kept)

        at_random = float(self.scorer.shares(self._random(), counts, report).mean())

        def lowest(scorer: Scorer | ByNeighbors, n_trials: int | None = None) -> np.ndarray:
            found = (scorer.shares(trials[:n_trials], counts, report)[0] for trials in versions)
            return min(found, key=np.mean)

        if isinstance(scorer := self.scorer, Prediction):
            found = (scorer.told(trials, counts, report)[0] for trials in versions)
            told, guess = min(found, key=lambda own: own.shares.mean()), 0.0
            if len(scorer.classes):
                guess = 1 / len(scorer.classes)
            if steered.fit.prepared.adjusted.any():
                guess = max(guess, scorer.shares(versions[0], 0 * counts, report).mean())
            units = self.halves.units(scorer.cases.prepared, told.rows)
            likely = told.likely(units, scorer.apparent(kept[:count]))
            return Figure(count, told.shares, at_random, likely, told, guess)
        figure = Figure(count, lowest(scorer), at_random)
        if steered.groups.count < 2 or steered.steering.aim != Aim.STRUCTURE:
            return figure
        n_trials = 2 * (1 + _ENOUGH_ROWS // len(steered.fit.prepared.rows))
        by_group = lowest(teller_of_groups(steered, kept[:count]), n_trials)
        return replace(figure, in_groups=float(by_group[steered.groups.labels].mean()))

    def _random(self) -> Trials:
        """The related variables are spread evenly, or among much noise luck would decide."""
        status, rng, trials = self.steered.fit.screening.status, np.random.default_rng(0), []
        scored = np.flatnonzero(status > Status.CONSTANT)
        related, places = status[scored] == Status.RELATED, np.empty(len(scored))
        for shift, (test, _) in enumerate(self.rechosen.blind):
            offset = (shift + 0.5) / len(self.rechosen.blind)
            for kind, own in (related, offset), (~related, 1 - offset):
                places[kind] = (rng.permutation(kind.sum()) + own) / max(kind.sum(), 1)
            trials.append((test, scored[np.argsort(places)]))
        return trials


def model_of_groups(
    steered: SteeredFit, kept: np.ndarray
) -> tuple[FittedModel | Neighbors | None, np.ndarray]:
    """The model that `Figure.in_groups` tests, and for neighbors the variables that they have."""
    kept = kept[: _most_tested(steered)]
    teller = teller_of_groups(steered, kept)
    return teller.model(kept), teller.variables(kept) if isinstance(teller, ByNeighbors) else kept


def model_of_focus(
    steered: SteeredFit, halves: Halves, kept: np.ndarray, is_ranked: bool, report: Reporter
) -> FittedModel | None:
    """The model that `HeldOutTest.figure` tests. It is as sure as it is right."""
    if not len(kept) or (prediction := Prediction.of_focus(steered)) is None:
        return None
    kept = kept[: _most_tested(steered)]
    if (model := prediction.model(kept)) is None:
        return None
    rechosen = Rechosen.of(halves, steered.steering, report.paused(), N_FOLDS, N_FOLDS)
    versions = rechosen.versions(None if is_ranked else kept)
    return prediction.calibrated(model, versions, len(kept), report)


def _staying(steered: SteeredFit, halves: Halves, report: Reporter) -> np.ndarray | None:
    labels, steering = steered.groups.labels[steered.fit.prepared.rows], steered.steering
    if not labels.any():
        return np.ones(1)
    if steering.aim != Aim.STRUCTURE:
        return None
    asked = AUTO if steering.n_groups == AUTO else labels.max() + 1
    return halves.staying({asked: labels}, report)[asked]


def _counts_to_try(steered: SteeredFit) -> np.ndarray:
    counts = _PANEL_COUNTS if steered.steering.focus else _COUNTS
    last = counts.searchsorted(max(2 * steered.ordering.n_suggested, _LONG_LIST))
    return np.unique(counts[: last + 1].clip(max=_most_tested(steered)))


def _most_tested(steered: SteeredFit) -> int:
    unit = steered.fit.prepared.unit
    return min(len(unit.starts), MAX_PREDICTORS * len(unit.starts) // max(len(unit.variable), 1))
