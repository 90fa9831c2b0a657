"""A button for each number of groups, which says how well that division holds."""

from AnyQt.QtCore import Signal
from AnyQt.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QToolButton, QWidget

from ...evaluation.grouping import COUNTS_TO_COMPARE
from ...tables.result.analysis import Analysis
from ...tables.text import glossary
from ...tables.text.groups import OPTION_TITLES, holds, option_cells
from ..common.plotting import plain_tooltip


class GroupOptions(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        layout = QHBoxLayout(self, spacing=2)
        layout.setContentsMargins(4, 2, 0, 0)
        label = QLabel("How well each number holds:")
        label.setToolTip(plain_tooltip(glossary.OPTIONS))
        layout.addWidget(label)
        self.buttons = {count: QToolButton(checkable=True) for count in COUNTS_TO_COMPARE}
        for count, button in self.buttons.items():
            button.clicked.connect(lambda _, count=count: self._choose(count))
            layout.addWidget(button)
        layout.addStretch()
        # The buttons give way, or they would keep the whole window from being narrow.
        self.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)

    def show_analysis(self, analysis: Analysis) -> None:
        options = analysis.options
        for count, button in self.buttons.items():
            option = options.get(count) if options else None
            cells = option_cells(count, option) if option else (str(count), "...")
            lines = map("{}: {}".format, OPTION_TITLES, cells) if option else ()
            font = self.font()
            font.setBold(bool(option and holds(option.staying).all()))
            button.setFont(font)
            button.setText(": ".join(cells[:2]))
            button.setToolTip(plain_tooltip("\n".join(lines)))
            button.setVisible(options is None or count in options)
            button.setChecked(analysis.is_ranked and analysis.choice.recipe.n_groups == count)

    def _choose(self, count: int) -> None:
        for own, button in self.buttons.items():
            button.setChecked(own == count)
        self.chosen.emit(count)
