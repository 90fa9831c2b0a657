"""The table of features, for the window, the report and the command line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum

import numpy as np
from Orange.data import Variable

from ..notices import quoted
from ..reading.columns import Columns
from ..result.analysis import Analysis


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


@dataclass(frozen=True, eq=False)
class Features:
    """In the order of the domain. Arrays have NaN for a blank cell."""

    variables: Sequence[Variable]
    notes: Sequence[str]
    ranks: np.ndarray
    scores: np.ndarray
    stability: np.ndarray
    themes: np.ndarray
    signs: np.ndarray
    n_resamples: int = 0
    theme_labels: Sequence[str] = ()

    @classmethod
    def of(cls, analysis: Analysis) -> "Features":
        variables = analysis.variables
        if not analysis.is_ranked:
            blank = np.full(len(variables), np.nan)
            return cls(variables, analysis.own_notes, blank, blank, blank, blank, blank)
        return cls(
            variables,
            analysis.own_notes,
            analysis.ranks,
            analysis.scores,
            analysis.stability,
            analysis.themes + 1,
            analysis.columns.per_feature(analysis.choice.key.themes.sign),
            len(analysis.halves.tests),
            analysis.choice.key.labels,
        )

    def texts(self, features: list[int], column: int) -> list[str]:
        match column:
            case Column.RANK:
                return [str(int(r)) if r > 0 else "" for r in self.ranks[features].tolist()]
            case Column.FEATURE:
                return [self.variables[j].name for j in features]
            case Column.SCORE:
                return [f"{s:.3f}" if s >= 0 else "" for s in self.scores[features].tolist()]
            case Column.STABILITY:
                shares, n = self.stability[features].tolist(), self.n_resamples
                return [f"{round(share * n)}/{n}" if share >= 0 else "" for share in shares]
            case Column.THEME:
                pairs = zip(
                    self.themes[features].tolist(), (self.signs[features] < 0).tolist(), strict=True
                )
                labels = self.theme_labels
                return [labels[int(t) - 1] + " (-)" * falls if t > 0 else "" for t, falls in pairs]
        return [self.notes[j] for j in features]

    def cells(self, features: list[int]) -> Iterator[tuple[str, ...]]:
        return zip(*(self.texts(features, column) for column in range(len(TITLES))), strict=True)


def shared_lines(analysis: Analysis) -> list[str]:
    """The lines under the table, one for each note that many features share."""
    return [
        f"{len(shared.features):,} features, such as "
        f"{quoted(analysis.variables[shared.features[0]].name)}, are read alike ({shared.text})."
        for shared in analysis.shared_notes
    ]
