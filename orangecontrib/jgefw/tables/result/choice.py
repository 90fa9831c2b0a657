"""Which features are kept, and what that means. Choosing anew needs no refit."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from Orange.data import Table, Variable

from ...evaluation.recovery import Recovery
from ...methods.fitting import SteeredFit
from ...ranking.steering import Mark
from ..notices import Notice
from ..recipe import Recipe
from .focus import Focused
from .key import Key
from .model import ResultModel
from .result import Result
from .short_form import Scales

# In a field that a later step fills.
LATER: Any = None


@dataclass(frozen=True, eq=False)
class Profile:
    """A number or one answer of a `column`, with an entry for each group.

    `typical` is the mean or the share, and `overall` that of all rows. `shifts` are the distances
    from all rows, and `spreads` a number's standard deviations, both in those of all rows. `traits`
    are the shifts in words. `exact` marks the groups that have one value of a measurement.
    A column that only `describes` had no part in the groups, and one that `tells` sets them apart.
    """

    column: str
    name: str
    overall: str
    typical: list[str]
    shifts: np.ndarray
    traits: list[str]
    exact: np.ndarray
    spreads: np.ndarray | None = None
    role: str = ""
    describes: bool = False
    tells: bool = False


@dataclass(frozen=True, eq=False)
class Explanation:
    """`labels` has each scored row's Cluster, or the number after the last if it has none.

    `valleys` has, for each group, how much emptier it is between that and its neighbors.
    """

    recovery: Recovery
    notes: list[str]
    labels: np.ndarray
    profiles: tuple[Profile, ...]
    matching_meta: Variable | None
    valleys: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Choice:
    """The answer to a `recipe`, or the `refusal` to follow it. Features are given by their index.

    A frozen choice needs no fit, and may end at `reduced`. Otherwise `order` has the scored
    features, best first, and any other that is always kept. Those `allowed` may be kept.
    The `explanation` may come a little later than the `result`.
    """

    recipe: Recipe
    kept: list[int] = field(default_factory=list)
    reduced: Table | None = None
    refusal: Notice | None = None
    steered: SteeredFit = LATER
    focus: Focused | None = None
    marks: Mapping[int, Mark] = field(default_factory=dict)
    key: Key = LATER
    order: np.ndarray = LATER
    allowed: np.ndarray = LATER
    n_suggested: int = 0
    follows_order: bool = False
    scales: Scales = Scales()
    result: Result = LATER
    model: ResultModel | None = None
    explanation: Explanation | None = None

    @property
    def always(self) -> list[int]:
        return [j for j, mark in self.marks.items() if mark == Mark.ALWAYS]
