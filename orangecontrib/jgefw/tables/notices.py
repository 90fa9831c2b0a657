"""What the user is told, in the same words by the widgets and the command line."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from .names import Names, shortened

MAX_NAMED = 3


class Topic(Enum):
    """What a notice is about, where something else depends on that."""

    GARBLED = auto()
    TRANSPOSED = auto()
    DRIFT = auto()
    REPEATS = auto()


@dataclass(frozen=True)
class Notice:
    """Plain text: `what` happened, in one line, and `more` on it, such as the cure.

    The cure may be to change how a `feature` is read.
    """

    level: Literal["error", "warning", "information"]
    what: str
    more: str = ""
    feature: int | None = None
    topic: Topic | None = None

    @property
    def text(self) -> str:
        return f"{self.what}\n{self.more}" if self.more else self.what


class Unusable(ValueError):
    """The table cannot be scored. The arguments are the cause, and perhaps apart the cure."""

    @property
    def notice(self) -> Notice:
        return Notice("error", *self.args)

    def __str__(self) -> str:
        return self.notice.text


def quoted(text: str) -> str:
    return f'"{shortened(text)}"'


def listed(items: Sequence[str], limit: int = MAX_NAMED) -> str:
    """Name a few and count the rest: `a, b, c and 12 more`."""
    if len(items) > limit + 1:
        items = [*items[:limit], f"{len(items) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def named(names: Sequence[str]) -> str:
    part = Names(names[: MAX_NAMED + 1]).part
    return listed([quoted(part(name)) for name in names])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figure(value: float) -> str:
    """Thousands are set off only from five digits, since a year has four."""
    if not 100 <= abs(value) < 1e12:
        return f"{value:.3g}"
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"
