"""Everything that is known about one table so far. Each step replaces the whole."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from Orange.data import Domain, Table, Variable

from ...evaluation.grouping import Option
from ...evaluation.holdout import Figure, HeldOutTest
from ...evaluation.recovery import Recoverable
from ...evaluation.trials import Halves
from ...explanation.groups import Groups
from ...methods.fitting import Fit, SteeredFit
from ...ranking.steering import Aim
from ...relatedness.screen import Status
from ...tuning import NEAR_THE_TOP
from ..notices import Notice
from ..reading.columns import Columns, joined
from ..recipe import DEFAULTS, Recipe
from .choice import LATER, Choice, Explanation
from .focus import Focused
from .matrix import Scorable
from .positions import Positions

N_HALVES = 10
SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class Tested:
    choice: Choice
    figure: Figure | None


@dataclass(frozen=True, eq=False)
class Analysis:
    """Arrays and lists have an entry per feature of `data`, with NaN where there is no value.

    It was read and fitted by the `recipe`. The verdict's `p_value` comes with the fit, and so does
    `recoverable`, unless the columns look unrelated. `steered` is the latest that could be worked
    out. The `test` and what was `tested` come later, and may be of an earlier choice. Last come
    the `options` for the number of groups.
    """

    data: Table
    recipe: Recipe = DEFAULTS
    refusal: Notice | None = None
    columns: Columns = LATER
    positions: Positions | None = None
    matrix: Scorable = LATER
    fit: Fit = LATER
    steered: SteeredFit = LATER
    p_value: float = 0.0
    halves: Halves = LATER
    recoverable: Recoverable | None = None
    choice: Choice = LATER
    test: HeldOutTest | None = None
    tested: Tested | None = None
    options: Mapping[int, Option] | None = None

    @property
    def variables(self) -> Sequence[Variable]:
        return self.data.domain.attributes

    @property
    def kept(self) -> list[int]:
        return self.choice.kept if self.choice else []

    @property
    def is_ranked(self) -> bool:
        return bool(self.choice and self.choice.steered)

    @property
    def groups(self) -> Groups:
        return self.steered.groups

    @property
    def focused(self) -> Focused | None:
        """The focus that was asked for, once enough rows are known to go by it."""
        return self.choice.focus if self.is_ranked and self.steered.steering.focus else None

    @property
    def focus_name(self) -> str:
        """Of the column in focus, however few rows are known. It is empty if there is none."""
        return self.choice.focus.column.name if self.choice and self.choice.focus else ""

    @property
    def status(self) -> np.ndarray:
        """Of each used feature."""
        return self.fit.screening.status[: len(self.columns.used)]

    @cached_property
    def scores(self) -> np.ndarray:
        return self._per_feature(lambda: self.steered.ordering.scores)

    @cached_property
    def ranks(self) -> np.ndarray:
        ranks = np.full(len(self.variables), np.nan)
        if self.is_ranked:
            ranks[self.choice.order] = 1 + np.arange(len(self.choice.order))
        return ranks

    @cached_property
    def themes(self) -> np.ndarray:
        themes = self._per_feature(lambda: self.choice.key.themes.of)
        return np.where(themes < 0, np.nan, themes)

    @cached_property
    def signs(self) -> np.ndarray:
        return self._per_feature(lambda: self.choice.key.themes.sign)

    def _per_feature(self, values: Callable[[], np.ndarray]) -> np.ndarray:
        if self.is_ranked:
            return self.columns.per_feature(values())
        return np.full(len(self.variables), np.nan)

    @cached_property
    def notes(self) -> list[str]:
        return self._notes_but(set())

    @cached_property
    def own_notes(self) -> list[str]:
        return self._notes_but(self.columns.sharing if self.columns else set())

    def _notes_but(self, shared: set[int]) -> list[str]:
        """How a feature is read comes last, since a long order would hide the rest."""
        notes = [*self.explanation.notes] if self.explanation else [""] * len(self.variables)
        remarks, how = (self.columns.remarks, self.columns.how) if self.columns else ({}, {})
        for j in {*remarks, *how}:
            notes[j] = joined(notes[j], remarks.get(j), None if j in shared else how.get(j))
        return notes

    @property
    def explanation(self) -> Explanation | None:
        return self.choice.explanation if self.choice else None

    @property
    def is_short_form(self) -> bool:
        """A focus has its own first line, however the features are kept."""
        return self.is_ranked and self.choice.scales.are_tested and not self.choice.focus

    @property
    def is_summary(self) -> bool:
        return self.is_ranked and self.steered.steering.aim == Aim.SUMMARY

    @property
    def has_themes(self) -> bool:
        """They do not serve a focus, unless features are kept by them."""
        return self.is_ranked and (self.choice.recipe.is_per_theme or not self.choice.focus)

    @property
    def has_groups(self) -> bool:
        return bool(self.explanation and self.groups.count > 1 and self.choice.recipe.is_for_groups)

    @property
    def obstacle(self) -> Notice | None:
        """Why nothing is ranked: the table cannot be fitted, or the recipe cannot be followed."""
        return self.refusal or (self.choice.refusal if self.choice else None)

    @property
    def looks_unrelated(self) -> bool:
        return self.p_value > SIGNIFICANCE

    @property
    def is_noise(self) -> bool:
        """Unrelated columns may still tell one that is in focus."""
        return self.looks_unrelated and not self.focused

    @property
    def is_checked(self) -> bool:
        return bool(self.test and self.steered is self.test.steered)

    @property
    def is_tested(self) -> bool:
        return self.tested is not None and self.tested.choice is self.choice

    @property
    def figure(self) -> Figure | None:
        return self.tested.figure if self.tested and self.is_tested else None

    @property
    def staying(self) -> np.ndarray | None:
        """The share of each group that stays together, once these groups have been checked."""
        return self.test.staying if self.test and self.groups is self.test.steered.groups else None

    @cached_property
    def stability(self) -> np.ndarray:
        """Of the kept features alone, and not of those that are kept whatever the rows.

        Nor of noise, which is steadily kept if there is little else.
        """
        stability = np.full(len(self.variables), np.nan)
        if self.test and self.is_checked and self.is_ranked:
            kept = self.columns.fitted(self.kept)
            stability[self.columns.features(kept)] = self.test.rankings.stability(kept)[kept]
            noise = self.columns.used[self.status == Status.NOISE]
            if self.focused and self.figure and not self.figure.may_be_chance:
                noise = noise[self.scores[noise] < NEAR_THE_TOP]
            stability[[*self.choice.always, *noise]] = np.nan
        return stability

    def answers(self, recipe: Recipe) -> bool:
        return self.choice is not None and self.choice.recipe == recipe

    def with_choice(self, choice: Choice) -> "Analysis":
        return replace(self, steered=choice.steered or self.steered, choice=choice)

    def with_test(self, test: HeldOutTest) -> "Analysis":
        return self if self.is_checked else replace(self, test=test)


NO_DATA = Analysis(Table.from_domain(Domain([])))
