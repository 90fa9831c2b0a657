"""The window in which the user sees how a feature is read, and changes that."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QRadioButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)
from Orange.widgets import gui

from ...tables.notices import counted, named
from ...tables.reading.columns import Columns
from ...tables.reading.recoding import canonical
from ...tables.recipe import ReadAs
from ...tables.result.answers import MAX_ANSWERS, Answers, sharing_answers

KINDS = {
    ReadAs.ORDERED: "Steps, lowest first",
    ReadAs.CATEGORIES: "Plain categories",
    ReadAs.NUMBERS: "Numbers",
    ReadAs.TICKS: "Ticked or blank",
}
ANSWER, COUNT, SCORED, MISSING = range(4)


class ReadingDialog(QDialog):
    chosen = Signal(list, object)  # features, and their Answers, or None to go by the guess again

    def __init__(self, parent: QWidget, columns: Columns, features: Sequence[int]) -> None:
        super().__init__(parent, windowTitle="How It Is Read")
        self._columns, self._selected = columns, list(features)
        self._all, self._are_alike = self._selected, True
        if len(features) == 1:
            self._all, self._are_alike = sharing_answers(columns, features[0])
        names = [columns.data.domain.attributes[j].name for j in self._all]
        layout = QVBoxLayout(self)
        heading = f"Read {named(names[: len(features)])} as:"
        layout.addWidget(QLabel(heading, textFormat=Qt.PlainText, wordWrap=True))
        self.kinds, row, group = {}, gui.hBox(self), QButtonGroup(self)
        for kind, label in KINDS.items():
            self.kinds[kind] = QRadioButton(label, clicked=self._show_scores)
            group.addButton(self.kinds[kind])
            row.layout().addWidget(self.kinds[kind])
        self._add_list()
        self.other = QLineEdit(placeholderText="Another value that means missing")
        layout.addWidget(self.other)
        others = f"The same for {counted(len(names) - 1, 'other feature')}: {named(names[1:])}"
        self.for_all = QCheckBox(others.replace("&", "&&"), clicked=self._list_answers)
        layout.addWidget(self.for_all)
        self.for_all.setChecked(self._are_alike)
        self.for_all.setVisible(len(self._all) > len(features))
        buttons = QDialogButtonBox(QDialogButtonBox.Ok | QDialogButtonBox.Cancel)
        self.reset_button = buttons.addButton("Back to Automatic", QDialogButtonBox.ResetRole)
        layout.addWidget(buttons)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.reset_button.clicked.connect(self._reset)
        self.finished.connect(self.deleteLater)
        self._list_answers()
        offer = columns.offers.get(features[0])
        self.kinds[ReadAs.ORDERED if offer and offer.order else self._now.kind].click()
        self.resize(560, 420)

    def _add_list(self) -> None:
        self.list = QTreeWidget(rootIsDecorated=False)
        self.list.setHeaderLabels(["Answer", "Count", "Scored as", "Missing"])
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeToContents)
        self.list.header().setSectionResizeMode(ANSWER, QHeaderView.Stretch)
        self.list.itemChanged.connect(self._show_scores)
        row = gui.hBox(self)
        row.layout().addWidget(self.list)
        side = gui.vBox(row)
        self.up = gui.button(side, self, "Move Up", lambda: self._move(-1), autoDefault=False)
        self.down = gui.button(side, self, "Move Down", lambda: self._move(1), autoDefault=False)
        self.flip = gui.button(side, self, "Reverse", self._reverse, autoDefault=False)
        gui.rubber(side)
        self.rest = QLabel()
        self.layout().addWidget(self.rest)

    @property
    def features(self) -> list[int]:
        return self._all if self.for_all.isChecked() else self._selected

    @property
    def items(self) -> list[QTreeWidgetItem]:
        return [*map(self.list.topLevelItem, range(self.list.topLevelItemCount()))]

    def accept(self) -> None:
        """A guess that was only looked at stays as it is, with the spacing of its steps."""
        edited, is_widened = self._edited(), self.for_all.isChecked() and not self._are_alike
        if edited is not self._now or is_widened:
            self.chosen.emit(self.features, edited)
        super().accept()

    def _reset(self) -> None:
        self.chosen.emit(self.features, None)
        super().accept()

    def _list_answers(self) -> None:
        """Those that were listed before keep their order and their ticks."""
        self._now = now = Answers.of(self._columns, self.features)
        ticks = {own.text(ANSWER): own.checkState(MISSING) for own in self.items}
        answers = [s for s in dict.fromkeys([*ticks, *now.listed()]) if s in now.counts]
        items = [QTreeWidgetItem([answer, f"{now.counts[answer]:,}"]) for answer in answers]
        for answer, item in zip(answers, items, strict=True):
            likely = Qt.Checked if answer in now.missing else Qt.Unchecked
            item.setCheckState(MISSING, ticks.get(answer, likely))
        self.list.clear()
        self.list.addTopLevelItems(items)
        self.list.setCurrentItem(self.list.topLevelItem(0))
        has_many = len(now.order) > MAX_ANSWERS
        self.kinds[ReadAs.ORDERED].setEnabled(not has_many)
        self.kinds[ReadAs.TICKS].setVisible(
            now.kind == ReadAs.TICKS or (now.n_blank > 0 and len(items) == 1)
        )
        self.other.setVisible(has_many)
        unlisted = f" Not listed: {len(now.order) - len(items):,} more values." * has_many
        self.rest.setText(f"Blank cells: {now.n_blank:,}.{unlisted}")
        self._show_scores()

    def _edited(self) -> Answers:
        kind = next((kind for kind, own in self.kinds.items() if own.isChecked()), self._now.kind)
        missing = {own.text(ANSWER) for own in self.items if own.checkState(MISSING) == Qt.Checked}
        missing |= {canonical(self.other.text())} - {""}
        return self._now.scored(kind, [own.text(ANSWER) for own in self.items], frozenset(missing))

    def _show_scores(self) -> None:
        edited = self._edited()
        self.list.blockSignals(True)
        for item in self.items:
            number = edited.numbers.get(item.text(ANSWER), np.nan)
            scored = "a category" if edited.kind == ReadAs.CATEGORIES else f"{number:.6g}"
            item.setText(SCORED, "a gap" if np.isnan(number) else scored)
        self.list.blockSignals(False)
        for button in self.up, self.down, self.flip:
            button.setEnabled(edited.kind == ReadAs.ORDERED)

    def _move(self, step: int) -> None:
        row = self.list.indexOfTopLevelItem(self.list.currentItem())
        if row >= 0 and 0 <= row + step < self.list.topLevelItemCount():
            self.list.insertTopLevelItem(row + step, item := self.list.takeTopLevelItem(row))
            self.list.setCurrentItem(item)
            self._show_scores()

    def _reverse(self) -> None:
        self.list.addTopLevelItems(self.list.invisibleRootItem().takeChildren()[::-1])
        self._show_scores()
