"""The Apply JGEFW widget."""

from html import escape

from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QLabel, QSplitter
from Orange.base import Model
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output, OWWidget

from ..tables.result.applied import Applied
from ..tables.result.changes import Gravity
from ..tables.result.model import ResultModel
from ..tables.result.result import Result
from ..tables.text import then_and_now
from ..tables.text.source import origin
from .apply.bar_pairs import BarPairs
from .common.background import BackgroundMixin, stoppable
from .common.heading import Heading
from .common.later_release import TolerantSettingsHandler
from .common.plotting import SLIDE, Plot
from .common.report import report_lines, report_plot, report_style, report_table
from .common.text_tables import TextTable, captioned
from .common.window import Window


def run(result: Result, data: Table, state: TaskState) -> Applied:
    return Applied.of(result, data, stoppable(state))


class OWApply(Window, BackgroundMixin):
    name = "Apply JGEFW"
    description = "Use a JGEFW model on a new table, and see whether that table has changed."
    icon = "icons/Apply.svg"
    priority = 15
    keywords = "apply jgefw, predict, new data, next month, drift, validate, score, unusual"

    class Inputs:
        # As the default, it is what a link from JGEFW carries.
        model = Input("Model", Model, default=True)
        data = Input("Data", Table)

    class Outputs:
        annotated_data = Output("Annotated Data", Table)

    settingsHandler = TolerantSettingsHandler()
    settings_version = 1
    savedWidgetGeometry: bytes | None = Setting(None, schema_only=True)

    want_control_area = False
    graph_name = "slide.plotItem"

    class Error(OWWidget.Error):
        other_model = Msg("This model is not from JGEFW. Connect it to Predictions instead.")
        no_rows = Msg("The table has no rows. Check the file, and any filter on its rows.")
        out_of_memory = Msg("There is not enough memory. Apply the model to fewer rows at a time.")
        failed = Msg("Applying the model failed unexpectedly; the details are below.")

    def __init__(self) -> None:
        Window.__init__(self)
        BackgroundMixin.__init__(self)
        self.model: Model | None = None
        self.data: Table | None = None
        self.applied: Applied | None = None
        self.heading, self.table, self.plot = Heading(), TextTable(wrapped=-1), BarPairs()
        splitter = QSplitter(Qt.Horizontal, childrenCollapsible=False)
        splitter.addWidget(captioned(self.table, QLabel(then_and_now.RANGES)))
        splitter.addWidget(self.plot)
        splitter.setSizes([600, 340])
        self.mainArea.layout().addWidget(self.heading)
        self.mainArea.layout().addWidget(splitter, stretch=1)
        self.open_at_full_size()
        self._show(None)

    def sizeHint(self) -> QSize:
        return QSize(960, 420)

    @property
    def slide(self) -> Plot:
        """What Save Image saves."""
        return self.plot.picture(SLIDE, self.palette())

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data = data

    def handleNewSignals(self) -> None:
        self.cancel()
        self.Error.failed.clear()
        self.Error.out_of_memory.clear()
        self.Error.other_model(shown=not isinstance(self.model, ResultModel | None))
        self.Error.no_rows(shown=self.data is not None and not len(self.data))
        if isinstance(self.model, ResultModel) and self.data:
            self.start(run, self.model.result, self.data)
            self._show(None)
        else:
            self.on_done(None)

    def on_partial_result(self, result: None) -> None:
        """There is none."""

    def on_done(self, applied: Applied | None) -> None:
        self._show(applied)
        self.Outputs.annotated_data.send(applied.annotated if applied else None)

    def on_exception(self, error: Exception) -> None:
        self.show_failure(error)
        self.on_done(None)

    def _show(self, applied: Applied | None) -> None:
        self.applied = applied
        self.show_notices(then_and_now.notices(applied) if applied else ())
        self.table.set_cells(
            then_and_now.TITLES, then_and_now.column_cells(applied) if applied else ()
        )
        self.plot.bars = then_and_now.bars(applied) if applied else None
        self.plot.redraw()
        if applied is None:
            self.heading.say("Applying the model..." if self.task else self._what_is_missing(), "")
            return
        worst = applied.changes[0]
        is_grave = worst.gravity == Gravity.GRAVE
        more = f"Do not rely on the answers. {worst.cure}" if is_grave else ""
        more = f"{more} {then_and_now.how_right(applied)}".strip()
        self.heading.say(then_and_now.what_happened(applied), more, is_grave)

    def _what_is_missing(self) -> str:
        if self.Error.active:
            return "The model was not applied."
        model, table = "a Model from JGEFW or Load Model", "the new table"
        missing = [own for own, got in ((model, self.model), (table, self.data)) if got is None]
        return f"Connect {', and '.join(missing)}."

    def send_report(self) -> None:
        if not (applied := self.applied):
            return
        with report_style(self):
            said = f"{self.heading.headline.text()} {self.heading.verdict.text()}"
            report_lines(self, "Summary", [said])
            report_lines(self, "Messages", (own.text for own in then_and_now.notices(applied)))
            cells = then_and_now.TITLES, self.table.cells
            report_table(self, "Then and now", *cells, then_and_now.RANGES)
            report_plot(self, "", self.plot)
            self.report_items("Data", [(k, escape(own)) for k, own in origin(self.data).items()])

    def onDeleteWidget(self) -> None:
        self.shutdown()
        super().onDeleteWidget()
