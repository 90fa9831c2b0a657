"""The add-on's category on the canvas."""

NAME = "JGEFW"
DESCRIPTION = "Pick the informative features of a table without labels."
ICON = "icons/Category.svg"
BACKGROUND = "#BFE3DA"
PRIORITY = 7
