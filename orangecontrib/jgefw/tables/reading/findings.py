"""What a rule can find, and the record of what the rules before it found."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from Orange.data import Variable

from ..notices import Notice, Topic
from ..recipe import ReadAs, Reading, Recipe
from .cell_numbers import Kind
from .recoding import Recoding
from .schema import Role
from .summary import Labels, Summary

# The columns that the widgets add.
CLUSTER, SCORE, UNUSUAL = "Cluster", "{} score", "Unusual"
PROBABLE, CONFIDENCE, CHECK_NEXT = "Probable {}", "Confidence", "Check next"
ENDS = "Probable {} low", "Probable {} high"


@dataclass(frozen=True)
class LeftOut:
    """A column's fate. The user can overrule it if it is a guess."""

    column: int
    reason: str
    is_guess: bool = True
    role: Role = Role.UNUSED


@dataclass(frozen=True)
class Scored:
    """A column's fate. A recoding is always a guess; without one, the column is scored as it is."""

    column: int
    recoding: Recoding | None = None

    @property
    def is_guess(self) -> bool:
        return self.recoding is not None


@dataclass(frozen=True)
class Misreading:
    """A warning that the file was not read as its author meant. `note` is shown beside `column`.

    The first `n_header_rows` are not data.
    """

    text: str
    cure: str
    column: int | None = None
    note: str = ""
    n_header_rows: int = 0
    topic: Topic | None = None


@dataclass(frozen=True)
class Retyping:
    """`variable` stands in for the column. `examples` has a cell of each kind that it mends."""

    column: int
    variable: Variable
    note: str
    examples: Mapping[Kind, str]


@dataclass(frozen=True)
class Offer:
    """The user may want the answers in some `order`, or some values `missing`, or only to look."""

    column: int = field(compare=False)
    order: Labels = ()
    missing: Labels = ()
    note: str = "plain categories"


@dataclass(frozen=True)
class Together:
    """Rows that have the same of these `units` belong together. The column `name` may say so."""

    units: np.ndarray
    name: str = ""


Fate = LeftOut | Scored
Finding = Fate | Misreading | Notice | Retyping | Offer | Together


@dataclass
class Findings:
    """A guess outranks a certain fate until the user overrules it. With neither, it is scored."""

    recipe: Recipe
    retypings: dict[int, Retyping] = field(default_factory=dict)
    offers: dict[int, Offer] = field(default_factory=dict)
    certain: dict[int, Fate] = field(default_factory=dict)
    guesses: dict[int, Fate] = field(default_factory=dict)
    misreadings: list[Misreading] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    together: Together | None = None

    @cached_property
    def readings(self) -> dict[str | None, Reading]:
        return {own.column: own for own in self.recipe.readings if own.kind != ReadAs.PLAIN}

    @cached_property
    def overruled(self) -> set[str | None]:
        return {own.column for own in self.recipe.readings} - self.readings.keys()

    def add(self, finding: Finding) -> None:
        fate = self.certain.get(getattr(finding, "column", -1))
        if isinstance(fate, LeftOut) and fate.role in (Role.IN_FOCUS, Role.LEFT_OUT):
            return
        if isinstance(finding, Notice):
            self.notices.append(finding)
        elif isinstance(finding, Misreading):
            self.misreadings.append(finding)
        elif isinstance(finding, Retyping):
            self.retypings[finding.column] = finding
        elif isinstance(finding, Offer):
            self.offers.setdefault(finding.column, finding)
        elif isinstance(finding, Together):
            self.together = finding
        else:
            (self.guesses if finding.is_guess else self.certain).setdefault(finding.column, finding)

    def withdraw(self, overruled: Collection[int], left_out: Collection[int]) -> None:
        """How such columns would be read is moot, and so is any warning on the overruled."""
        self.misreadings = [m for m in self.misreadings if m.column not in overruled]
        self.notices = [notice for notice in self.notices if notice.feature not in overruled]
        for findings in self.guesses, self.retypings, self.offers:
            for j in findings.keys() & {*overruled, *left_out}:
                del findings[j]

    def has(self, topic: Topic) -> bool:
        return any(misreading.topic is topic for misreading in self.misreadings)

    def is_undecided(self, j: int) -> bool:
        return j not in self.certain and j not in self.guesses

    def undecided(self, columns: Mapping[int, Labels]) -> dict[int, Labels]:
        return {j: labels for j, labels in columns.items() if self.is_undecided(j)}

    def undecided_numeric(self, table: Summary) -> np.ndarray:
        numeric = np.flatnonzero(table.is_numeric)
        return numeric[~np.isin(numeric, [*self.certain, *self.guesses])]

    def scored(self, table: Summary, among: Collection[int] | None = None) -> np.ndarray:
        fates = (self.certain | self.guesses).values()
        left_out = [fate.column for fate in fates if isinstance(fate, LeftOut)]
        scored = np.setdiff1d(np.arange(table.X.shape[1]), left_out)
        return scored if among is None else np.intersect1d(scored, np.array([*among], dtype=int))

    @property
    def recodings(self) -> dict[int, Recoding]:
        guesses = self.guesses.items()
        return {j: f.recoding for j, f in guesses if isinstance(f, Scored) and f.recoding}
