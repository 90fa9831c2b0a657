"""The boxes of radio buttons in the JGEFW widget's control area."""

from collections.abc import Callable

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QGridLayout
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

# Saved in workflows: never renumber.
AUTOMATIC, FIXED = range(2)
SUGGESTED, BEST_RANKED, THESE = range(3)

GROUPS = {
    "Automatic": "Estimate from the data how many groups the rows form.",
    "Fixed:": "Look for this many groups of rows.",
}
KEEP = {
    "Suggested": "Keep as many of the best features as the data calls for.",
    "Best ranked:": "Keep this many of the best features.",
    "These features": "Freeze the ticked features, and keep them from any new table.",
}


class ModeBox:
    """Radio buttons for the setting `mode`, given as labels with tooltips."""

    def __init__(
        self,
        widget: OWWidget,
        title: str,
        mode: str,
        tooltips: dict[str, str],
        callback: Callable[[], None],
    ) -> None:
        self._widget, self._labels, self._grid = widget, list(tooltips), QGridLayout()
        box = gui.radioButtons(
            widget.controlArea, widget, mode, box=title, orientation=self._grid, callback=callback
        )
        for row, (label, tooltip) in enumerate(tooltips.items()):
            button = gui.appendRadioButton(box, label, addToLayout=False, tooltip=tooltip)
            self._grid.addWidget(button, row, 0, 1, 1 if row == 1 else 2)
        self._grid.setColumnStretch(0, 1)
        self.buttons = box.buttons

    def add_count(self, count: str, limits: tuple[int, int], callback: Callable[[], None]) -> None:
        """Put a spin box for the setting `count` beside the second button."""
        self.spin = gui.spin(
            None,
            self._widget,
            count,
            *limits,
            callback=callback,
            keyboardTracking=False,
            alignment=Qt.AlignRight,
            addToLayout=False,
        )
        self._grid.addWidget(self.spin, 1, 1)

    def show_value(self, mode: int, value: object) -> None:
        """Show in brackets what a mode came to, unless `value` is None."""
        label = self._labels[mode]
        self.buttons[mode].setText(label if value is None else f"{label} ({value})")

    def summary(self) -> str:
        text = next(button.text() for button in self.buttons if button.isChecked())
        return f"{text.rstrip(':')} ({self.spin.value()})" if self.buttons[1].isChecked() else text
