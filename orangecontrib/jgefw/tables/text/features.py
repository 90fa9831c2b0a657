"""The table of features, for the window, the report and the command line."""

from collections.abc import Iterator
from enum import IntEnum, StrEnum

import numpy as np

from ..notices import quoted
from ..reading.columns import Columns
from ..result.analysis import N_HALVES, Analysis


class Column(IntEnum):
    RANK = 0
    FEATURE = 1
    SCORE = 2
    STABILITY = 3
    THEME = 4
    NOTE = 5
    ACTION = 6


class Action(StrEnum):
    """The link at the end of a row."""

    CLEAR = "Clear"
    SCORE = "Score it"
    LEAVE_OUT = "Leave it out"
    MISSING = "Call it missing..."
    ORDER = "Choose an order..."
    CHANGE = "Change..."

    @classmethod
    def on_reading(cls, columns: Columns, j: int) -> "Action | None":
        if j in columns.optional:
            return cls.LEAVE_OUT if j in columns.used else cls.SCORE
        if offer := columns.offers.get(j):
            return cls.MISSING if offer.missing else cls.ORDER if offer.order else cls.CHANGE
        return cls.CHANGE if j in columns.how else None


TITLES = "Rank", "Feature", "Score", "Stability", "Theme", "Note"


def feature_texts(analysis: Analysis, features: list[int], column: int) -> list[str]:
    if column == Column.FEATURE:
        return [analysis.variables[j].name for j in features]
    if column == Column.NOTE:
        return [analysis.own_notes[j] for j in features]
    values = figures(analysis, column)[features].tolist()
    if column == Column.THEME and not analysis.has_themes:
        return [""] * len(features)
    if column == Column.THEME:
        labels, falls = analysis.choice.key.labels, (analysis.signs[features] < 0).tolist()
        pairs = zip(values, falls, strict=True)
        return [labels[int(theme)] + " (-)" * own if theme >= 0 else "" for theme, own in pairs]
    if column == Column.STABILITY:
        return [f"{round(own * N_HALVES)}/{N_HALVES}" if own >= 0 else "" for own in values]
    return [f"{own:.{3 * (column == Column.SCORE)}f}" if own >= 0 else "" for own in values]


def figures(analysis: Analysis, column: int) -> np.ndarray:
    """Of a column that has numbers, with NaN for a blank cell."""
    names = {Column.SCORE: "scores", Column.STABILITY: "stability", Column.THEME: "themes"}
    return getattr(analysis, names.get(Column(column), "ranks"))


def feature_cells(analysis: Analysis, features: list[int]) -> Iterator[tuple[str, ...]]:
    return zip(*(feature_texts(analysis, features, i) for i in range(len(TITLES))), strict=True)


def shared_lines(columns: Columns | None) -> dict[int, str]:
    """A line for each note that many features share, by the first of them."""
    return (
        {
            features[0]: f"{len(features):,} features, such as "
            f"{quoted(columns.schema[features[0]].name)}, are read alike ({note})."
            for note, features in columns.shared
        }
        if columns
        else {}
    )
