"""The table of features. Sorting and filtering work on arrays, to stay quick on wide data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from heapq import nlargest
from typing import Any

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt, Signal
from AnyQt.QtGui import QFont, QKeyEvent, QPainter, QPalette, QResizeEvent
from AnyQt.QtWidgets import (
    QApplication,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)
from Orange.data import Variable
from Orange.widgets import gui

from ...tables.wording import SCORE_MEANING, STABILITY_MEANING, stability_text
from ..common.plotting import plain_tooltip, series_color
from .score_plots import MIN_SCORE_SCALE

ROOT = QModelIndex()


class Column(IntEnum):
    RANK = 0
    FEATURE = 1
    SCORE = 2
    STABILITY = 3
    NOTE = 4
    ACTION = 5


_HEADERS = (
    ("#", "The feature's rank; 1 is the best."),
    ("Feature", "Ticked features are sent on. Tick or untick one to choose by hand."),
    ("Score", SCORE_MEANING),
    ("Stability", STABILITY_MEANING),
    ("Note", "Why a feature was left out or ranks low, and anything odd about it."),
    ("", "Overrule a guess that a feature should be left out."),
)


@dataclass(frozen=True, eq=False)
class Rows:
    """What the table shows, in the order of the domain. Unscored features have NaN."""

    variables: Sequence[Variable] = ()
    ranks: np.ndarray = field(default_factory=lambda: np.empty(0))
    scores: np.ndarray = field(default_factory=lambda: np.empty(0))
    stability: np.ndarray = field(default_factory=lambda: np.empty(0))
    n_resamples: int = 0
    notes: Sequence[str] = ()
    chosen: frozenset[int] = frozenset()
    left_out: frozenset[int] = frozenset()
    guessed: frozenset[int] = frozenset()


class ScoreModel(QAbstractTableModel):
    picked = Signal(int, bool)

    def __init__(self) -> None:
        super().__init__()
        self.rows = Rows()
        self._names: list[str] = []
        self._shown = np.empty(0, dtype=int)
        self._top_score = 1.0
        self._filter = ""
        self._sorting = (Column.RANK, Qt.AscendingOrder)

    def set_rows(self, rows: Rows) -> None:
        if rows.variables is not self.rows.variables:
            self.beginResetModel()
            self._names = [variable.name.casefold() for variable in rows.variables]
            self.rows, self._shown = rows, np.empty(0, dtype=int)
            self.endResetModel()
        self.rows = rows
        self._top_score = np.fmax.reduce(rows.scores, initial=MIN_SCORE_SCALE)
        self._arrange()

    def set_filter(self, text: str) -> None:
        self._filter = text.strip().casefold()
        self._arrange()

    def sort(self, column: int, order: Qt.SortOrder = Qt.AscendingOrder) -> None:
        self._sorting = (Column(column), order)
        self._arrange()

    def feature_at(self, index: QModelIndex) -> int:
        return int(self._shown[index.row()])

    def rowCount(self, parent: QModelIndex = ROOT) -> int:
        return 0 if parent.isValid() else len(self._shown)

    def columnCount(self, parent: QModelIndex = ROOT) -> int:
        return 0 if parent.isValid() else len(Column)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.DisplayRole
    ) -> Any:
        if orientation == Qt.Horizontal and role == Qt.DisplayRole:
            return _HEADERS[section][0]
        if orientation == Qt.Horizontal and role == Qt.ToolTipRole:
            return plain_tooltip(_HEADERS[section][1])
        return None

    def flags(self, index: QModelIndex) -> Any:
        flags = super().flags(index)
        return flags | Qt.ItemIsUserCheckable if index.column() == Column.FEATURE else flags

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        j, column, rows = self.feature_at(index), index.column(), self.rows
        if role == Qt.DisplayRole:
            return self.text(j, column)
        if role == Qt.ToolTipRole and column in (Column.FEATURE, Column.NOTE):
            text = self.text(j, column)
            return plain_tooltip(text) if text else None
        if role == Qt.CheckStateRole and column == Column.FEATURE:
            return Qt.Checked if j in rows.chosen else Qt.Unchecked
        if role == Qt.DecorationRole and column == Column.FEATURE:
            return gui.attributeIconDict[rows.variables[j]]
        if role == gui.BarRatioRole and column == Column.SCORE and rows.scores[j] >= 0:
            return float(rows.scores[j] / self._top_score)
        if role == Qt.TextAlignmentRole and column in (Column.RANK, Column.STABILITY):
            return Qt.AlignCenter
        if role == Qt.FontRole and column == Column.ACTION:
            font = QFont()
            font.setUnderline(True)
            return font
        if role == Qt.ForegroundRole and column == Column.ACTION:
            return series_color(QApplication.palette())
        if role == Qt.ForegroundRole and j in rows.left_out:
            color = QApplication.palette().color(QPalette.Text)
            color.setAlpha(160)
            return color
        return None

    def setData(self, index: QModelIndex, value: Any, role: int = Qt.EditRole) -> bool:
        if role != Qt.CheckStateRole:
            return False
        self.picked.emit(self.feature_at(index), Qt.CheckState(value) == Qt.Checked)
        return True

    def text(self, j: int, column: int) -> str:
        rows = self.rows
        scored = not np.isnan(rows.scores[j])
        match column:
            case Column.RANK if scored:
                return str(int(rows.ranks[j]))
            case Column.FEATURE:
                return rows.variables[j].name
            case Column.SCORE if scored:
                return f"{rows.scores[j]:.3f}"
            case Column.STABILITY:
                return stability_text(rows.stability[j], rows.n_resamples)
            case Column.NOTE:
                return rows.notes[j]
            case Column.ACTION if j in rows.guessed:
                return "Score it" if j in rows.left_out else "Leave out"
        return ""

    def _arrange(self) -> None:
        shown = self._sorted()
        if self._filter:
            shown = shown[np.array([self._filter in name for name in self._names], bool)[shown]]
        if len(shown) != len(self._shown):
            self.beginResetModel()
            self._shown = shown
            self.endResetModel()
        elif len(shown):
            # Without a reset the view keeps its place while the user ticks rows.
            self._shown = shown
            self.dataChanged.emit(self.index(0, 0), self.index(len(shown) - 1, len(Column) - 1))

    def _sorted(self) -> np.ndarray:
        """Rows with nothing in the sorted column come last either way; ties go by rank."""
        rows, (column, order) = self.rows, self._sorting
        descending = order == Qt.DescendingOrder
        by_rank = np.argsort(rows.ranks, kind="stable")
        if column in (Column.FEATURE, Column.NOTE):
            texts = self._names if column == Column.FEATURE else rows.notes
            filled = [j for j in by_rank.tolist() if texts[j]]
            filled.sort(key=texts.__getitem__, reverse=descending)
            return np.array(filled + [j for j in by_rank.tolist() if not texts[j]], dtype=int)
        if column == Column.ACTION:
            return by_rank[np.argsort(~np.isin(by_rank, list(rows.guessed)), kind="stable")]
        key = {Column.RANK: rows.ranks, Column.SCORE: -rows.ranks}.get(column, rows.stability)
        return by_rank[np.argsort(-key[by_rank] if descending else key[by_rank], kind="stable")]


class _BarDelegate(QStyledItemDelegate):
    """The number with a bar under it, as in Rank."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        if ratio := index.data(gui.BarRatioRole):
            bar = option.rect.adjusted(4, option.rect.height() - 5, -4, -2)
            bar.setWidth(round(bar.width() * ratio))
            painter.fillRect(bar, series_color(option.palette))


