"""The folded panel with the model's parameters."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QCheckBox, QComboBox, QFormLayout, QToolButton, QVBoxLayout, QWidget
from Orange.widgets import gui

from ...methods.jgefw import JGEFW
from ...tuning import MAX_NEIGHBORS, MAX_SPREAD
from ..common.plotting import plain_tooltip


class Parameter(NamedTuple):
    """A parameter of JGEFW: a drop-down list of `values`, or a check box if there are none."""

    name: str
    label: str
    tooltip: str
    values: tuple[Any, ...] = ()


def _decades(lowest: int, highest: int) -> tuple[float, ...]:
    return tuple(float(f"1e{power}") for power in range(lowest, highest + 1))


PARAMETERS = (
    Parameter(
        "n_neighbors",
        "Neighbors (k)",
        "About how many similar rows each row is linked to. Automatic is the root of the "
        f"number of rows, up to {MAX_NEIGHBORS}. Use fewer if groups are very small.",
        ("auto", 3, 5, 7, 10, 15, 20, 30, 50),
    ),
    Parameter(
        "alpha",
        "Evenness (α)",
        "Higher values spread a row's links more evenly, and over up to three times k rows. "
        "Automatic sets it so that a row has about k links.",
        ("auto", *_decades(-3, 6)),
    ),
    Parameter(
        "beta",
        "Separation (β)",
        "How strongly linked rows are drawn together in the embedding, or else unlinked.",
        _decades(-3, 6),
    ),
    Parameter(
        "gamma",
        "Feature fit (γ)",
        "How strongly the embedding of the rows must be one that the weighted features rebuild.",
        _decades(-3, 6),
    ),
    Parameter(
        "spread",
        "Spread",
        "Higher values share the weight among more features. Automatic is the number of features "
        f"fitted, up to {MAX_SPREAD:g}. Off does not stretch the columns, as in the paper.",
        ("auto", None, 1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0, 35.0, 50.0, 100.0),
    ),
    Parameter(
        "max_iter",
        "Iterations",
        "The run ends after this many iterations, even if the weights have not settled.",
        (5, 10, 20, 50, 100, 200, 500, 1000),
    ),
    Parameter(
        "tol",
        "Tolerance",
        "The weights count as settled when an iteration moves less than this share of them.",
        _decades(-6, -1),
    ),
    Parameter(
        "max_rows",
        "Rows at most",
        "A longer table is scored on a random sample of this many rows, the same on every run.",
        (1000, 2000, 5000, 10000, 20000, 50000, 100000),
    ),
    Parameter(
        "weight_solver",
        "Solver (ω)",
        "How the feature weights are found. Both seek the same weights; "
        "the augmented Lagrangian is the paper's, and slower.",
        ("gradient", "alm"),
    ),
    Parameter(
        "standardize",
        "Standardize features",
        "Put all features on one scale and clip wild values, so that units do not matter.",
    ),
    Parameter(
        "screen",
        "Screen out noise",
        "Rank last the features that are related to no other, and fit on the rest.",
    ),
    Parameter(
        "denoise",
        "Link rows on main patterns",
        "Judge which rows are alike by the table's main patterns, not by every cell.",
    ),
    Parameter(
        "weighted_target",
        "Favor clear groups",
        "Fit the features to the patterns on which linked rows agree, the clearest most. "
        "Without this, a fixed number of groups changes the ranking.",
    ),
    Parameter(
        "merit_order",
        "Order by merit",
        "Rank each feature by what it adds to those above it, not by its weight alone.",
    ),
)

_AS_PUBLISHED = (
    "The paper's model with every extension off, for teaching and comparison. "
    "It depends on the columns' units and can prefer noise."
)
_WORDS = {"auto": "Automatic", None: "Off", "gradient": "Gradient", "alm": "Lagrangian"}
_DEFAULTS = JGEFW().get_params()
_PUBLISHED = JGEFW.published().get_params()


def value_text(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return _WORDS.get(value) or f"{value:,.10f}".rstrip("0").rstrip(".")


def is_parameter(item: tuple[str, Any]) -> bool:
    """Whether the panel has a parameter of this name, and JGEFW accepts the value."""
    name, value = item
    listed = {parameter.name: parameter.values for parameter in PARAMETERS}
    if not listed.get(name):
        return name in listed and isinstance(value, bool)
    try:
        JGEFW(**{name: value})._check_parameters()
    except (TypeError, ValueError):
        return False
    return True


def described(changes: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Those that differ from the defaults."""
    changed = (p for p in PARAMETERS if changes.get(p.name, _DEFAULTS[p.name]) != _DEFAULTS[p.name])
    return [(parameter.label, value_text(changes[parameter.name])) for parameter in changed]


