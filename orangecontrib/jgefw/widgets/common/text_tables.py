"""Read-only tables whose rows can be copied."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from AnyQt.QtCore import QEvent, QItemSelectionModel, Qt, QTimer, Signal
from AnyQt.QtGui import QColor, QKeyEvent, QKeySequence, QStandardItem, QStandardItemModel
from AnyQt.QtWidgets import QApplication, QHeaderView, QLabel, QTableView, QWidget
from Orange.widgets import gui

from .plotting import plain_tooltip

_FORMULA = re.compile(r'\s*(?![-+]?[\d.,]*(e[-+]?\d+)?%?$)[-+=@"]')


class CopyingView(QTableView):
    """Ctrl+C copies the selected rows as text, or all if none is selected."""

    def __init__(self, model: Any) -> None:
        super().__init__(showGrid=False, alternatingRowColors=True, tabKeyNavigation=False)
        self.setModel(model)
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setEditTriggers(QTableView.NoEditTriggers)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        # A header asks every row whether it is selected, each time that it is painted.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(model, self))

    def selected_rows(self) -> list[int]:
        spans = self.selectionModel().selection()
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    def copy(self) -> None:
        rows = self.selected_rows()
        lines = ("\t".join(map(_as_text, cells)) for cells in self.copied_cells(rows))
        QApplication.clipboard().setText("\n".join(lines))

    def copied_cells(self, rows: Sequence[int]) -> Iterable[Sequence[str]]:
        model = self.model()
        columns = range(model.columnCount())
        yield [model.headerData(column, Qt.Horizontal) for column in columns]
        for row in rows or range(model.rowCount()):
            yield [model.index(row, column).data() for column in columns]

    def event(self, event: QEvent) -> bool:
        # The widget's own shortcut would copy a plot.
        if event.type() == QEvent.ShortcutOverride and event.matches(QKeySequence.Copy):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)


class TextTable(CopyingView):
    """A few rows of text, of which the column `wrapped` takes the room that is left.

    The user may type in the column `edited`, which emits the row and the text.
    """

    typed = Signal(int, str)

    def __init__(self, wrapped: int | None, edited: int | None = None) -> None:
        self.items = QStandardItemModel()
        super().__init__(self.items)
        self.cells: list[Sequence[str]] = []
        self._headers: Sequence[str] = ()
        self._wrapped, self._edited = wrapped, edited
        self.setEditTriggers(QTableView.DoubleClicked | QTableView.EditKeyPressed)
        self.items.itemChanged.connect(self._on_item_changed)
        self.setVerticalScrollMode(QTableView.ScrollPerPixel)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignLeft | Qt.AlignVCenter)
        self.horizontalHeader().setSectionsClickable(False)
        self._refit = QTimer(self, singleShot=True, timeout=self._fit_rows)
        self.horizontalHeader().sectionResized.connect(lambda: self._refit.start())

    def set_cells(
        self, headers: Sequence[str], cells: Iterable[Sequence[str]], tips: Mapping[str, str] = {}
    ) -> None:
        """The `tips` explain some of the headers."""
        cells = list(cells)
        if (headers, cells) == (self._headers, self.cells):
            return
        self._headers, self.cells = headers, cells
        self.horizontalHeader().setSectionResizeMode(QHeaderView.Interactive)
        self.items.setRowCount(len(cells))
        self.items.setColumnCount(len(headers))
        self.items.setHorizontalHeaderLabels(headers)
        for column, header in enumerate(headers):
            tip = plain_tooltip(tips[header]) if header in tips else ""
            self.items.horizontalHeaderItem(column).setToolTip(tip)
        for row, texts in enumerate(cells):
            for column, text in enumerate(texts):
                # An item that is being typed in must stay, and keep what has been typed.
                if (item := self.items.item(row, column)) is None or item.text() != text:
                    item = QStandardItem(text)
                    item.setEditable(column == self._edited)
                    item.setToolTip(plain_tooltip(text) if text else "")
                    self.items.setItem(row, column, item)
        width = self.fontMetrics().horizontalAdvance
        widest = width("n" * (24 if self._wrapped else 50))
        for column, texts in enumerate(zip(headers, *cells, strict=True)):
            self.setColumnWidth(column, min(max(map(width, texts)), widest) + 14)
        if self._wrapped is not None and headers:
            stretched = self._wrapped % len(headers)
            self.horizontalHeader().setSectionResizeMode(stretched, QHeaderView.Stretch)
        self._fit_rows()

    def tint(self, colors: Mapping[tuple[int, int], QColor]) -> None:
        for row, texts in enumerate(self.cells):
            for column in range(len(texts)):
                self.items.item(row, column).setData(colors.get((row, column)), Qt.BackgroundRole)

    def _on_item_changed(self, item: QStandardItem) -> None:
        """The cell goes back, and shows what was typed once that has been taken."""
        row, typed = item.row(), item.text()
        if item.column() == self._edited and typed != self.cells[row][self._edited]:
            item.setText(self.cells[row][self._edited])
            self.typed.emit(row, typed)

    def _fit_rows(self) -> None:
        if self._wrapped is not None:
            for row in range(len(self.cells)):
                self.setRowHeight(row, self.sizeHintForRow(row) + 6)


def captioned(table: QWidget, caption: QLabel) -> QWidget:
    page = gui.vBox(None, spacing=2)
    page.layout().setContentsMargins(0, 0, 0, 2)
    page.layout().addWidget(table, stretch=1)
    caption.setWordWrap(True)
    caption.setIndent(4)
    page.layout().addWidget(caption)
    return page


def _as_text(cell: str | None) -> str:
    """So that a spreadsheet makes one cell of it, and no formula."""
    line = " ".join((cell or "").replace("\t", " ").splitlines())
    return f"'{line}" if _FORMULA.match(line) else line
