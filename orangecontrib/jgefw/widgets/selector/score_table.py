"""The view of the table of features."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from AnyQt.QtCore import QModelIndex, QSize, Qt, Signal
from AnyQt.QtGui import QColor, QContextMenuEvent, QKeyEvent, QPainter, QPalette, QResizeEvent
from AnyQt.QtWidgets import QMenu, QStyledItemDelegate, QStyleOptionViewItem
from Orange.widgets import gui

from ...ranking.steering import Mark
from ...tables.text.features import Action, Column, feature_cells
from ...tables.text.glossary import MARKS
from ..common.plotting import is_dark, series_color
from ..common.text_tables import CopyingView
from .controls import MAX_ADJUSTED
from .score_model import HEADERS, ScoreModel
from .themes_tab import add_themes

_ROWS_MEASURED = 60


class _BarDelegate(QStyledItemDelegate):
    """The number with a bar under it, as in Rank."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        if ratio := index.data(gui.BarRatioRole):
            bar = option.rect.adjusted(4, option.rect.height() - 4, -4, -1)
            bar.setWidth(round(bar.width() * ratio))
            painter.fillRect(bar, series_color(option.palette))


class _NameDelegate(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        super().initStyleOption(option, index)
        option.textElideMode = Qt.ElideMiddle
        # An empty tick box is filled with the rows' own color, and its dark outline does not show.
        if is_dark(option.palette) and option.checkState == Qt.Unchecked:
            option.palette.setColor(QPalette.Base, QColor("#585C60"))


class ScoreView(CopyingView):
    # Each has the indices of features.
    overruled = Signal(list)
    opened = Signal(list)
    marked = Signal(list, object)  # and a Mark, or None
    adjusted_for = Signal(list)
    focused_on = Signal(list)
    moved = Signal(list, int)  # and a theme

    def __init__(self, model: ScoreModel) -> None:
        self._wanted = dict.fromkeys(Column, 0)
        self._dragged: dict[int, int] = {}
        self._is_sizing = False
        self.marks = list(Mark)
        self.themes: Sequence[str] = ()
        super().__init__(model)
        self.setWordWrap(False)
        self.setItemDelegateForColumn(Column.FEATURE, _NameDelegate(self))
        self.setItemDelegateForColumn(Column.SCORE, _BarDelegate(self))
        self.horizontalHeader().setSortIndicator(Column.RANK, Qt.AscendingOrder)
        self.setSortingEnabled(True)
        self.clicked.connect(self._act)
        # Other features now stand in the selected rows, and the next mark would fall on them.
        model.rearranged.connect(self.clearSelection)
        self.horizontalHeader().sectionResized.connect(self._on_resized)
        self.fit_columns()

    def fit_columns(self) -> None:
        """Size the columns from the first rows; asking the model for all of them is slow."""
        rows, width = self.model().rows, self.fontMetrics().horizontalAdvance
        first = self.model().shown[:_ROWS_MEASURED].tolist()

        def widest(column: Column, features: list[int]) -> int:
            return max(map(width, [HEADERS[column], *rows.texts(features, column)]))

        # A short form's items are not chosen by the ranking.
        actions, by_rank = rows.with_action[:_ROWS_MEASURED], not rows.analysis.is_short_form
        self._wanted = {
            Column.RANK: width(str(len(rows.analysis.variables))) + 24,
            Column.FEATURE: round(1.1 * widest(Column.FEATURE, first)) + 60,
            Column.SCORE: width("0.000") + 36 if by_rank else 0,
            Column.STABILITY: width("Stability") + 22 if by_rank else 0,
            Column.THEME: min(widest(Column.THEME, first) + 22, 160)
            * bool(rows.analysis.has_themes and np.isfinite(rows.analysis.themes).any()),
            Column.NOTE: widest(Column.NOTE, first) + 12,
            Column.ACTION: (widest(Column.ACTION, actions) + 16) * bool(actions),
        }
        self._share_width()

    def menu_for(self, j: int) -> QMenu:
        menu, rows, features = QMenu(self), self.model().rows, self._selected_with(j)
        if len(features) > 1:
            menu.addAction(f"{len(features):,} selected features").setEnabled(False)
        free = [feature for feature in features if feature not in rows.barred]
        for mark in self.marks if free else ():
            menu.addAction(MARKS[mark].action, lambda mark=mark: self.marked.emit(free, mark))
        if marked := [feature for feature in features if feature in rows.marks]:
            label = f"Clear the Mark{'s' * (len(marked) > 1)}"
            menu.addAction(label, lambda: self.marked.emit(marked, None))
        menu.addSeparator()
        if (action := rows.on_reading(j)) in (Action.SCORE, Action.LEAVE_OUT):
            alike = [feature for feature in features if rows.on_reading(feature) is action]
            menu.addAction(str(action), lambda: self.overruled.emit(alike))
        if rows.analysis.columns:
            label = "How They Are Read..." if len(features) > 1 else "How It Is Read..."
            menu.addAction(label, lambda: self.opened.emit(features))
        if self.themes:
            add_themes(menu.addMenu("Move to"), self.themes, partial(self.moved.emit, features))
        if len(features) <= MAX_ADJUSTED:
            label = f"Adjust for {'These Features' if len(features) > 1 else 'This Feature'}"
            menu.addAction(label, lambda: self.adjusted_for.emit(features))
        if len(features) == 1:
            menu.addAction("Focus on This Feature", lambda: self.focused_on.emit(features))
        menu.addSeparator()
        menu.addAction("Copy", self.copy)
        return menu

    def copied_cells(self, rows: Sequence[int]) -> Iterable[Sequence[str]]:
        """With no selection, the kept features."""
        model = self.model()
        yield HEADERS[: Column.ACTION]
        kept = model.shown[np.isin(model.shown, list(model.rows.chosen))]
        yield from feature_cells(
            model.rows.analysis, (model.shown[rows] if rows else kept).tolist()
        )

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if (index := self.indexAt(event.pos())).isValid():
            menu = self.menu_for(self.model().feature_at(index))
            menu.setAttribute(Qt.WA_DeleteOnClose)
            self.model().modelReset.connect(menu.close)
            menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        index = self.currentIndex()
        if event.key() != Qt.Key_Space or not index.isValid():
            super().keyPressEvent(event)
        elif index.column() == Column.ACTION and index.data():
            self._act(index)
        else:
            j, rows = self.model().feature_at(index), self.model().rows
            free = [feature for feature in self._selected_with(j) if feature not in rows.barred]
            self.model().picked.emit(free, j not in rows.chosen)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def sizeHint(self) -> QSize:
        return QSize(600, 350)

    def _selected_with(self, j: int) -> list[int]:
        """The selected features, if this one is among them."""
        selected = self.model().shown[self.selected_rows()].tolist()
        return selected if j in selected else [j]

    def _share_width(self) -> None:
        """Names and notes share what the others leave. A width that was dragged stays."""
        widths = {c: width and self._dragged.get(c, width) for c, width in self._wanted.items()}
        names, notes = widths.pop(Column.FEATURE), widths.pop(Column.NOTE)
        room = self.viewport().width() - sum(widths.values())
        legible = self.fontMetrics().horizontalAdvance("n" * 16)
        if Column.FEATURE not in self._dragged:
            names = min(names, max(room - notes, round(0.55 * room), legible))
        notes = max(room - names, self._dragged.get(Column.NOTE, legible))
        self._is_sizing = True
        for column, width in (widths | {Column.FEATURE: names, Column.NOTE: notes}).items():
            self.setColumnHidden(column, not width)
            self.setColumnWidth(column, width)
        self._is_sizing = False

    def _on_resized(self, column: int, before: int, width: int) -> None:
        if not self._is_sizing and before and width:
            self._dragged[column] = width
            self._share_width()

    def _act(self, index: QModelIndex) -> None:
        j = self.model().feature_at(index)
        action = self.model().rows.action(j) if index.column() == Column.ACTION else None
        if action is Action.CLEAR:
            self.marked.emit([j], None)
        elif action:
            (self.overruled if action in (Action.SCORE, Action.LEAVE_OUT) else self.opened).emit(
                [j]
            )
