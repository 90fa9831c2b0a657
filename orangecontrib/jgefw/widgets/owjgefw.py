"""The JGEFW widget."""

from dataclasses import replace
from typing import Any

from AnyQt.QtCore import QSize
from Orange.data import Table, Variable
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.score import Scorer
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import AttributeList, Input, Msg, Output, OWWidget
from orangewidget.utils.signals import LazyValue

from ..methods.jgefw.estimator import MAX_COLUMNS
from ..methods.jgefw.problem import MAX_CLUSTERS
from ..progress import Terms
from ..tables import JGEFWScorer, SelectJGEFW
from ..tables.analysis import Analysis
from ..tables.frozen import Frozen, find_frozen, freeze, frozen_notices, repick
from ..tables.notices import Notice
from ..tables.outputs import reduced_table
from ..tables.wording import groups_found
from .common.messages import show_notices
from .selector.advanced import AdvancedPanel, described
from .selector.controls import (
    AUTOMATIC,
    BEST_RANKED,
    FIXED,
    GROUPS,
    KEEP,
    SUGGESTED,
    THESE,
    ModeBox,
)
from .selector.reporting import write_report
from .selector.results import ResultsView
from .selector.runner import run


class OWJGEFW(OWWidget, ConcurrentWidgetMixin):
    name = "JGEFW"
    description = "Rank and select the informative features of data without labels."
    icon = "icons/JGEFW.svg"
    priority = 10
    keywords = "jgefw, unsupervised, feature selection, rank, score, filter, columns, noise"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        reduced_data = Output("Reduced Data", Table, default=True)
        scores = Output("Scores", Table, dynamic=False)
        features = Output("Features", AttributeList, dynamic=False)
        annotated_data = Output("Annotated Data", Table, dynamic=False)
        scorer = Output("Scorer", Scorer, dynamic=False)
        preprocessor = Output("Preprocessor", Preprocess, dynamic=False)

    settings_version = 1
    groups_mode: int = Setting(AUTOMATIC)
    n_groups: int = Setting(3)
    n_best: int = Setting(10)
    auto_apply: bool = Setting(True)
    # These belong to one workflow, and would surprise as the defaults of the next widget.
    keep_mode: int = Setting(SUGGESTED, schema_only=True)
    frozen: Frozen = Setting([], schema_only=True)
    include: list[str] = Setting([], schema_only=True)
    advanced: dict[str, Any] = Setting({}, schema_only=True)

    graph_name = "results.plots.shown.plotItem"

    class Error(OWWidget.Error):
        out_of_memory = Msg("There is not enough memory. Use fewer rows or features.")
        failed = Msg("Scoring failed unexpectedly; the details are below.")

    class Warning(OWWidget.Warning):
        stopped = Msg("Stopped before the features were scored. Press Start to run again.")
        nothing_chosen = Msg("No features are chosen. Tick some, or keep the suggested ones.")

    class Information(OWWidget.Information):
        frozen = Msg("The ticked features are kept, whatever their scores.")

    def __init__(self) -> None:
        OWWidget.__init__(self)
        ConcurrentWidgetMixin.__init__(self)
        self.analysis: Analysis | None = None
        self.chosen: list[int] = []
        self._needs_fit = False
        self._showing_frozen = False
        self._sent_choice: list[int] = []
        self._sent_scorer: dict[str, Any] = {}
        self._sent_preprocessor: dict[str, Any] = {}

        self._add_controls()
        self.results = ResultsView()
        self.results.model.picked.connect(self._on_picked)
        self.results.table.overruled.connect(self._on_overruled)
        self.results.plots.scores.cut_moved.connect(self._on_cut_moved)
        self.mainArea.layout().addWidget(self.results)
        self.commit.now()

    def _add_controls(self) -> None:
        self.groups_box = ModeBox(self, "Groups", "groups_mode", GROUPS, self._on_model_changed)
        self.groups_box.add_count("n_groups", (2, MAX_CLUSTERS), self._on_n_groups_changed)
        self.keep_box = ModeBox(self, "Keep", "keep_mode", KEEP, self._on_keep_mode_changed)
        self.keep_box.add_count("n_best", (1, MAX_COLUMNS), self._on_n_best_changed)
        self.advanced_panel = AdvancedPanel(self.advanced)
        self.advanced_panel.edited.connect(self._on_advanced_edited)
        self.controlArea.layout().addWidget(self.advanced_panel)
        gui.rubber(self.controlArea)
        box = gui.vBox(self.buttonsArea)
        self.run_button = gui.button(box, self, "Stop", self._on_run_clicked, autoDefault=False)
        gui.auto_apply(box, self)

    def sizeHint(self) -> QSize:
        return QSize(max(960, self.fontMetrics().horizontalAdvance("n" * 120)), 680)

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.analysis = None if data is None else Analysis(data)
        self._needs_fit = True
        self.commit.now()

    def _on_model_changed(self) -> None:
        self._needs_fit = True
        self.commit.deferred()

    def _on_n_groups_changed(self) -> None:
        self.groups_mode = FIXED
        self._on_model_changed()

    def _on_advanced_edited(self, changes: dict[str, Any]) -> None:
        self.advanced = changes
        self._on_model_changed()

    def _on_overruled(self, name: str, include: bool) -> None:
        self.include = [other for other in self.include if other != name] + [name] * include
        self._on_model_changed()

    def _on_keep_mode_changed(self) -> None:
        if self.keep_mode == THESE and self.chosen and not self._showing_frozen:
            self.frozen = freeze(self._variables(self.chosen))
        self._on_choice_changed()

    def _on_n_best_changed(self) -> None:
        self.keep_mode = BEST_RANKED
        self._on_choice_changed()

    def _on_cut_moved(self, count: int) -> None:
        self.n_best = count
        self._on_n_best_changed()

    def _on_picked(self, feature: int, picked: bool) -> None:
        frozen = self.frozen if self.keep_mode == THESE else freeze(self._variables(self.chosen))
        if self.analysis:
            ranks = self.analysis.ranking.ranks if self.analysis.ranking else None
            self.frozen = repick(frozen, self.analysis.data.domain, feature, picked, ranks)
        self.keep_mode = THESE
        self._on_choice_changed()

    def _on_choice_changed(self) -> None:
        self._refresh()
        self.commit.deferred()

    def _on_run_clicked(self) -> None:
        if self.task is None:
            self._needs_fit = True
            self.commit.now()
        else:
            self.cancel()
            self.Warning.stopped(shown=not (self.analysis and self.analysis.ranking))
            self._refresh()

    @gui.deferred
    def commit(self) -> None:
        if self._needs_fit:
            self._restart()
        self._refresh()
        self._send_sockets()
        self._send_choice()

    def _restart(self) -> None:
        self._needs_fit = False
        self.cancel()
        for message in (self.Error.out_of_memory, self.Error.failed, self.Warning.stopped):
            message.clear()
        self.Outputs.annotated_data.send(None)
        if self.analysis:
            self.analysis = Analysis(self.analysis.data)
            self.start(run, self.analysis.data, frozenset(self.include), self._model_parameters())
            # A frozen choice does not depend on the fit, so nothing downstream need wait for it.
            self.setInvalidated(self.keep_mode != THESE)

    def on_partial_result(self, result: Analysis | tuple[Terms, ...]) -> None:
        if not isinstance(result, Analysis):
            self.results.plots.convergence.set_history(result)
            return
        self.analysis = result
        self._refresh()
        if result.ranking is None:
            return
        if result.assessment is None:
            annotated = LazyValue[Table](result.ranking.annotated_table, length=len(result.data))
            self.Outputs.annotated_data.send(annotated)
            self.setInvalidated(False)  # downstream need not wait for the verdict
        if result.assessment is None and self.chosen != self._sent_choice:
            self._send_choice()
        else:
            self.Outputs.scores.send(result.scores_table(self._sent_choice))

    def on_done(self, _result: None) -> None:
        self._refresh()

    def on_exception(self, ex: Exception) -> None:
        if isinstance(ex, MemoryError):
            self.Error.out_of_memory()
        else:
            self.Error.failed(exc_info=ex)
        self._refresh()

    def _model_parameters(self) -> dict[str, Any]:
        return self.advanced | ({"n_clusters": self.n_groups} if self.groups_mode == FIXED else {})

    def _variables(self, features: list[int]) -> list[Variable]:
        return [self.analysis.data.domain.attributes[j] for j in features] if self.analysis else []

    def _choose(self) -> list[int]:
        if self.analysis and self.keep_mode == THESE:
            return find_frozen(self.frozen, self.analysis.data.domain)
        if self.analysis and self.analysis.ranking:
            count = self.n_best if self.keep_mode == BEST_RANKED else None
            return self.analysis.ranking.best(count).tolist()
        return []

    def _notices(self) -> list[Notice]:
        if self.analysis is None:
            return []
        notices = list(self.analysis.notices())
        if self.keep_mode != THESE:
            return notices
        if self.chosen:  # the frozen choice goes out even if the table cannot be scored
            notices = [replace(n, level="warning") if n.level == "error" else n for n in notices]
        return [*frozen_notices(self.frozen, self.analysis.data.domain), *notices]

    def _refresh(self) -> None:
        analysis, running = self.analysis, self.task is not None
        ranking = analysis.ranking if analysis else None
        self.chosen = self._choose()
        self._showing_frozen = self.keep_mode == THESE
        self.results.show_analysis(analysis, self.chosen, running)
        show_notices(self, self._notices())
        self.Warning.nothing_chosen(
            shown=bool(analysis) and self._showing_frozen and not self.frozen
        )
        self.Information.frozen(shown=self._showing_frozen and bool(self.chosen))

        self.groups_box.show_value(AUTOMATIC, groups_found(ranking) if ranking else None)
        self.keep_box.show_value(SUGGESTED, ranking.selector.n_suggested_ if ranking else None)
        self.keep_box.show_value(THESE, len(self.frozen) if self._showing_frozen else None)
        self.advanced_panel.show_spread(ranking.selector.spread_ if ranking else None)
        unfinished = analysis is not None and not (analysis.assessment or analysis.refusal)
        self.run_button.setText("Start" if unfinished and not running else "Stop")
        self.run_button.setEnabled(unfinished)

    def _send_sockets(self) -> None:
        """Rank and Test and Score refit whatever they get, so send only what has changed."""
        scorer = self._model_parameters() | {"include": tuple(self.include)}
        count = {"n_features_to_select": self.n_best} if self.keep_mode == BEST_RANKED else {}
        preprocessor: dict[str, Any] = scorer | count
        if scorer != self._sent_scorer:
            self.Outputs.scorer.send(JGEFWScorer(**scorer))
        if preprocessor != self._sent_preprocessor:
            self.Outputs.preprocessor.send(SelectJGEFW(**preprocessor))
        self._sent_scorer, self._sent_preprocessor = scorer, preprocessor

    def _send_choice(self) -> None:
        analysis, features = self.analysis, self._variables(self.chosen)
        self._sent_choice = self.chosen
        reduced = reduced_table(analysis.data, features) if analysis and features else None
        self.Outputs.reduced_data.send(reduced)
        self.Outputs.features.send(AttributeList(features) if features else None)
        self.Outputs.scores.send(analysis.scores_table(self.chosen) if analysis else None)

    def send_report(self) -> None:
        if self.analysis is None:
            return
        settings = [("Groups", self.groups_box.summary()), ("Keep", self.keep_box.summary())]
        settings += described(self.advanced)
        write_report(self, self.results, self.analysis, self.chosen, settings, self._notices())

    def onDeleteWidget(self) -> None:
        self.shutdown()
        super().onDeleteWidget()
