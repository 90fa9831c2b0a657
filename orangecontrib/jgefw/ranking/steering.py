"""All that may be asked of a finished fit, by the places of its columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from .focus import Focus

AUTO = "auto"


class Aim(StrEnum):
    STRUCTURE = "structure"
    SUMMARY = "summary"


class Mark(StrEnum):
    """Each value is also the name of a parameter, and is saved in workflows."""

    ALWAYS = "always"
    NEVER = "never"
    EXCLUDE = "exclude"  # of tables alone: it acts on their reading, and so takes a new fit


@dataclass(frozen=True)
class Steering:
    """A `focus` overrides the `aim`."""

    marks: Mapping[int, Mark] = field(default_factory=dict)
    aim: str = Aim.STRUCTURE
    focus: Focus | None = None
    n_groups: int | str = AUTO
    n_themes: int | str = AUTO

    def ranks_like(self, other: "Steering") -> bool:
        return (self.marks, self.aim, self.focus) == (other.marks, other.aim, other.focus)

    def mask(self, mark: Mark, n_columns: int) -> np.ndarray:
        return np.isin(np.arange(n_columns), [i for i, own in self.marks.items() if own == mark])


UNSTEERED = Steering()
