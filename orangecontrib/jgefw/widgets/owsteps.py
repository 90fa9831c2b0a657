"""The JGEFW Steps widget: the graph, the embedding and the weights, as the solver learns them."""

from html import escape
from typing import Any

from AnyQt.QtCore import QSize, Qt, QTimer
from AnyQt.QtWidgets import QComboBox, QFormLayout
from Orange.data import DiscreteVariable, Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.utils.itemmodels import DomainModel
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output, OWWidget
from orangewidget.report import get_html_img
from orangewidget.utils.combobox import ComboBoxSearch

from ..progress import Progress, Reporter
from ..ranking.problem import MAX_CLUSTERS
from ..tables.notices import Notice, Unusable
from ..tables.reading.schema import Schema
from ..tables.refitting import recipe_of
from ..tables.result import trace as tracing
from ..tables.result.naming import group_names
from ..tables.result.selecting import read
from ..tables.result.trace import UPDATES, Trace
from ..tables.text import narration
from .common.background import BackgroundMixin
from .common.coloring import Coloring
from .common.later_release import TolerantSettingsHandler
from .common.plotting import PAPER
from .common.window import Window
from .steps.board import Board
from .steps.model_box import IDLE_IN_CUTTING, ModelBox, all_parameters, described, is_offered
from .steps.moment import Moment

# Run lingers on each step, but hurries through a long fit. In milliseconds.
LONGEST_PAUSE, SHORTEST_PAUSE, WHOLE_RUN = 1200, 80, 12_000
# Values of `step` and `color` that hold for any table.
END, GROUPS = -1, ""


def run(data: Table, parameters: dict[str, Any], cutting: bool, state: TaskState) -> Trace:
    def callback(progress: Progress) -> bool:
        state.set_progress_value(100 * progress.fraction)
        state.set_status(progress.phase)
        return state.is_interruption_requested()

    report = Reporter(callback)
    given = {name: own for name, own in parameters.items() if name != "categorical_features"}
    recipe = recipe_of(given | {"max_rows": tracing.MAX_ROWS})
    analysis = read(data, recipe, report.paused(0))
    state.set_partial_result(analysis.columns.notices)
    return tracing.record(analysis, recipe, report, cutting)


