"""All that the JGEFW widget knows. Its window, its outputs and its work are functions of this."""

from dataclasses import dataclass, replace
from typing import Any

from ...tables.recipe import DEFAULTS, Recipe
from ...tables.result.analysis import NO_DATA, Analysis


@dataclass(frozen=True, eq=False)
class State:
    """The window shows `analysis`, which follows `recipe`. The outputs show `output`, which
    follows `applied`. The two differ only while changes wait for Apply.
    """

    analysis: Analysis = NO_DATA
    recipe: Recipe = DEFAULTS
    output: Analysis = NO_DATA
    applied: Recipe = DEFAULTS
    is_stopped: bool = False

    @property
    def has_data(self) -> bool:
        return self.analysis.data is not NO_DATA.data

    @property
    def is_unfinished(self) -> bool:
        is_unchecked = not (self.analysis.is_checked or self.analysis.refusal)
        return self.has_data and (is_unchecked or self.lacks_options)

    @property
    def lacks_options(self) -> bool:
        return self.analysis.has_groups and self.analysis.options is None

    @property
    def is_fitting(self) -> bool:
        return self.is_unfinished and not (self.analysis.steered or self.is_stopped)

    @property
    def unanswered(self) -> Recipe | None:
        """The recipe to choose for next. The outputs come before the window."""
        for analysis, recipe in (self.output, self.applied), (self.analysis, self.recipe):
            is_unexplained = self.analysis.steered and not (
                analysis.explanation or analysis.obstacle
            )
            if self.has_data and (is_unexplained or not analysis.answers(recipe)):
                return recipe
        return None

    @property
    def unchecked(self) -> Analysis | None:
        """The analysis to check next, in the same order."""
        both = self.output, self.analysis
        return next((a for a in both if a.is_ranked and not a.is_checked), None)

    @property
    def is_output_ready(self) -> bool:
        """If not, widgets downstream should wait. A frozen choice does not wait for the fit."""
        is_ranked = self.output.is_ranked or (self.output.choice and self.output.obstacle)
        is_final = is_ranked or not (self.analysis.steered or self.is_fitting)
        can_go = is_final or self.applied.is_frozen
        return not self.has_data or bool(can_go and self.output.answers(self.applied))

    def updated(self, **changes: Any) -> "State":
        """An output that is complete stays, even if the window comes back to the same recipe."""
        state = replace(self, **changes)
        is_complete = state.output.answers(state.applied) and state.output.explanation
        is_applied = state.analysis.answers(state.applied)
        return replace(state, output=state.analysis) if is_applied and not is_complete else state
