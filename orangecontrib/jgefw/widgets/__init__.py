"""The add-on's category on the canvas, and where F1 finds its help."""

from pathlib import Path

NAME = "JGEFW"
DESCRIPTION = "Pick the informative features of a table without labels."
ICON = "icons/Category.svg"
BACKGROUND = "#BFE3DA"
PRIORITY = 7

WIDGET_HELP_PATH = [(str(Path(__file__).parents[1] / "help" / "index.html"), None)]
