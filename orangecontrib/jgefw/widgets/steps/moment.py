"""What the panels draw: one step of a trace, as the user has chosen to see it."""

from dataclasses import dataclass
from functools import cached_property

from scipy import sparse

from ...tables.result.trace import UPDATES, Part, Trace
from ...tables.text.narration import parts_updated
from ..common.coloring import Coloring


@dataclass(frozen=True, eq=False)
class Moment:
    """`stride` is the number of updates in a step, and `directions` two columns of F."""

    trace: Trace
    step: int
    stride: int
    coloring: Coloring
    directions: tuple[int, int]
    shows_cuts: bool

    @property
    def before(self) -> int:
        return max(self.step - self.stride, 0)

    @property
    def updated(self) -> Part | None:
        """The one part that the step has changed, if it changed only one."""
        parts = parts_updated(self.before, self.step)
        if self.trace.is_cut and parts == [Part.WEIGHTS]:
            return None
        return parts[0] if 0 < len(parts) < UPDATES else None

    @cached_property
    def links(self) -> sparse.coo_array:
        return self.trace.links(self.step).tocoo()

    @cached_property
    def cut(self) -> sparse.coo_array:
        since = self.before if self.shows_cuts else self.step
        return self.trace.links_lost(since, self.step).tocoo()
