"""The choice of model, and of the parameters that are worth trying in class."""

from typing import Any

from AnyQt.QtCore import Signal
from AnyQt.QtWidgets import QComboBox, QFormLayout, QGroupBox, QRadioButton

from ...methods.jgefw import JGEFW
from ..common.plotting import plain_tooltip
from ..selector.advanced import PARAMETERS, Parameter, value_text

MODELS = {
    False: (
        "Ours",
        "The defaults of the JGEFW widget. Features that look like noise are set aside.",
    ),
    True: ("As published", "The paper's model, on all features in their own units."),
}
SHOWN = (
    *(parameter for parameter in PARAMETERS if parameter.name in ("n_neighbors", "beta", "gamma")),
    Parameter(
        "n_clusters",
        "Groups (c)",
        "How many groups of rows to find. In the published model, this is also the number of "
        "directions in the embedding.",
        ("auto", *range(2, 11), 15, 20),
    ),
)
IDLE_IN_CUTTING = "beta", "gamma"


def is_offered(item: tuple[str, Any]) -> bool:
    return any(item[0] == parameter.name and item[1] in parameter.values for parameter in SHOWN)


def all_parameters(published: bool, changes: dict[str, Any]) -> dict[str, Any]:
    return (JGEFW.published if published else JGEFW)(**changes).get_params()


def described(published: bool, changes: dict[str, Any], cutting: bool) -> list[tuple[str, str]]:
    values, idle = all_parameters(published, changes), IDLE_IN_CUTTING * cutting
    return [
        ("Model", MODELS[published][0] + ", cut into groups" * cutting),
        *((p.label, value_text(values[p.name])) for p in SHOWN if p.name not in idle),
    ]


class ModelBox(QGroupBox):
    """Emits whether the model is the published one, and the parameters that the user has set."""

    edited = Signal(bool, object)

    def __init__(self, published: bool, changes: dict[str, Any]) -> None:
        super().__init__("Model")
        self._published, self._changes = published, changes
        form = QFormLayout(self)
        form.setVerticalSpacing(4)
        self.buttons, self.editors = {}, {}
        for model, (label, tooltip) in MODELS.items():
            button = QRadioButton(label, checked=model == published, toolTip=plain_tooltip(tooltip))
            button.clicked.connect(lambda _, model=model: self._edit(model, {}))
            form.addRow(button)
            self.buttons[model] = button
        for parameter in SHOWN:
            combo = QComboBox(toolTip=plain_tooltip(parameter.tooltip))
            combo.addItems([value_text(value) for value in parameter.values])
            combo.activated.connect(
                lambda i, own=parameter: self._edit(self._published, {own.name: own.values[i]})
            )
            form.addRow(f"{parameter.label}:", combo)
            self.editors[parameter.name] = combo
        self._show_values()

    def _edit(self, published: bool, changes: dict[str, Any]) -> None:
        before = all_parameters(self._published, self._changes)
        if all_parameters(published, self._changes | changes) != before:
            self._published, self._changes = published, self._changes | changes
            self._show_values()
            self.edited.emit(published, self._changes)

    def _show_values(self) -> None:
        values = all_parameters(self._published, self._changes)
        for name, combo in self.editors.items():
            combo.setCurrentText(value_text(values[name]))
