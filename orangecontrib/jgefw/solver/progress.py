"""The one callback by which a long computation reports progress and is stopped."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Terms(NamedTuple):
    """The four terms of JGEFW's objective, each with its coefficient; their sum is its value."""

    distance: float
    regularity: float
    embedding: float
    regression: float


@dataclass(frozen=True)
class Progress:
    """How far a computation has come. `history` holds JGEFW's objective at each iteration so far."""

    fraction: float
    phase: str
    history: tuple[Terms, ...] = ()


Callback = Callable[[Progress], bool | None]


class Stopped(Exception):
    """The callback returned a true value, so the computation ended without a result."""


@dataclass(frozen=True)
class Reporter:
    """Passes progress within one part of a computation to the callback of the whole."""

    callback: Callback | None = None
    phase: str = ""
    start: float = 0.0
    end: float = 1.0

    def __call__(self, fraction: float, history: tuple[Terms, ...] = ()) -> None:
        if self.callback and self.callback(Progress(self._overall(fraction), self.phase, history)):
            raise Stopped

    def part(self, start: float, end: float, phase: str | None = None) -> "Reporter":
        return Reporter(
            self.callback, phase or self.phase, self._overall(start), self._overall(end)
        )

    def _overall(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)


SILENT = Reporter()
