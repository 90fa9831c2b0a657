"""The Compare Selectors widget: the paper's experiment on the user's own table."""

from AnyQt.QtCore import QSignalBlocker, QSize, Qt
from AnyQt.QtWidgets import QSplitter
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output, OWWidget

from ..tables.comparison import (
    ALL,
    MEASURES,
    METHODS,
    RANDOM,
    RECOVERED,
    SENSITIVITY,
    Comparable,
    Entry,
    Outcome,
    results_table,
)
from ..tables.notices import Notice, Unusable, counted, listed
from ..tables.result.reduced import reduced_table
from .common.background import BackgroundMixin
from .common.later_release import TolerantSettingsHandler
from .common.window import Window
from .compare.controls import MethodList
from .compare.plots import CurvePlot, HeatMap, OutcomePlot, Point
from .compare.runner import Protocol, run
from .compare.summary import Summary

CURVES, HEAT_MAP = range(2)
RANGE_LABELS = {"first_count": "From:", "last_count": "To:", "count_step": "Step:"}
COUNTS = range(1, 100_000)


def _is_point(selection: object) -> bool:
    match selection:
        case (str(method), "", _, int()):
            return method in METHODS
        case ("JGEFW", str(parameter), value, int()):
            return value in SENSITIVITY.get(parameter, ())
    return False


