"""All that the user chose, by name. Every field is saved in workflows and in pickles."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from Orange.data import Domain

from ..methods.jgefw import JGEFW
from ..ranking.steering import AUTO, Aim, Mark
from ..stored import Stored
from .any_table import feature_indices

FOCUS = "focus"
PER_THEME, FROZEN = "themes", "frozen"


class ReadAs(StrEnum):
    ORDERED = "ordered"
    CATEGORIES = "categories"
    NUMBERS = "numbers"
    TICKS = "ticks"
    PLAIN = "plain"  # as Orange read it, whatever we would guess


@dataclass(frozen=True)
class Reading(Stored):
    """Without a `column`, the `order` holds for every feature that has these answers."""

    column: str | None
    kind: ReadAs
    order: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


@dataclass(frozen=True)
class FrozenFeature(Stored):
    name: str
    kind: str


@dataclass(frozen=True)
class Landmark(Stored):
    """A group's `mean` of a feature or of one answer, in whose `unit` the next group was 1 away."""

    feature: str
    answer: str | None
    mean: float
    unit: float


@dataclass(frozen=True)
class GroupName(Stored):
    name: str
    landmarks: tuple[Landmark, ...]


@dataclass(frozen=True)
class OwnTheme(Stored):
    """A theme that was found is `known_by` its members, and turned by most of their `signs`.

    Without a `name`, the items that were `moved` there are in no theme. The signs that the user
    `fixed` hold whatever the answers say. Beside one that `is_pasted`, no unchanged theme counts.
    It `is_amended` once items have come or gone. A frozen theme keeps the `ends` of its ratings.
    """

    name: str | None = ""
    known_by: tuple[str, ...] = ()
    moved: tuple[str, ...] = ()
    signs: tuple[tuple[str, int], ...] = ()
    fixed: tuple[tuple[str, int], ...] = ()
    is_pasted: bool = False
    is_amended: bool = False
    ends: tuple[float, ...] = ()

    @property
    def is_changed(self) -> bool:
        return bool(self.name or self.moved or self.signs or self.fixed)


@dataclass(frozen=True)
class RowKey(Stored):
    """How a row is found again: by any `name`, and some `cells`. Each comes with its column.

    The `checksums` are of the features' names, and of the whole row. Of several equal rows, it is
    the one whose `turn` it is.
    """

    name: tuple[str, str] | None
    cells: tuple[tuple[str, str], ...]
    checksums: tuple[int, int]
    turn: int = 0


@dataclass(frozen=True)
class Typed(Stored):
    """Without a `value`, the row was passed over."""

    column: str
    row: RowKey
    value: str


@dataclass(frozen=True)
class Recipe(Stored):
    """`focus_on` overrides the `aim`, which is FOCUS as soon as a column is awaited.

    `count` is a number, AUTO, PER_THEME or FROZEN. The `frozen` list outlasts a change of that,
    and `is_frozen_form` if it was chosen per theme. `advanced` has JGEFW's other parameters.
    The columns that the user `started` need not be in the table. What was `typed` is in its order.
    """

    aim: str = Aim.STRUCTURE.value
    focus_on: tuple[str, ...] = ()
    count: int | str = AUTO
    n_per_theme: int = 1
    frozen: tuple[FrozenFeature, ...] = ()
    is_frozen_form: bool = False
    marks: Mapping[str, Mark] = field(default_factory=dict)
    n_groups: int | str = AUTO
    group_names: tuple[GroupName, ...] = ()
    n_themes: int | str = AUTO
    own_themes: tuple[OwnTheme, ...] = ()
    readings: tuple[Reading, ...] = ()
    adjust_for: tuple[str, ...] = ()
    adjust_size: bool = False
    merge_bunches: bool = True
    advanced: Mapping[str, Any] = field(default_factory=dict)
    started: tuple[str, ...] = ()
    typed: tuple[Typed, ...] = ()

    @property
    def is_frozen(self) -> bool:
        return self.count == FROZEN

    @property
    def listed(self) -> set[str]:
        """The names that are kept whatever the table."""
        return {own.name for own in self.frozen if self.is_frozen}

    @property
    def is_per_theme(self) -> bool:
        return self.is_frozen_form if self.is_frozen else self.count == PER_THEME

    @property
    def is_for_groups(self) -> bool:
        """The other jobs have no use for them, though Annotated Data has them all the same."""
        return not (self.focus_on or self.aim == Aim.SUMMARY or self.is_per_theme)

    def marked(self, mark: Mark) -> tuple[str, ...]:
        return tuple(name for name, own in self.marks.items() if own == mark)

    @property
    def steering_marks(self) -> dict[str, Mark]:
        """Without those on what is never kept anyway."""
        moot = {*self.focus_on, *self.adjust_for, *self.marked(Mark.EXCLUDE)}
        return {name: mark for name, mark in self.marks.items() if name not in moot}

    @property
    def own_columns(self) -> tuple[str, ...]:
        """Those that exist even if the table lacks them."""
        return tuple(dict.fromkeys([*self.started, *(own.column for own in self.typed)]))

    def adjusted_in(self, domain: Domain) -> tuple[str, ...]:
        return tuple(name for name in self.adjust_for if name in domain)

    def selector(self) -> JGEFW:
        """What fits the table. The rest of the recipe steers that fit."""
        selector = JGEFW(adjust_size=self.adjust_size, merge_bunches=self.merge_bunches)
        return selector.set_params(n_clusters=self.n_groups, **self.advanced)

    def of_the_fit(self, domain: Domain) -> "Recipe":
        """Only what takes a new fit of such a table if it changes."""
        # Text may be read as a feature. A focus on another meta, or on a target, shapes nothing.
        present = (domain[name] for name in self.focus_on if name in domain)
        focus_on = tuple(v.name for v in present if v.is_string or v in domain.attributes)
        # Only the paper's own target depends on the number of groups.
        n_groups = AUTO if self.advanced.get("weighted_target", True) else self.n_groups
        marks = dict.fromkeys(self.marked(Mark.EXCLUDE), Mark.EXCLUDE)
        moot = {*self.focus_on, *self.started} - {*focus_on, *self.adjust_for}
        moot -= {*feature_indices(domain, moot)}
        readings = tuple(own for own in self.readings if own.column not in moot)
        same = "adjust_for", "adjust_size", "merge_bunches", "advanced"
        fitted = Recipe(**{name: getattr(self, name) for name in same})
        return replace(fitted, focus_on=focus_on, marks=marks, n_groups=n_groups, readings=readings)


DEFAULTS = Recipe()
