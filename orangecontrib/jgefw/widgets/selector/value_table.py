"""A table in whose second column values are typed or picked, one row after another."""

from collections.abc import Iterable, Sequence

from AnyQt.QtCore import QAbstractItemModel, QModelIndex, Qt, Signal
from AnyQt.QtGui import QKeyEvent, QKeySequence
from AnyQt.QtWidgets import QComboBox, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ..common.text_tables import TextTable

VALUE = 1


class _Picker(QStyledItemDelegate):
    """It completes nothing, since a new class may begin as an old one does."""

    choices: Sequence[str] = ()

    def createEditor(
        self, parent: QWidget, option: QStyleOptionViewItem, index: QModelIndex
    ) -> QWidget:
        if not self.choices:
            return super().createEditor(parent, option, index)
        combo = QComboBox(parent, editable=True, insertPolicy=QComboBox.NoInsert)
        combo.setCompleter(None)
        combo.addItems(self.choices)
        combo.view().pressed.connect(lambda picked: self._take(combo, picked.data()))
        return combo

    def setEditorData(self, editor: QWidget, index: QModelIndex) -> None:
        line = editor.lineEdit() if isinstance(editor, QComboBox) else editor
        line.setText(index.data())
        line.selectAll()

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: QModelIndex) -> None:
        model.setData(
            index, editor.currentText() if isinstance(editor, QComboBox) else editor.text()
        )

    def _take(self, combo: QComboBox, text: str) -> None:
        combo.hidePopup()
        combo.setEditText(text)
        self.commitData.emit(combo)
        self.closeEditor.emit(combo, QStyledItemDelegate.SubmitModelCache)


class ValueTable(TextTable):
    """Enter takes a value and goes down."""

    cleared = Signal(list)
    undone = Signal()

    def __init__(self) -> None:
        super().__init__(wrapped=None, edited=VALUE)
        self.picker = _Picker(self)
        self.setItemDelegateForColumn(VALUE, self.picker)
        self.setEditTriggers(self.editTriggers() | TextTable.AnyKeyPressed)
        self.clicked.connect(lambda index: index.column() == VALUE and self.edit(index))
        self.to_copy: Sequence[int] = ()

    def go_to(self, row: int) -> None:
        self.setCurrentIndex(self.items.index(min(row, len(self.cells) - 1), VALUE))
        self.scrollTo(self.items.index(self.currentIndex().row(), 0), TextTable.PositionAtCenter)

    def leave(self) -> None:
        """The rows are about to change, so a value that is half typed is dropped."""
        if editor := self.indexWidget(self.currentIndex()):
            self.closeEditor(editor, QStyledItemDelegate.RevertModelCache)
        self.reset()

    def copied_cells(self, rows: Sequence[int]) -> Iterable[Sequence[str]]:
        """Unless several are selected, the rows to check."""
        return super().copied_cells(rows if len(rows) > 1 else self.to_copy)

    def closeEditor(self, editor: QWidget, hint: QStyledItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, QStyledItemDelegate.NoHint)
        if hint in (QStyledItemDelegate.SubmitModelCache, QStyledItemDelegate.EditNextItem):
            self.go_to(self.currentIndex().row() + 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.Undo):
            self.undone.emit()
        elif event.key() in (Qt.Key_Delete, Qt.Key_Backspace):
            self.cleared.emit(self.selected_rows())
        elif event.key() in (Qt.Key_Return, Qt.Key_Enter):
            if self.state() != TextTable.EditingState and self.cells:
                self.go_to(max(self.currentIndex().row(), 0))
                self.edit(self.currentIndex())
        else:
            if (
                event.text().isprintable()
                and event.text()
                and self.currentIndex().column() != VALUE
            ):
                self.go_to(max(self.currentIndex().row(), 0))
            super().keyPressEvent(event)