class OWCompare(Window, BackgroundMixin):
    name = "Compare Selectors"
    description = "Compare unsupervised feature selectors by what their features keep of a table."
    icon = "icons/CompareSelectors.svg"
    priority = 20
    keywords = "compare selectors, feature selection, unsupervised, benchmark, jgefw, sensitivity"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        results = Output("Results", Table, default=True, dynamic=False)
        reduced_data = Output("Reduced Data", Table)

    class Error(OWWidget.Error):
        failed = Msg("The comparison failed unexpectedly.")

    class Warning(OWWidget.Warning):
        stopped = Msg("Stopped before {}. Press Resume to go on.")
        counts_replaced = Msg("No number of features in your range suits this table; using {}.")

    class Information(OWWidget.Information):
        counts_cut = Msg("The table has only {} to choose from.")
        chosen = Msg("Reduced Data holds the best {} of {}.")
        chosen_with_labels = Msg(
            "Reduced Data was chosen with the labels, so its score is optimistic.\n"
            "It holds the best {} of {}."
        )

    settingsHandler = TolerantSettingsHandler()
    settings_version = 1
    methods: list[str] = Setting(
        ["JGEFW", "LaplacianScore", "MCFS", "NDFS", "KMeansANOVA", RANDOM, ALL], known=METHODS
    )
    auto_counts = Setting(True)
    first_count = Setting(20, known=COUNTS)
    last_count = Setting(100, known=COUNTS)
    count_step = Setting(10, known=COUNTS)
    n_runs = Setting(10, known=COUNTS)
    standardize = Setting(True)
    measure = Setting("ACC", known=MEASURES)
    parameter = Setting("beta", known=SENSITIVITY)
    view = Setting(CURVES, schema_only=True, known=(CURVES, HEAT_MAP))
    # The picked point: method, changed parameter or "", its value, and number of features.
    selection = Setting(None, schema_only=True, known=_is_point)

    graph_name = "plot.plotItem"

    def __init__(self) -> None:
        OWWidget.__init__(self)
        BackgroundMixin.__init__(self)
        self.data: Table | None = None
        self.comparable: Comparable | None = None
        self.finished_entries: dict[Entry, Outcome | Notice] = {}
        self.refusal: Notice | None = None
        self._add_controls()
        self._add_views()
        self.open_at_full_size()
        self._show()

    def _add_controls(self) -> None:
        self.method_list = MethodList(self.methods, self._on_methods_changed)
        gui.vBox(self.controlArea, "Methods").layout().addWidget(self.method_list)

        spin = {"callback": self._start_over, "keyboardTracking": False, "alignment": Qt.AlignRight}
        box = gui.vBox(self.controlArea, "Numbers of Features")
        gui.checkBox(box, self, "auto_counts", "Suit the table", callback=self._start_over)
        self.range_box = gui.vBox(box)
        for name, label in RANGE_LABELS.items():
            gui.spin(self.range_box, self, name, 1, 99_999, label=label, **spin)

        box = gui.vBox(self.controlArea, "Scoring")
        combo = {"sendSelectedValue": True, "orientation": Qt.Horizontal}
        gui.comboBox(
            box, self, "measure", label="Measure:", items=MEASURES, callback=self._show,
            tooltip="ACC: the share of rows in the cluster that matches their class.\n"
            "NMI: how much the clusters tell about the classes.\n"
            "Recovered: the share of the related features that the kept features can rebuild.\n"
            "ACC and NMI need a categorical target.",
            **combo,
        )  # fmt: skip
        self.kmeans_box = box = gui.vBox(box)
        gui.spin(box, self, "n_runs", 1, 1000, label="k-means runs:", **spin)
        gui.checkBox(
            box, self, "standardize", "Standardize features", callback=self._start_over,
            tooltip="Give numeric features equal say in k-means. The selectors always do.",
        )  # fmt: skip
        gui.rubber(self.controlArea)
        self.stop_button = gui.button(
            self.buttonsArea, self, "Stop", callback=self._stop_or_resume, autoDefault=False
        )

    def _add_views(self) -> None:
        self.curves, self.heat_map, self.summary = CurvePlot(), HeatMap(), Summary()
        self.tabs = gui.tabWidget(self.mainArea)
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.curves)
        splitter.addWidget(self.summary)
        splitter.setStretchFactor(0, 1)
        gui.createTabPage(self.tabs, "Methods").layout().addWidget(splitter)
        page = gui.createTabPage(self.tabs, "JGEFW Sensitivity")
        row = gui.hBox(page)
        gui.comboBox(
            row, self, "parameter", label="Vary:", items=list(SENSITIVITY), callback=self._update,
            sendSelectedValue=True, orientation=Qt.Horizontal,
            tooltip="Under Advanced in the JGEFW widget, beta is Separation\n"
            "and gamma is Feature fit.",
        )  # fmt: skip
        gui.rubber(row)
        page.layout().addWidget(self.heat_map, 1)
        self.tabs.setCurrentIndex(self.view)
        self.tabs.currentChanged.connect(self._on_view_changed)
        self.curves.picked.connect(self._on_picked)
        self.heat_map.picked.connect(self._on_picked)

    @property
    def plot(self) -> OutcomePlot:
        return self.heat_map if self.view == HEAT_MAP else self.curves

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data, self.comparable = data, None
        self._start_over()

    def _on_methods_changed(self) -> None:
        self.methods = self.method_list.ticked()
        self._update()

    def _on_view_changed(self, view: int) -> None:
        self.view = view
        self._update()

    def _on_picked(self, point: Point | None) -> None:
        self.selection = point and (*point.entry, point.n_features)
        self._show()
        self._send_reduced_data()

    def _stop_or_resume(self) -> None:
        if self.task is None:
            self._update()
        else:
            self.cancel()
            self._show_and_send()

    def _protocol(self) -> Protocol:
        asked = range(self.first_count, self.last_count + 1, self.count_step)
        return Protocol(None if self.auto_counts else asked, self.n_runs, self.standardize)

    def _measure(self) -> str:
        """The user's choice, which a table without classes overrules but does not change."""
        possible = self.comparable.measures if self.comparable else MEASURES
        return self.measure if self.measure in possible else RECOVERED

    def _picked(self) -> Point | None:
        return self.selection and Point(Entry(*self.selection[:3]), self.selection[3])

    def _entries(self) -> list[Entry]:
        """What is ticked, what the heat map shows, and the source of Reduced Data."""
        entries = [Entry(method) for method in METHODS if method in self.methods]
        if self.view == HEAT_MAP:
            entries += [Entry("JGEFW", self.parameter, v) for v in SENSITIVITY[self.parameter]]
        picked = self._picked()
        if picked and picked.entry.parameter and picked.entry not in entries:
            entries.append(picked.entry)
        return entries

    def _missing(self) -> list[Entry]:
        if self.data is None or self.refusal or self.Error.failed.is_shown():
            return []
        return [entry for entry in self._entries() if entry not in self.finished_entries]

    def _outcomes(self) -> dict[Entry, Outcome]:
        results = ((entry, self.finished_entries.get(entry)) for entry in self._entries())
        return {entry: result for entry, result in results if isinstance(result, Outcome)}

    def _start_over(self) -> None:
        self.finished_entries, self.refusal = {}, None
        self.Error.failed.clear()
        self._update()

    def _update(self) -> None:
        self.cancel()
        if missing := self._missing():
            self.start(run, self.data, self.comparable, self._protocol(), missing)
        self._show_and_send()

    def on_partial_result(self, result: Comparable | dict[Entry, Outcome | Notice]) -> None:
        if isinstance(result, Comparable):
            self.comparable = result
        else:
            self.finished_entries |= result
        self._show()

    def on_done(self, _: None) -> None:
        self._show_and_send()

    def on_exception(self, error: Exception) -> None:
        if isinstance(error, Unusable):
            self.refusal = error.notice
        else:
            self.Error.failed(exc_info=error)
        self._show_and_send()

    def _show_and_send(self) -> None:
        self._show()
        outcomes = self._outcomes()
        table = results_table(outcomes, self.comparable) if self.comparable and outcomes else None
        self.Outputs.results.send(table)
        self._send_reduced_data()

    def _show(self) -> None:
        outcomes, picked, measure = self._outcomes(), self._picked(), self._measure()
        plain = {entry: outcome for entry, outcome in outcomes.items() if not entry.parameter}
        varied = {e: outcome for e, outcome in outcomes.items() if e.parameter == self.parameter}
        self.curves.show_outcomes(plain, measure, picked)
        self.summary.show_outcomes(plain, measure)
        self.heat_map.parameter = self.parameter
        self.heat_map.show_outcomes(varied, measure, picked)
        self._show_counts()
        self.controls.measure.setCurrentText(measure)
        self.controls.measure.setEnabled(not self.comparable or len(self.comparable.measures) > 1)
        self.kmeans_box.setEnabled(measure != RECOVERED)

        missing = self._missing()
        is_stopped = bool(missing) and self.task is None
        self.stop_button.setEnabled(bool(missing))
        self.stop_button.setText("Resume" if is_stopped else "Stop")
        self.Warning.stopped(listed([entry.label for entry in missing]), shown=is_stopped)
        results = [self.refusal, *map(self.finished_entries.get, self._entries())]
        failures = [result for result in results if isinstance(result, Notice)]
        self.show_notices([*failures, *(self.comparable.notices if self.comparable else ())])

    def _show_counts(self) -> None:
        self.range_box.setEnabled(not self.auto_counts)
        self.Warning.counts_replaced.clear()
        self.Information.counts_cut.clear()
        shown = self.first_count, self.last_count, self.count_step
        if self.comparable:
            protocol, n_features = self._protocol(), len(self.comparable.features)
            counts = protocol.counts(n_features)
            if protocol.asked is None:
                shown = counts[0], counts[-1], counts.step
            elif not protocol.asked or protocol.asked.start > n_features:
                self.Warning.counts_replaced(f"{counts[0]} to {counts[-1]}")
            elif counts != protocol.asked:
                self.Information.counts_cut(counted(n_features, "usable feature"))
        for name, value in zip(RANGE_LABELS, shown, strict=True):
            # The settings keep the user's own range, and what is being typed is left alone.
            if (spin := getattr(self.controls, name)).value() != value:
                with QSignalBlocker(spin):
                    spin.setValue(value)

    def _send_reduced_data(self) -> None:
        picked, reduced = self._picked(), None
        outcome = self._outcomes().get(picked.entry) if picked else None
        self.Information.chosen.clear()
        self.Information.chosen_with_labels.clear()
        if self.comparable and picked and outcome and picked.n_features in outcome.counts:
            kept = outcome.features[outcome.counts.index(picked.n_features)]
            features = [self.comparable.features[j] for j in kept]
            reduced = reduced_table(self.data, features, self.comparable.columns.identifiers)
            by_labels = self._measure() != RECOVERED
            message = self.Information.chosen_with_labels if by_labels else self.Information.chosen
            message(counted(len(kept), "feature"), picked.entry.label)
        self.Outputs.reduced_data.send(reduced)

    def send_report(self) -> None:
        if self.comparable is None:
            return
        counts = self._protocol().counts(len(self.comparable.features))
        items = [("Numbers of features", f"{counts[0]} to {counts[-1]} in steps of {counts.step}")]
        if self._measure() == RECOVERED:
            items += [
                ("Measure", "share of the related features recovered, in rows that were left out")
            ]
        else:
            items += [
                ("Runs of k-means", str(self.n_runs)),
                ("Features in k-means", "standardized" if self.standardize else "as given"),
            ]
        self.report_items(items)
        self.report_plot()
        self.report_table("Summary", self.summary)
        if "DSRMR" in self.methods:
            self.report_caption("DSRMR-style is reconstructed from the abstract of DSRMR's paper.")

    def sizeHint(self) -> QSize:
        return super().sizeHint().expandedTo(QSize(880, 620))

    def onDeleteWidget(self) -> None:
        self.shutdown()
        super().onDeleteWidget()
