"""The Themes tab: a line on each theme, the items of one, and the means to change them."""

from collections.abc import Callable, Sequence

import numpy as np
from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import (
    QApplication,
    QLabel,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QSplitter,
    QTableView,
)
from Orange.widgets import gui

from ...explanation.reliability import MAX_ITEMS
from ...explanation.themes import MAX_THEMES
from ...ranking.steering import AUTO
from ...tables.names import shortened
from ...tables.recipe import Recipe
from ...tables.result.analysis import NO_DATA, Analysis
from ...tables.result.key import NEW_THEME, NO_THEME
from ...tables.text import glossary
from ...tables.text.themes import item_cells, summarize_themes, theme_cells
from ..common.plotting import plain_tooltip
from ..common.text_tables import TextTable, captioned


class ThemesTab(QSplitter):
    moved = Signal(list, int)  # features, and their theme
    turned = Signal(int)
    reversed = Signal(int, list)  # a theme, and some of its features
    pasted = Signal(str)

    def __init__(self) -> None:
        super().__init__(Qt.Vertical, childrenCollapsible=False)
        self._analysis, self._members, self._theme = NO_DATA, np.empty(0, dtype=int), 0
        self.table, self.items = TextTable(wrapped=-1, edited=0), TextTable(wrapped=None)
        self.table.setSelectionMode(QTableView.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(self._show_items)
        self.items.selectionModel().selectionChanged.connect(self._enable_moving)
        self.count = QSpinBox(maximum=MAX_THEMES, specialValueText="Automatic")
        self.count.setKeyboardTracking(False)
        self.paste_button = _button("Paste a Key", glossary.PASTING)
        self.paste_button.clicked.connect(lambda: self.pasted.emit(QApplication.clipboard().text()))
        self.reset_button = _button("Undo My Changes")
        self.turn_button = _button("Turn the Theme", glossary.TURNING)
        self.turn_button.clicked.connect(lambda: self.turned.emit(self._theme))
        self.reverse_button = _button("Reverse Them", glossary.REVERSING)
        self.reverse_button.clicked.connect(lambda: self.reversed.emit(self._theme, self._chosen()))
        self.move_button = _button("Move Selected Items to")
        self.move_button.setMenu(QMenu(self))
        self._enable_moving()
        self._heading = QLabel(textFormat=Qt.PlainText)
        rows = (
            [QLabel("Number of themes:"), self.count, self.paste_button, self.reset_button],
            [self._heading, self.move_button, self.reverse_button, self.turn_button],
        )
        captions = glossary.NAMING_THEMES, glossary.THEME
        for table, row, caption in zip((self.table, self.items), rows, captions, strict=True):
            page, bar = captioned(table, QLabel(caption)), gui.hBox(None, spacing=6)
            bar.layout().setContentsMargins(4, 2, 4, 0)
            for control in row:
                bar.layout().addWidget(control)
            bar.layout().insertStretch(2 if table is self.table else 1)
            bar.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
            page.layout().insertWidget(0, bar)
            self.addWidget(page)
        self.setSizes([600, 400])

    def show_analysis(self, analysis: Analysis, recipe: Recipe) -> None:
        self._analysis, themes = analysis, summarize_themes(analysis)
        self.count.blockSignals(True)
        self.count.setValue(0 if recipe.n_themes == AUTO else int(recipe.n_themes))
        self.count.blockSignals(False)
        self.count.setEnabled(not (analysis.is_ranked and analysis.choice.key.is_pasted))
        self.reset_button.setVisible(bool(recipe.own_themes))
        self.table.set_cells(*theme_cells(themes), glossary.THEME_FIGURES)
        self.move_button.menu().clear()
        add_themes(self.move_button.menu(), [own.title for own in themes], self._move)
        self._show_items()

    @property
    def is_changed(self) -> bool:
        return bool(self.count.value()) or not self.reset_button.isHidden()

    def _show_items(self) -> None:
        analysis, before = self._analysis, self._members
        self._theme = min([*self.table.selected_rows(), 0][0], len(self.table.cells) - 1)
        if self._theme < 0:
            self.items.set_cells([], [])
            return
        members = analysis.choice.key.themes.members(self._theme)
        self._members = members[:MAX_ITEMS]
        title = shortened(analysis.choice.key.titles[self._theme])
        first = f"The first {MAX_ITEMS} items" if len(members) > MAX_ITEMS else "The items"
        self._heading.setText(f"{first} of {title}")
        cells = item_cells(self._analysis, self._theme, self._members)
        self.items.set_cells(*cells, glossary.THEME_FIGURES)
        if not np.array_equal(before, self._members):
            self.items.clearSelection()

    def _enable_moving(self) -> None:
        for button in self.move_button, self.reverse_button:
            button.setEnabled(bool(self.items.selected_rows()))

    def _chosen(self) -> list[int]:
        members, analysis = self._members[self.items.selected_rows()], self._analysis
        return analysis.columns.features(members).tolist() if analysis.is_ranked else []

    def _move(self, theme: int) -> None:
        self.moved.emit(self._chosen(), theme)


def _button(text: str, tip: str = "") -> QPushButton:
    return QPushButton(text, autoDefault=False, toolTip=tip and plain_tooltip(tip))


def add_themes(menu: QMenu, titles: Sequence[str], move: Callable[[int], None]) -> None:
    entries = [*enumerate(titles), (NEW_THEME, "A New Theme"), (NO_THEME, "No Theme")]
    for theme, title in entries:
        menu.addAction(shortened(title).replace("&", "&&"), lambda theme=theme: move(theme))
