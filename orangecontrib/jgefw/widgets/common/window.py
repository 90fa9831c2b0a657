"""The size at which a widget's window opens."""

from AnyQt.QtCore import QSize
from AnyQt.QtWidgets import QWidget


def open_at_full_size(widget: QWidget) -> None:
    """Left to itself, Qt opens a window on two thirds of the screen at most."""
    widget.resize(widget.sizeHint().boundedTo(widget.screen().availableSize() - QSize(40, 60)))