class OWSteps(Window, BackgroundMixin):
    name = "JGEFW Steps"
    description = "Watch JGEFW learn a graph, an embedding and feature weights, step by step."
    icon = "icons/Steps.svg"
    priority = 30
    keywords = "jgefw steps, interactive, educational, teaching, graph, embedding, weights"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        embedding = Output("Embedding", Table, default=True, dynamic=False)
        weights = Output("Weights", Table, dynamic=False)

    class Error(OWWidget.Error):
        failed = Msg("The fit failed unexpectedly.")

    settingsHandler = TolerantSettingsHandler()
    settings_version = 1
    by_update = Setting(False)
    shows_cuts = Setting(True)
    published = Setting(False, schema_only=True)
    cutting = Setting(False, schema_only=True)
    parameters = Setting({}, schema_only=True, known=is_offered)
    step = Setting(0, schema_only=True, known=lambda step: step >= END)
    # A variable's name. None, or one that the table lacks, gives the target or else the groups.
    color: str | None = Setting(None, schema_only=True)
    # Places among the embedding's directions, of which the strongest is 0.
    across = Setting(0, schema_only=True, known=range(MAX_CLUSTERS))
    up = Setting(1, schema_only=True, known=range(MAX_CLUSTERS))

    graph_name = "board.slide"

    def __init__(self) -> None:
        OWWidget.__init__(self)
        BackgroundMixin.__init__(self)
        self.data: Table | None = None
        self.trace: Trace | None = None
        self.moment: Moment | None = None
        self.notices: list[Notice] = []
        self.timer = QTimer(self, timeout=self._advance)
        self.board = Board()
        self.board.timeline.dragged.connect(self._pause_at)
        self.mainArea.layout().addWidget(self.board)
        self._add_controls()
        self.open_at_full_size()
        self._show()

    def _add_controls(self) -> None:
        self.model_box = ModelBox(self.published, self.parameters)
        self.model_box.edited.connect(self._on_model_edited)
        self.controlArea.layout().addWidget(self.model_box)
        cut_box = gui.checkBox(None, self, "cutting", "Cut into groups", callback=self._fit)
        cut_box.setToolTip("Raise Separation until the graph has a piece for each group.")
        self.model_box.layout().addRow(cut_box)

        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(self.controlArea, "Display", orientation=form)
        self.colors = DomainModel(valid_types=DomainModel.PRIMITIVE, placeholder="(Groups found)")
        self.color_combo = ComboBoxSearch(minimumContentsLength=12, activated=self._on_color_chosen)
        self.color_combo.setModel(self.colors)
        self.color_combo.setToolTip("Only the picture uses this. The fit never sees a target.")
        form.addRow("Color:", self.color_combo)
        self.direction_combos = QComboBox(), QComboBox()
        for label, combo in zip(("Across:", "Up:"), self.direction_combos, strict=True):
            combo.setToolTip("A direction of the embedding. The strongest come first.")
            combo.activated.connect(self._on_direction_chosen)
            form.addRow(label, combo)
        form.addRow(gui.checkBox(None, self, "shows_cuts", "Mark cut links", callback=self._show))

        box = gui.vBox(self.controlArea, "Steps")
        gui.checkBox(
            box, self, "by_update", "One update at a time", callback=self._on_stride_changed,
            tooltip="An iteration updates the embedding, then the graph, then the weights.",
        )  # fmt: skip
        top, bottom = gui.hBox(box), gui.hBox(box)
        self.back_button = gui.button(top, self, "Back", lambda: self._move(-1), autoDefault=False)
        self.step_button = gui.button(top, self, "Step", lambda: self._move(1), default=True)
        self.start_button = gui.button(
            bottom, self, "To Start", lambda: self._pause_at(0), autoDefault=False
        )
        self.run_button = gui.button(bottom, self, "Run", self._run_or_pause, autoDefault=False)
        # A presenter's remote control sends these keys.
        self.back_button.setShortcut(Qt.Key_PageUp)
        self.step_button.setShortcut(Qt.Key_PageDown)
        gui.rubber(self.controlArea)

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        if self.data is not None:  # the first table finds the step that was saved
            self.step = 0
        self.data = data
        self.colors.set_domain(None if data is None else data.domain)
        names = {variable.name: variable for variable in self.colors if hasattr(variable, "name")}
        target = data.domain.class_var if data and self.color != GROUPS else None
        shown = names.get(self.color, target if target in self.colors else None)
        self.color_combo.setCurrentIndex(self.colors.indexOf(shown) if shown else 0)
        self._fit()

    def _on_model_edited(self, published: bool, changes: dict[str, Any]) -> None:
        self.published, self.parameters = published, changes
        self._fit()

    def _on_color_chosen(self, index: int) -> None:
        self.color = getattr(self.colors[index], "name", GROUPS)
        self._show()

    def _on_direction_chosen(self) -> None:
        self.across, self.up = (combo.currentIndex() for combo in self.direction_combos)
        self._show()

    def _on_stride_changed(self) -> None:
        if self.moment:
            self._pause_at(self.moment.step)

    def _fit(self) -> None:
        self.cancel()
        self.timer.stop()
        self.Error.failed.clear()
        self.trace, self.notices = None, []
        for name in IDLE_IN_CUTTING:
            self.model_box.editors[name].setEnabled(not self.cutting)
        if self.data is not None:
            parameters = all_parameters(self.published, self.parameters)
            self.start(run, self.data, parameters, self.cutting)
        self._show_and_send()

    def on_partial_result(self, notices: tuple[Notice, ...]) -> None:
        self.notices = list(notices)

    def on_done(self, trace: Trace) -> None:
        self.trace = trace
        self.notices += narration.notices(trace)
        self._show_and_send()

    def on_exception(self, error: Exception) -> None:
        if isinstance(error, Unusable):
            self.notices.append(error.notice)
        else:
            self.Error.failed(exc_info=error)
        self._show_and_send()

    def _move(self, steps: int) -> None:
        if self.moment:
            self._pause_at(self.moment.step + steps * self.moment.stride)

    def _run_or_pause(self) -> None:
        if self.timer.isActive():
            self._move(0)
        elif moment := self.moment:
            pause = WHOLE_RUN * moment.stride // moment.trace.last
            self.timer.start(max(SHORTEST_PAUSE, min(pause, LONGEST_PAUSE)))
            self._go_to(0 if moment.step == moment.trace.last else moment.step + moment.stride)

    def _advance(self) -> None:
        if self.moment:
            self._go_to(self.moment.step + self.moment.stride)

    def _pause_at(self, step: int) -> None:
        self.timer.stop()
        self._go_to(step)

    def _go_to(self, step: int) -> None:
        assert self.trace and self.moment
        # One who looks at the end, and changes a setting, wants to see the new end.
        self.step = END if step >= self.trace.last else max(step, 0)
        before = self.moment.step
        self._show()
        if self.moment.step != before:
            self._send()

    def _present_moment(self, trace: Trace) -> Moment:
        stride, directions = 1 if self.by_update else UPDATES, trace.directions
        step = trace.last if self.step == END else min(self.step + -self.step % stride, trace.last)
        variable = self.colors[self.color_combo.currentIndex()]
        found = DiscreteVariable("Group found", group_names(trace.analysis.steered, Schema(), ()))
        coloring = Coloring(variable or found, trace.column(variable))
        places = (self.across, self.up) if max(self.across, self.up) < len(directions) else (0, -1)
        across, up = (directions[place] for place in places)
        return Moment(trace, step, stride, coloring, (across, up), self.shows_cuts)

    def _show(self) -> None:
        self.moment = moment = self._present_moment(self.trace) if self.trace else None
        self.board.set_moment(moment)
        self.show_notices(self.notices)
        for i, combo in enumerate(self.direction_combos):
            combo.clear()
            if moment:
                combo.addItems(map(tracing.direction_name, moment.trace.directions))
                combo.setCurrentText(tracing.direction_name(moment.directions[i]))
        has_more = bool(moment and moment.step < moment.trace.last)
        if not has_more:
            self.timer.stop()
        self.step_button.setEnabled(has_more)
        self.back_button.setEnabled(bool(moment and moment.step))
        self.start_button.setEnabled(bool(moment and moment.step))
        self.run_button.setEnabled(moment is not None)
        self.run_button.setText("Pause" if self.timer.isActive() else "Run")

    def _send(self) -> None:
        moment = self.moment
        self.Outputs.embedding.send(moment and tracing.embedding_table(moment.trace, moment.step))
        self.Outputs.weights.send(moment and tracing.weights_table(moment.trace, moment.step))

    def _show_and_send(self) -> None:
        self._show()
        self._send()

    def send_report(self) -> None:
        if self.moment is None:
            return
        trace = self.moment.trace
        fitted = f"{len(trace.analysis.fit.prepared.sampled):,} of {len(trace.data):,}"
        self.report_items(
            [*described(self.published, self.parameters, self.cutting), ("Rows fitted", fitted)]
        )
        self.report_raw("<style>.steps img { max-width: 100%; height: auto }</style>")
        self.report_raw(f'<div class="steps">{get_html_img(self.board.picture(PAPER))}</div>')
        self.report_caption(escape(self.board.sentence.text))

    def sizeHint(self) -> QSize:
        return super().sizeHint().expandedTo(QSize(1220, 630))

    def onDeleteWidget(self) -> None:
        self.timer.stop()
        self.shutdown()
        super().onDeleteWidget()
