"""What the tests of the JGEFW widget share: its controls, used as a person would use them."""

import threading
from contextlib import contextmanager
from unittest.mock import patch

from AnyQt.QtCore import Qt
from Orange.widgets.tests import base
from orangecanvas.scheme.readwrite import literal_dumps, literal_loads
from orangewidget.tests.utils import excepthook_catch

from orangecontrib.jgefw.evaluation.recovery import Recoverable
from orangecontrib.jgefw.tables import steps
from orangecontrib.jgefw.tables.result import selecting
from orangecontrib.jgefw.tables.text.features import Column
from orangecontrib.jgefw.widgets.owjgefw import OWJGEFW
from orangecontrib.jgefw.widgets.selector.controls import BEST_RANKED, FIXED
from tests.sample_tables import names_of

PATIENCE = 120_000


class Case(base.WidgetTest):
    def setUp(self):
        self.enterContext(excepthook_catch())
        self.widget = self.create_widget(OWJGEFW)
        self.model = self.widget.results.model

    def send(self, data):
        self.send_signal(self.widget.Inputs.data, data, widget=self.widget)

    def output(self, name):
        return self.get_output(getattr(self.widget.Outputs, name), self.widget, wait=PATIENCE)

    def kept(self):
        return names_of(self.output("reduced_data").domain.attributes)

    def wait_for(self, condition):
        self.process_events(condition, timeout=PATIENCE)

    def finish(self):
        self.wait_for(lambda: self.widget.task is None)

    def told(self, group):
        return "\n".join(map(str, getattr(self.widget, group).active))

    def heading(self):
        return f"{self.widget.results.headline.text()} {self.widget.results.verdict.text()}"

    def report(self):
        self.widget.create_report_html()
        return self.widget.report_html

    def keep(self, mode):
        self.widget.keep_box.buttons[mode].click()

    def choose_from_menu(self, names, words):
        table = self.widget.results.table
        table.clearSelection()
        for name in names:
            selection = table.selectionModel()
            selection.select(self.cell(name, Column.FEATURE), selection.Select | selection.Rows)
        menu = table.menu_for(self.model.feature_at(self.cell(names[0], Column.FEATURE)))
        next(action for action in menu.actions() if action.text().startswith(words)).trigger()

    def adjust_for(self, name, at=0):
        combo = self.widget.adjust_box.combos[at]
        combo.setCurrentText(name)
        combo.activated.emit(combo.currentIndex())

    def shown(self, column=Column.FEATURE):
        return [self.model.index(row, column).data() for row in range(self.model.rowCount())]

    def cell(self, name, column):
        return self.model.index(self.shown().index(name), column)

    def tick(self, name, ticked=True):
        state = Qt.Checked if ticked else Qt.Unchecked
        self.model.setData(self.cell(name, Column.FEATURE), state, Qt.CheckStateRole)

    def keep_best(self, count):
        self.widget.keep_box.spins[BEST_RANKED].setValue(count)

    def fix_groups(self, count):
        self.widget.groups_box.spins[FIXED].setValue(count)

    def saved(self):
        """The settings, as they come back from a workflow's file."""
        return literal_loads(literal_dumps(self.widget.settingsHandler.pack_data(self.widget)))

    def reopen(self, settings):
        self.widget = self.create_widget(OWJGEFW, stored_settings=settings)
        self.model = self.widget.results.model

    def open_with(self, **recipe):
        self.reopen({"__version__": OWJGEFW.settings_version, "recipe": recipe})


@contextmanager
def held(step):
    """Keep the worker inside this step until the block ends; yields an Event set there."""
    module, name = {
        "fit": (selecting, "learn"),
        "assess": (steps, "check"),
        "recover": (Recoverable, "recover"),
    }[step]
    original, reached, released = getattr(module, name), threading.Event(), threading.Event()

    def wait_then_run(*arguments, **keywords):
        reached.set()
        released.wait(PATIENCE / 1000)
        return original(*arguments, **keywords)

    with patch.object(module, name, wait_then_run):
        try:
            yield reached
        finally:
            released.set()
