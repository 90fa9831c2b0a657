"""The boxes in the JGEFW widget's control area."""

from collections.abc import Mapping, Sequence

from AnyQt.QtCore import QSignalBlocker, Qt, Signal
from AnyQt.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QGroupBox,
    QRadioButton,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)
from Orange.data import Domain
from Orange.widgets import gui
from orangewidget.utils.combobox import ComboBoxSearch

from ...ranking.steering import AUTO, Aim
from ...tables.recipe import FOCUS, FROZEN, PER_THEME, Recipe
from ...tables.text.glossary import AIMS
from ..common.plotting import plain_tooltip

# The modes in which the count is the number in a spin box.
FIXED, BEST_RANKED = "fixed", "best"

AIM_TIPS: dict[str, str] = {
    Aim.STRUCTURE: "Keep the features that best show which rows are alike, as for a map.",
    Aim.SUMMARY: "Keep the features from which the others are best recovered, as for a dashboard.",
    FOCUS: "Keep the features that best tell one column, even if it is known for a few rows only.",
}
FOCUS_ON = "A target, a meta attribute or a feature. It may be empty in most rows."
GROUPS = {
    AUTO: ("Automatic", "Show the groups that the rows form, if they form any."),
    FIXED: (
        "Fixed:",
        "Divide the rows into this many groups, whether they are there or not. "
        "With the default settings, the ranking stays the same.",
    ),
}
KEEP = {
    AUTO: ("Suggested", "Keep as many of the best features as the data calls for."),
    PER_THEME: (
        "Per theme",
        "Keep some of the most typical members of each family of features that measure the "
        "same thing, as for a short form of a questionnaire.",
    ),
    BEST_RANKED: ("Best ranked:", "Keep this many of the best features."),
    FROZEN: ("These features", "Freeze the ticked features, and keep them from any new table."),
}
ADJUST_FOR = (
    "A variable whose effect you do not care about, such as a batch or a site. "
    "It is taken out before anything is judged. The output keeps the original values."
)
ADJUST_SIZE = (
    "Disregard how large a row's values are as a whole, such as its total count or its brightness."
)
MERGE_BUNCHES = (
    "Count nearly equal rows as one, as suits several measurements of one subject. "
    "Untick this if they are small groups of different subjects."
)
MAX_ICONS = 500
MAX_ADJUSTED = 20


class ModeBox(QGroupBox):
    """A radio button for each of the `modes`, which have a label and a tooltip."""

    chosen = Signal(str)

    def __init__(self, title: str, modes: Mapping[str, tuple[str, str]]) -> None:
        super().__init__(title)
        self._modes, self._grid = modes, QGridLayout(self)
        self._grid.setColumnStretch(0, 1)
        self._grid.setVerticalSpacing(2)
        self.buttons: dict[str, QRadioButton] = {}
        self.spins: dict[str, QSpinBox] = {}
        for row, (mode, (label, tooltip)) in enumerate(modes.items()):
            self.buttons[mode] = QRadioButton(label, toolTip=plain_tooltip(tooltip))
            self.buttons[mode].clicked.connect(lambda _, mode=mode: self.chosen.emit(mode))
            self._grid.addWidget(self.buttons[mode], row, 0)

    def add_count(self, mode: str, value: int, limits: range) -> None:
        """Put a spin box beside a button. Using it presses the button."""
        self.spins[mode] = spin = QSpinBox(keyboardTracking=False, alignment=Qt.AlignRight)
        spin.setRange(limits[0], limits[-1])
        spin.setValue(value)
        spin.valueChanged.connect(lambda: self.chosen.emit(mode))
        self.add_beside(mode, spin)

    def add_beside(self, mode: str, control: QWidget) -> None:
        _keep_room(control, True)
        self._grid.addWidget(control, list(self._modes).index(mode), 1, Qt.AlignRight)

    def show_count(self, count: int | str, numbered: str) -> None:
        """A word is a mode, and a number belongs to the mode that is `numbered`."""
        self.buttons[count if isinstance(count, str) else numbered].setChecked(True)
        if not isinstance(count, str) and count != self.spins[numbered].value():
            with QSignalBlocker(self.spins[numbered]):
                self.spins[numbered].setValue(count)

    def show_value(self, mode: str, value: object) -> None:
        """Show in brackets what a mode came to, unless `value` is None."""
        label = self._modes[mode][0]
        self.buttons[mode].setText(label if value is None else f"{label} ({value})")

    def offer(self, mode: str, is_offered: bool) -> None:
        """A mode that does not apply to this table is hidden, unless it is the chosen one.

        Its number shows only while it is chosen.
        """
        is_chosen = self.buttons[mode].isChecked()
        self.buttons[mode].setVisible(is_offered or is_chosen)
        _keep_room(self.spins[mode], is_offered)
        self.spins[mode].setVisible(is_chosen)


