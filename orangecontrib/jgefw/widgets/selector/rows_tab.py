"""The Rows tab: type the values of the rows to check, and see how the known rows are predicted."""

from collections.abc import Callable, Sequence

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QPushButton, QSplitter, QWidget
from Orange.widgets import gui

from ...tables.recipe import ReadAs, Typed
from ...tables.result.analysis import NO_DATA, Analysis
from ...tables.text import glossary
from ...tables.text.headline import measure
from ...tables.text.labeling import PASSED_OVER, Line, Step, line_cells, movement, worst_rows
from ..common.heading import sentences
from ..common.plotting import plain_tooltip
from ..common.text_tables import captioned
from .told_plots import StepsPlot, ToldPlot
from .value_table import VALUE, ValueTable

N_AHEAD = 30
_KINDS = {ReadAs.CATEGORIES: "Classes", ReadAs.NUMBERS: "Numbers"}


class RowsTab(QSplitter):
    """It lists what was typed, and then the rows to check. Those up to the cursor stay in place."""

    typed = Signal(tuple)  # all that is now typed for the column in focus
    started = Signal(str, object)  # a new column's name and kind
    kind_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__(Qt.Horizontal, childrenCollapsible=False)
        self._analysis, self._filter = NO_DATA, ""
        self._typed: tuple[Typed, ...] = ()
        self._undone: dict[str, list[tuple[Typed, ...]]] = {}
        self.lines: list[Line] = []
        self.table, self.told_plot, self.steps_plot = ValueTable(), ToldPlot(), StepsPlot()
        self.hint, self.worst, self.movement = sentences(), sentences(), sentences()
        self.table.typed.connect(lambda line, text: self._type([line], text))
        self.table.cleared.connect(lambda lines: self._type(lines, ""))
        self.table.undone.connect(self._undo)
        self._lay_out()

    def _lay_out(self) -> None:
        self.pass_button = _button("Pass Over", glossary.PASSING, self._pass_over)
        self.undo_button = _button("Undo", "Take back the last change to the values.", self._undo)
        self.copy_button = _button("Copy List", glossary.COPYING, self.table.copy)
        self.new_button = _button("New Column...", glossary.STARTING, self._ask_for_name)
        self.kind, self.new_kind = _kinds(), _kinds()
        self.kind.activated.connect(lambda: self.kind_chosen.emit(self.kind.currentData()))
        self.new_name = QLineEdit(placeholderText="The name of a new column")
        self.new_name.returnPressed.connect(self._start)
        self.start_button = _button("Start", glossary.STARTING, self._start)
        self.starting = _row(self.new_name, self.new_kind, self.start_button)
        self.buttons = _row(
            self.pass_button, self.undo_button, self.copy_button, self.kind, self.new_button
        )
        left, self.plots = captioned(self.table, self.hint), gui.vBox(None, spacing=2)
        left.layout().insertWidget(0, self.starting)
        left.layout().addWidget(self.buttons)
        self.plots.layout().addWidget(captioned(self.told_plot, self.worst), stretch=3)
        self.plots.layout().addWidget(captioned(self.steps_plot, self.movement), stretch=2)
        self.addWidget(left)
        self.addWidget(self.plots)
        self.setSizes([520, 400])

    def show_analysis(
        self, analysis: Analysis, typed: tuple[Typed, ...], steps: Sequence[Step], running: bool
    ) -> None:
        """What was `typed` may be ahead of the analysis. The last picture stays until the next."""
        focus = analysis.choice.focus if analysis.choice else None
        if (
            analysis.data is not self._analysis.data
            or analysis.focus_name != self._analysis.focus_name
        ):
            self.table.leave()
            self.lines = []
            self.told_plot.show_analysis(NO_DATA)
            self.starting.setVisible(not focus)
        self._analysis, self._typed = analysis, typed
        if analysis.is_tested or not (running and analysis.focused):
            self.told_plot.show_analysis(analysis if analysis.is_tested else NO_DATA)
        shown = self.told_plot.analysis
        self.plots.setVisible(self.told_plot.told is not None)
        self.worst.setText(worst_rows(shown))
        self.steps_plot.show_steps(steps, measure(shown).label if shown.focused else "")
        self.steps_plot.setVisible(len(steps) > 1)
        is_done = bool(focus and not len(focus.to_check))
        self.movement.setText("" if is_done and len(steps) < 2 else movement(steps))
        self.plots.layout().setStretch(1, 2 if len(steps) > 1 else 0)
        self.buttons.setVisible(bool(focus))
        hint = glossary.NONE_TO_CHECK if is_done else glossary.TYPING
        self.hint.setText(hint if focus else glossary.STARTING)
        if focus:
            self.table.picker.choices = [*focus.column.classes.values()]
            self.kind.setCurrentIndex(int(not focus.column.recoding.is_categorical))
            self.undo_button.setEnabled(bool(typed or self._undone.get(analysis.focus_name)))
        self._list()

    def set_filter(self, text: str) -> None:
        self.table.leave()
        self._filter, self.lines = text.strip(), []
        self._list()

    def _list(self) -> None:
        if not self._analysis.focus_name:
            self.table.set_cells([], [])
            return
        focus, keys = self._analysis.choice.focus, self._analysis.columns.row_keys
        assert focus
        found = [Line(keys.find(own.row), own) for own in self._typed]
        typed = {line.row: line.typed for line in found}
        staying = self.lines[: self.table.currentIndex().row() + 1]
        ahead = [row for row in focus.to_check.tolist() if row not in typed][:N_AHEAD]
        rows = [*(line.row for line in staying), *typed, *ahead]
        gone = [line for line in found if line.row is None and line.typed and line.typed.value]
        if self._filter:
            rows, gone = [*keys.search(self._filter, N_AHEAD)], []
        is_new = not self.lines
        self.lines = gone + [
            Line(row, typed.get(row)) for row in dict.fromkeys(rows) if row is not None
        ]
        self.table.set_cells(*line_cells(self._analysis, self.lines))
        self.table.setColumnWidth(VALUE, max(self.table.columnWidth(VALUE), 110))
        self.table.to_copy = [i for i, cells in enumerate(self.table.cells) if not cells[VALUE]]
        if is_new and self.lines:
            self.table.go_to(next(iter(self.table.to_copy), 0))

    def _type(self, lines: Sequence[int], text: str) -> None:
        """No text takes a value back."""
        name, text, keys = self._analysis.focus_name, text.strip(), self._analysis.columns.row_keys
        chosen = [self.lines[line] for line in lines]
        typed = [own for own in self._typed if own not in [line.typed for line in chosen]]
        for row, before in chosen if text else ():
            key = before.row if before else keys.key(row or 0)
            typed.append(Typed(name, key, "" if text == PASSED_OVER else text))
        if tuple(typed) != self._typed:
            self._undone.setdefault(name, []).append(self._typed)
            self._take(tuple(typed))

    def _take(self, typed: tuple[Typed, ...]) -> None:
        self._typed = typed
        self._list()
        self.typed.emit(typed)

    def _pass_over(self) -> None:
        """A row with a value is not passed over."""
        if lines := [line for line in self.table.selected_rows() if line in self.table.to_copy]:
            self._type(lines, PASSED_OVER)
            self.table.go_to(lines[-1] + 1)
        self.table.setFocus()

    def _undo(self) -> None:
        """After a restart, the values go in the reverse of their order."""
        before, earlier = self._typed, self._undone.get(self._analysis.focus_name)
        if before or earlier:
            self._take(earlier.pop() if earlier else before[:-1])
            changed = {
                self._analysis.columns.row_keys.find(own.row) for own in {*before} ^ {*self._typed}
            }
            for place in [i for i, line in enumerate(self.lines) if line.row in changed][:1]:
                self.table.go_to(place)

    def _ask_for_name(self) -> None:
        self.starting.setVisible(self.starting.isHidden())
        self.new_name.setFocus()

    def _start(self) -> None:
        if name := " ".join(self.new_name.text().split()):
            self.new_name.clear()
            self.starting.hide()
            self.table.setFocus()
            self.started.emit(name, self.new_kind.currentData())


def _kinds() -> QComboBox:
    combo = QComboBox(toolTip=plain_tooltip("Whether the values are classes or numbers."))
    for kind, label in _KINDS.items():
        combo.addItem(label, kind.value)
    return combo


def _button(text: str, tip: str, slot: Callable[[], None]) -> QPushButton:
    button = QPushButton(text, toolTip=plain_tooltip(tip), autoDefault=False)
    button.clicked.connect(lambda: slot())
    return button


def _row(*controls: QWidget) -> QWidget:
    layout = QHBoxLayout(row := QWidget(), spacing=4)
    layout.setContentsMargins(2, 2, 2, 0)
    for control in controls:
        layout.addWidget(control)
    return row