class ScoreView(QTableView):
    overruled = Signal(str, bool)  # a feature's name, and whether to score it

    def __init__(self, model: ScoreModel) -> None:
        super().__init__(showGrid=False, alternatingRowColors=True, wordWrap=False)
        self.setModel(model)
        self.setSelectionMode(QTableView.NoSelection)
        self.setTabKeyNavigation(False)
        self.setItemDelegateForColumn(Column.SCORE, _BarDelegate(self))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(Column.RANK, Qt.AscendingOrder)
        self.setSortingEnabled(True)
        self.clicked.connect(self._overrule)
        self.fit_columns()

    def fit_columns(self) -> None:
        """Size the columns from a few texts; asking the model for all of them is slow."""
        rows = self.model().rows
        width = self.fontMetrics().horizontalAdvance
        longest = nlargest(10, (variable.name for variable in rows.variables), key=len)
        name_width = min(max(map(width, ["Feature", *longest])), width("n" * 28))
        self.setColumnWidth(Column.RANK, width(str(len(rows.variables))) + 28)
        self.setColumnWidth(Column.FEATURE, name_width + 64)
        self.setColumnWidth(Column.SCORE, width("0.000") + 60)
        self.setColumnWidth(Column.STABILITY, width("Stability") + 30)
        self.setColumnWidth(Column.ACTION, width("Leave out") + 16)
        self.setColumnHidden(Column.ACTION, not rows.guessed)
        self._stretch_notes()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._stretch_notes()

    def _stretch_notes(self) -> None:
        """Unlike Qt's own stretching, this leaves the notes legible in a narrow window."""
        others = self.horizontalHeader().length() - self.columnWidth(Column.NOTE)
        legible = self.fontMetrics().horizontalAdvance("n" * 16)
        self.setColumnWidth(Column.NOTE, max(legible, self.viewport().width() - others))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key_Space and self.currentIndex().column() == Column.ACTION:
            self._overrule(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def sizeHint(self) -> QSize:
        return QSize(600, 300)

    def _overrule(self, index: QModelIndex) -> None:
        if index.column() == Column.ACTION and index.data():
            rows, j = self.model().rows, self.model().feature_at(index)
            self.overruled.emit(rows.variables[j].name, j in rows.left_out)