class AdvancedPanel(QWidget):
    """Edits the parameters that differ from JGEFW's defaults, and emits them as a dict."""

    edited = Signal(object)

    def __init__(self, changes: dict[str, Any]) -> None:
        super().__init__()
        self._changes = changes
        self.header = QToolButton(checkable=True, autoRaise=True, arrowType=Qt.RightArrow)
        self.header.setToolButtonStyle(Qt.ToolButtonTextBesideIcon)
        self.header.toggled.connect(self._unfold)

        self._body = QWidget(visible=False)
        form = QFormLayout(self._body)
        form.setContentsMargins(4, 0, 4, 0)
        form.setVerticalSpacing(3)
        self.editors = {parameter.name: self._add_row(form, parameter) for parameter in PARAMETERS}

        buttons = gui.hBox(None)
        self.defaults_button = gui.button(buttons, None, "Defaults", autoDefault=False)
        self.defaults_button.setToolTip("Return to the recommended settings.")
        self.defaults_button.clicked.connect(lambda: self._edit(_DEFAULTS))
        self.published_button = gui.button(buttons, None, "As Published", autoDefault=False)
        self.published_button.setToolTip(plain_tooltip(_AS_PUBLISHED))
        self.published_button.clicked.connect(lambda: self._edit(_PUBLISHED))
        form.insertRow(0, buttons)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.header)
        layout.addWidget(self._body)
        # The control area keeps the width that it opens with.
        self.setMinimumWidth(self._body.sizeHint().width())
        self._show_values()

    def show_spread(self, spread: float | None) -> None:
        """Show the value that Automatic came to."""
        found = f" ({spread:.3g})" if spread and "spread" not in self._changes else ""
        self.editors["spread"].setItemText(0, f"Automatic{found}")

    def _add_row(self, form: QFormLayout, parameter: Parameter) -> QWidget:
        name, tooltip = parameter.name, plain_tooltip(parameter.tooltip)
        if not parameter.values:
            box = QCheckBox(parameter.label, toolTip=tooltip)
            box.clicked.connect(lambda checked: self._edit({name: checked}))
            form.addRow(box)
            return box
        saved = self._changes.get(name, _DEFAULTS[name])
        values = list(dict.fromkeys([*parameter.values, _DEFAULTS[name], saved]))
        combo = QComboBox(toolTip=tooltip, minimumContentsLength=11)
        combo.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        combo.addItems([value_text(value) for value in values])
        combo.activated.connect(lambda index: self._edit({name: values[index]}))
        form.addRow(f"{parameter.label}:", combo)
        form.labelForField(combo).setToolTip(tooltip)
        return combo

    def _edit(self, values: dict[str, Any]) -> None:
        edited = self._changes | values
        changes = {name: value for name, value in edited.items() if value != _DEFAULTS[name]}
        if changes != self._changes:
            self._changes = changes
            self._show_values()
            self.edited.emit(changes)

    def _show_values(self) -> None:
        values = _DEFAULTS | self._changes
        self.show_spread(None)
        for name, editor in self.editors.items():
            if isinstance(editor, QCheckBox):
                editor.setChecked(values[name])
            else:
                editor.setCurrentText(value_text(values[name]))
        state = "as published" if values == _PUBLISHED else "changed"
        self.header.setText(f"Advanced ({state})" if self._changes else "Advanced")
        self.defaults_button.setEnabled(bool(self._changes))

    def _unfold(self, unfolded: bool) -> None:
        self.header.setArrowType(Qt.DownArrow if unfolded else Qt.RightArrow)
        self._body.setVisible(unfolded)
