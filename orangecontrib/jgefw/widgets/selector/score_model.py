"""The table of features. Sorting and filtering work on arrays, to stay quick on wide data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from AnyQt.QtGui import QFont, QPalette
from AnyQt.QtWidgets import QApplication
from Orange.widgets import gui

from ...ranking.steering import Mark
from ...tables.any_table import feature_indices
from ...tables.reading.schema import Role
from ...tables.recipe import DEFAULTS, Recipe
from ...tables.result.analysis import NO_DATA, Analysis
from ...tables.result.frozen import find_frozen
from ...tables.text import glossary
from ...tables.text.features import TITLES, Action, Column, feature_texts, figures
from ..common.plotting import plain_tooltip, series_color

ROOT = QModelIndex()

HEADERS = "#", *TITLES[1:], ""
TOOLTIPS = (
    "The feature's rank; 1 is the best.",
    "Ticked features are sent on. Tick one to keep it always, or untick it to keep it never; "
    "the rest adapts. A right click offers more, for all selected rows. "
    "Under These features, ticks edit the frozen list.",
    glossary.SCORE,
    glossary.STABILITY,
    glossary.THEME,
    "What a kept feature stands for, how well a dropped one is recovered, and the like.",
    "Clear a mark, or see and change how a feature is read.",
)


@dataclass(frozen=True, eq=False)
class Rows:
    """The features, with what the user can do to them. Those that are `barred` take no tick."""

    analysis: Analysis
    chosen: frozenset[int] = frozenset()
    marks: Mapping[int, Mark] = field(default_factory=dict)
    barred: frozenset[int] = frozenset()

    @classmethod
    def of(cls, analysis: Analysis, recipe: Recipe) -> "Rows":
        """The ticks follow the recipe at once, while the rest of the choice is being worked out."""
        if analysis.choice is None:
            return cls(analysis)
        columns, domain = analysis.columns, analysis.data.domain
        marks = {j: recipe.marks[name] for name, j in feature_indices(domain, recipe.marks).items()}
        if recipe.is_frozen or not analysis.is_ranked:
            chosen = find_frozen(recipe.frozen, domain).values() if recipe.is_frozen else ()
            left_out = {j: mark for j, mark in marks.items() if mark == Mark.EXCLUDE}
            return cls(analysis, frozenset(chosen), left_out)
        barred = frozenset(columns.schema.having(Role.ADJUSTED, Role.IN_FOCUS).tolist())
        wanted = {j for j in (*analysis.kept, *marks) if marks.get(j, Mark.ALWAYS) == Mark.ALWAYS}
        return cls(analysis, frozenset(wanted - barred), marks, barred)

    @property
    def with_action(self) -> list[int]:
        own = self.analysis.columns
        return [*self.marks, *({*own.optional, *own.how} - own.sharing if own else ())]

    def texts(self, features: list[int], column: int) -> list[str]:
        if column == Column.ACTION:
            return [self.action(j) or "" for j in features]
        texts, columns = feature_texts(self.analysis, features, column), self.analysis.columns
        return [*map(columns.names.part, texts)] if column == Column.FEATURE and columns else texts

    def action(self, j: int) -> Action | None:
        """The link of features that share a note stands once, under the table."""
        if j in self.marks:
            return Action.CLEAR
        return (
            self.on_reading(j)
            if self.on_reading(j) and j not in self.analysis.columns.sharing
            else None
        )

    def on_reading(self, j: int) -> Action | None:
        return Action.on_reading(self.analysis.columns, j) if self.analysis.columns else None

    def text(self, j: int, column: int) -> str:
        return self.texts([j], column)[0]


class ScoreModel(QAbstractTableModel):
    picked = Signal(list, bool)
    rearranged = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows = Rows.of(NO_DATA, DEFAULTS)
        self.shown = np.empty(0, dtype=int)
        self._names: list[str] = []
        self._matching: np.ndarray | None = None
        self._text_order: tuple[Sequence[str], np.ndarray] | None = None
        self._filter = ""
        self._sorting = (Column.RANK, Qt.AscendingOrder)

    def set_rows(self, rows: Rows) -> None:
        if rows.analysis.variables is not self.rows.analysis.variables:
            self.beginResetModel()
            self.rows, self.shown = rows, np.empty(0, dtype=int)
            self._names, self._matching, self._text_order = [], None, None
            self.endResetModel()
        self.rows = rows
        self._arrange()

    def set_filter(self, text: str) -> None:
        self._filter, self._matching = text.strip().casefold(), None
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.AscendingOrder) -> None:
        self._sorting = (Column(column), order)
        self._arrange()

    def feature_at(self, index: QModelIndex) -> int:
        return int(self.shown[index.row()])

    def rowCount(self, parent: QModelIndex = ROOT) -> int:
        return 0 if parent.isValid() else len(self.shown)

    def columnCount(self, parent: QModelIndex = ROOT) -> int:
        return 0 if parent.isValid() else len(Column)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Qt.DisplayRole) -> Any:
        if side != Qt.Horizontal:
            return None
        if role == Qt.DisplayRole:
            return HEADERS[section]
        if role == Qt.TextAlignmentRole and section in (Column.FEATURE, Column.NOTE):
            return Qt.AlignLeft | Qt.AlignVCenter
        return plain_tooltip(TOOLTIPS[section]) if role == Qt.ToolTipRole else None

    def flags(self, index: QModelIndex) -> Any:
        flags = super().flags(index)
        return flags | Qt.ItemIsUserCheckable if index.column() == Column.FEATURE else flags

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        j, column, rows = self.feature_at(index), index.column(), self.rows
        if role == Qt.DisplayRole:
            return str(rows.text(j, column))
        if role == Qt.ToolTipRole and column in (Column.FEATURE, Column.NOTE):
            [text] = feature_texts(rows.analysis, [j], column)
            return plain_tooltip(text) if text else None
        if role == Qt.CheckStateRole and column == Column.FEATURE:
            return Qt.Checked if j in rows.chosen else Qt.Unchecked
        if role == Qt.DecorationRole and column == Column.FEATURE:
            return gui.attributeIconDict[rows.analysis.variables[j]]
        if role == gui.BarRatioRole and column == Column.SCORE and rows.analysis.scores[j] >= 0:
            return min(float(rows.analysis.scores[j]), 1.0)
        if role == Qt.TextAlignmentRole and column in (Column.RANK, Column.STABILITY, Column.THEME):
            return Qt.AlignCenter
        if role == Qt.FontRole and column in (Column.FEATURE, Column.ACTION):
            font, mark = QFont(), rows.marks.get(j) if column == Column.FEATURE else None
            style = glossary.MARKS[mark].style if mark else ""
            font.setUnderline(column == Column.ACTION)
            font.setBold(style == "bold")
            font.setItalic(style == "italic")
            font.setStrikeOut(style == "struck")
            return font
        if role == Qt.ForegroundRole and column == Column.ACTION:
            return series_color(QApplication.palette())
        if role == Qt.ForegroundRole and (np.isnan(rows.analysis.ranks[j]) or j in rows.barred):
            color = QApplication.palette().color(QPalette.Text)
            color.setAlpha(160)
            return color
        return None

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        j = self.feature_at(index)
        if role != Qt.CheckStateRole or j in self.rows.barred:
            return False
        self.picked.emit([j], Qt.CheckState(value) == Qt.Checked)
        return True

    def _arrange(self) -> None:
        shown = self._sorted()
        if self._filter:
            if self._matching is None:
                self._matching = np.array([self._filter in name for name in self._folded()], bool)
            shown = shown[self._matching[shown]]
        if len(shown) != len(self.shown):
            self.beginResetModel()
            self.shown = shown
            self.endResetModel()
        elif len(shown):
            # Without a reset the view keeps its place while the user ticks rows.
            have_moved, self.shown = not np.array_equal(shown, self.shown), shown
            if have_moved:
                self.rearranged.emit()
            self.dataChanged.emit(self.index(0, 0), self.index(len(shown) - 1, len(Column) - 1))

    def _folded(self) -> list[str]:
        self._names = self._names or [v.name.casefold() for v in self.rows.analysis.variables]
        return self._names

    def _sorted(self) -> np.ndarray:
        """Rows with nothing in the sorted column come last either way; ties go by rank."""
        rows, (column, order) = self.rows.analysis, self._sorting
        if column in (Column.FEATURE, Column.NOTE):
            key = self._places(self._folded() if column == Column.FEATURE else rows.own_notes)
        elif column == Column.ACTION:
            key = np.where(np.isin(np.arange(len(key)), self.rows.with_action), 0, np.nan)
        else:
            key = figures(rows, column)
        by_rank = np.argsort(rows.ranks)
        # Unscored features tie, and keep the order of the file.
        by_rank[np.count_nonzero(rows.ranks > 0) :].sort()
        key = key[by_rank]
        return by_rank[np.argsort(-key if order == Qt.DescendingOrder else key, kind="stable")]

    def _places(self, texts: Sequence[str]) -> np.ndarray:
        if self._text_order is None or self._text_order[0] is not texts:
            order = sorted(range(len(texts)), key=texts.__getitem__)
            ordered = np.array(texts, dtype=object)[order]
            places, is_new = np.empty(len(texts)), ordered != np.roll(ordered, 1)
            places[order] = np.where(ordered == "", np.nan, is_new.cumsum())
            self._text_order = texts, places
        return self._text_order[1]