class VariableCombo(ComboBoxSearch):
    """A list of a table's columns below an entry for none. A saved name that it lacks is added."""

    def __init__(self, tooltip: str) -> None:
        super().__init__(minimumContentsLength=12, toolTip=plain_tooltip(tooltip))
        self.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self._listed: object = None

    @property
    def names(self) -> list[str]:
        return [self.currentText()] if self.currentIndex() > 0 else []

    def show_variables(
        self, domain: Domain, others: Sequence[str], name: str | None, none: str
    ) -> None:
        """The `others` are listed too, and first. Icons for very many would take long."""
        others = [own for own in dict.fromkeys([*others, name]) if own and own not in domain]
        if self._listed != (listed := (id(domain), others, none)):
            self._listed, self._domain = listed, domain
            variables = *domain.class_vars, *domain.metas, *domain.attributes
            self.clear()
            self.addItems([none, *others, *(variable.name for variable in variables)])
            for place, variable in enumerate(variables[:MAX_ICONS], start=1 + len(others)):
                self.setItemIcon(place, gui.attributeIconDict[variable])
        self.setCurrentIndex(0 if name is None else self.findText(name))


class AimBox(QGroupBox):
    """The list of columns shows only under Focus."""

    edited = Signal(str, list)  # the aim, and the name of the column to focus on, if any

    def __init__(self) -> None:
        super().__init__("Aim")
        self.aims, self.columns = QComboBox(), VariableCombo(FOCUS_ON)
        for place, (aim, tooltip) in enumerate(AIM_TIPS.items()):
            self.aims.addItem(AIMS[aim], str(aim))
            self.aims.setItemData(place, plain_tooltip(tooltip), Qt.ToolTipRole)
        layout = QVBoxLayout(self, spacing=3)
        for combo in self.aims, self.columns:
            layout.addWidget(combo)
            combo.activated.connect(self._on_activated)

    def show_recipe(self, recipe: Recipe, domain: Domain) -> None:
        """Under another aim, the hidden list remembers the column."""
        aim = FOCUS if recipe.focus_on else recipe.aim
        self.aims.setCurrentIndex(self.aims.findData(aim))
        self.aims.setToolTip(plain_tooltip(AIM_TIPS[aim]))
        name = next(iter(recipe.focus_on if aim == FOCUS else self.columns.names), None)
        self.columns.show_variables(domain, recipe.own_columns, name, "(Choose a column)")
        self.columns.setVisible(aim == FOCUS)

    def _on_activated(self) -> None:
        self.edited.emit(self.aims.currentData(), self.columns.names)


class AdjustBox(QGroupBox):
    """A list for each variable to adjust for, and one more to add another."""

    picked = Signal(list)

    def __init__(self) -> None:
        super().__init__("Adjust for")
        self.combos: list[VariableCombo] = []
        self.size_box = QCheckBox("Overall size", toolTip=plain_tooltip(ADJUST_SIZE))
        self.bunch_box = QCheckBox("Repeats of a subject", toolTip=plain_tooltip(MERGE_BUNCHES))
        layout = QVBoxLayout(self, spacing=3)
        layout.addWidget(self.size_box)
        layout.addWidget(self.bunch_box)

    def show_recipe(self, recipe: Recipe, domain: Domain) -> None:
        self.size_box.setChecked(recipe.adjust_size)
        self.bunch_box.setChecked(recipe.merge_bunches)
        picked = recipe.adjust_for
        names = [*picked, None]
        while len(self.combos) > len(names):
            self.combos[-1].hide()
            self.combos.pop().deleteLater()
        while len(self.combos) < len(names):
            self.combos.append(VariableCombo(ADJUST_FOR))
            self.combos[-1].activated.connect(self._on_activated)
            self.layout().insertWidget(len(self.combos) - 1, self.combos[-1])
        for combo, name in zip(self.combos, names, strict=True):
            none = "(Add another)" if picked and name is None else "(Nothing)"
            combo.show_variables(domain, (), name, none)

    def _on_activated(self) -> None:
        self.picked.emit(list(dict.fromkeys(name for c in self.combos for name in c.names)))


def _keep_room(control: QWidget, while_hidden: bool) -> None:
    policy = control.sizePolicy()
    policy.setRetainSizeWhenHidden(while_hidden)
    control.setSizePolicy(policy)
