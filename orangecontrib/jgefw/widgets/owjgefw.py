"""The JGEFW widget."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from AnyQt.QtCore import QSize
from AnyQt.QtWidgets import QApplication, QToolButton
from Orange.base import Learner, Model
from Orange.data import Domain, Table
from Orange.preprocess.preprocess import Preprocess
from Orange.preprocess.score import Scorer
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.concurrent import TaskState
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import AttributeList, Input, Msg, Output, OWWidget

from ..methods.jgefw import MAX_COLUMNS
from ..progress import Progress
from ..ranking.steering import AUTO, Mark
from ..tables.notices import Notice, Unusable
from ..tables.recipe import FOCUS, FROZEN, PER_THEME, Recipe, Typed
from ..tables.result.analysis import Analysis
from ..tables.result.answers import Answers
from ..tables.result.frozen import freeze, not_found, repick
from ..tables.result.key import Edits, Key
from ..tables.result.naming import renamed
from ..tables.text.headline import measure
from ..tables.text.labeling import Step, with_step
from ..tables.text.messages import messages
from ..upgrades import upgrade_settings
from .common.later_release import TolerantSettingsHandler
from .common.plotting import plain_tooltip
from .common.report import report_style
from .common.window import Window
from .selector import controls, edits
from .selector.advanced import AdvancedPanel
from .selector.controls import BEST_RANKED, FIXED
from .selector.reading_dialog import ReadingDialog
from .selector.reporting import write_report
from .selector.results import ResultsView
from .selector.saving import N_BEST, N_GROUPS, N_PER_THEME, opened, saved
from .selector.sending import outputs_of
from .selector.session import Session


def _are_steps(item: tuple[str, list[list[float]]]) -> bool:
    return all(len(step) == len(Step._fields) for step in item[1])


class OWJGEFW(Window):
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
        annotated_data = Output("Annotated Data", Table)
        scorer = Output("Scorer", Scorer, dynamic=False)
        preprocessor = Output("Preprocessor", Preprocess, dynamic=False)
        model = Output("Model", Model)  # dynamic, since Nomogram takes only classifiers
        learner = Output("Learner", Learner, dynamic=False)

    settingsHandler = TolerantSettingsHandler()
    settings_version = 5
    auto_apply: bool = Setting(True)
    # What two spin boxes show, even while their mode is not chosen.
    n_groups: int = Setting(3, known=N_GROUPS)
    n_best: int = Setting(10, known=N_BEST)
    # These belong to one workflow, and would surprise as the defaults of the next widget.
    recipe: dict[str, Any] = Setting({}, schema_only=True, cleaned=lambda own: saved(opened(own)))
    image_width: int | None = Setting(None, schema_only=True, known=range(MAX_COLUMNS + 1))
    image_columns: int | None = Setting(None, schema_only=True)  # which table has that width
    # For each column in focus, the figure at some numbers of known rows.
    steps: dict[str, list[list[float]]] = Setting({}, schema_only=True, known=_are_steps)
    savedWidgetGeometry: bytes | None = Setting(None, schema_only=True)

    feature_link = "See how it is read..."
    graph_name = "results.slide.plotItem"

    class Error(OWWidget.Error):
        out_of_memory = Msg("There is not enough memory. Use fewer rows or features.")
        failed = Msg("Scoring failed unexpectedly; the details are below.")

    class Warning(OWWidget.Warning):
        no_focus = Msg(
            "Choose a column under Aim. Until then, the aim is to find structure.\n"
            "If the table has none, start one in the Rows tab."
        )
        stopped = Msg("Stopped before the features were scored. Press Start to run again.")

    class Information(OWWidget.Information):
        frozen = Msg("The ticked features are kept, whatever their scores.")

    @classmethod
    def migrate_settings(cls, settings: dict[str, Any], version: int | None) -> None:
        upgrade_settings(settings, version or 0)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.asked: Recipe = opened(self.recipe)
        self.recipe = saved(self.asked)
        self._session = Session(self)
        self._sent: dict[str, object] = {}
        self._refused: list[Notice] = []  # the latest edit, if it could not be made
        self._add_controls()
        self._add_results()
        self._session.changed.connect(self._refresh)
        self._session.progressed.connect(self._on_progress)
        self._session.failed.connect(self.show_failure)
        self.open_at_full_size()
        self.commit.now()

    def _add_controls(self) -> None:
        self.aim_box, self.adjust_box = controls.AimBox(), controls.AdjustBox()
        self.aim_box.edited.connect(self._aim_at)
        self.keep_box = controls.ModeBox("Keep", controls.KEEP)
        self.keep_box.add_count(PER_THEME, self.asked.n_per_theme, N_PER_THEME)
        self.keep_box.add_count(BEST_RANKED, self.n_best, N_BEST)
        self.keep_box.chosen.connect(self._on_keep_chosen)
        tip = "Freeze the features that are ticked now, in place of the saved list."
        self.refreeze_button = QToolButton(text="Replace", toolTip=plain_tooltip(tip))
        self.refreeze_button.clicked.connect(self._freeze)
        self.keep_box.add_beside(FROZEN, self.refreeze_button)
        self.groups_box = controls.ModeBox("Groups", controls.GROUPS)
        self.groups_box.add_count(FIXED, self.n_groups, N_GROUPS)
        self.groups_box.chosen.connect(self._on_groups_chosen)
        self.adjust_box.picked.connect(lambda names: self._change(adjust_for=tuple(names)))
        self.adjust_box.size_box.clicked.connect(lambda on: self._change(adjust_size=on))
        self.adjust_box.bunch_box.clicked.connect(lambda on: self._change(merge_bunches=on))
        self.advanced_panel = AdvancedPanel(dict(self.asked.advanced))
        self.advanced_panel.edited.connect(lambda changes: self._change(advanced=changes))
        for box in self.aim_box, self.keep_box, self.groups_box, self.adjust_box:
            self.controlArea.layout().addWidget(box)
        self.controlArea.layout().addWidget(self.advanced_panel)
        self._show_recipe()
        gui.rubber(self.controlArea)
        box = gui.vBox(self.buttonsArea)
        self.run_button = gui.button(box, self, "Stop", self._on_run_clicked, autoDefault=False)
        gui.auto_apply(box, self)

    def _add_results(self) -> None:
        self.results = results = ResultsView()
        results.model.picked.connect(self._on_picked)
        results.table.marked.connect(self._on_marked)
        results.table.overruled.connect(self._on_overruled)
        results.table.opened.connect(self._open_reading)
        for links in results.shared, self.message_bar:
            links.linkActivated.connect(lambda feature: self._open_reading([int(feature)]))
        results.table.adjusted_for.connect(self._on_adjusted_for)
        results.table.focused_on.connect(lambda js: self._aim_at(FOCUS, self._names(js)))
        results.clear_button.clicked.connect(self._on_clear_clicked)
        results.figure_plot.cut_moved.connect(lambda n: self._change(count=n))
        results.groups.options.chosen.connect(lambda count: self._change(n_groups=count))
        results.groups.table.typed.connect(self._on_group_named)
        results.themes.count.valueChanged.connect(lambda n: self._change(n_themes=n or AUTO))
        results.themes.reset_button.clicked.connect(lambda: self._change(own_themes=()))
        results.themes.table.typed.connect(partial(self._edit_themes, Key.renamed))
        results.themes.turned.connect(partial(self._edit_themes, Key.turned))
        results.themes.pasted.connect(partial(self._edit_themes, Key.pasted))
        results.themes.reversed.connect(
            lambda theme, js: self._edit_themes(Key.reversed, theme, self._names(js))
        )
        for moved in results.themes.moved, results.table.moved:
            moved.connect(lambda js, to: self._edit_themes(Key.moved, self._names(js), to))
        results.rows.typed.connect(self._on_typed)
        results.rows.started.connect(self._on_started)
        results.rows.kind_chosen.connect(self._on_kind_chosen)
        results.positions.width_edited.connect(self._on_width_edited)
        self.mainArea.layout().addWidget(results)

    def sizeHint(self) -> QSize:
        return QSize(max(1120, self.fontMetrics().horizontalAdvance("n" * 140)), 640)

    @property
    def analysis(self) -> Analysis:
        return self._session.state.analysis

    @property
    def task(self) -> TaskState | None:
        return self._session.slow.task or self._session.quick.task

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data, self._refused = data, []
        if self.image_columns is None and self.image_width is not None:
            self.image_columns = self._columns_checksum()
        self._restart()
        self._show_recipe()
        self.commit.now()

    def _show_recipe(self) -> None:
        self.aim_box.show_recipe(self.asked, self.analysis.data.domain)
        self.adjust_box.show_recipe(self.asked, self.analysis.data.domain)
        self.keep_box.show_count(self.asked.count, BEST_RANKED)
        self.groups_box.show_count(self.asked.n_groups, FIXED)
        self.n_best = self.keep_box.spins[BEST_RANKED].value()
        self.n_groups = self.groups_box.spins[FIXED].value()

    def _change(self, **fields: Any) -> None:
        """The window follows the recipe at once. A new fit, and the outputs, wait for Apply."""
        before, self.asked = self.asked, replace(self.asked, **fields)
        self.recipe, self._refused = saved(self.asked), []
        self._show_recipe()
        if self.asked != before:
            self.commit.deferred()
        if not self.auto_apply:
            self._session.update(recipe=self.asked)

    def _on_overruled(self, features: list[int]) -> None:
        names = self._names(features)
        self._change(readings=edits.overruled(self.asked, names, self.analysis.recipe))

    def _open_reading(self, features: list[int]) -> None:
        if (columns := self.analysis.columns) is None:
            return
        if popup := QApplication.activePopupWidget():
            popup.close()
        dialog = ReadingDialog(self, columns, features)
        dialog.chosen.connect(partial(self._read_as, columns.data.domain))
        dialog.open()

    def _read_as(self, domain: Domain, features: list[int], answers: Answers | None) -> None:
        self._change(readings=edits.read_as(self.asked, domain, features, answers))

    def _on_adjusted_for(self, features: list[int]) -> None:
        self._change(adjust_for=(*dict.fromkeys([*self.asked.adjust_for, *self._names(features)]),))

    def _aim_at(self, aim: str, names: list[str]) -> None:
        """On turning to Focus, the target is the likeliest column."""
        if aim == FOCUS != self.asked.aim and not names:
            names = [target.name for target in self.analysis.data.domain.class_vars[:1]]
        self._change(aim=aim, focus_on=tuple(names) if aim == FOCUS else ())

    def _on_typed(self, typed: tuple[Typed, ...]) -> None:
        """For the column that the Rows tab shows, which may lag behind the one asked for."""
        self._change(typed=edits.with_typed(self.asked, self.analysis.focus_name, typed))

    def _on_started(self, name: str, kind: str) -> None:
        """A column that exists is focused on as it is."""
        if name in self.analysis.data.domain or name in self.asked.own_columns:
            self._aim_at(FOCUS, [name])
        else:
            started, readings = (*self.asked.started, name), edits.as_kind(self.asked, name, kind)
            self._change(aim=FOCUS, focus_on=(name,), started=started, readings=readings)

    def _on_kind_chosen(self, kind: str) -> None:
        self._change(readings=edits.as_kind(self.asked, self.analysis.focus_name, kind))

    def _steps(self) -> list[Step]:
        """Another set of features is another table, and begins anew."""
        if not (name := self.analysis.focus_name):
            return []
        key = f"{self._columns_checksum()} {measure(self.analysis).label} {name}"
        steps = with_step([Step._make(own) for own in self.steps.get(key, ())], self.analysis)
        if steps:
            self.steps = self.steps | {key: [[*own] for own in steps]}
        return steps

    def _on_keep_chosen(self, mode: str) -> None:
        counts = {mode: spin.value() for mode, spin in self.keep_box.spins.items()}
        if mode == FROZEN and not (self.asked.frozen or self.asked.is_frozen):
            self._freeze()
        else:
            count = counts[mode] if mode == BEST_RANKED else mode
            self._change(count=count, n_per_theme=counts[PER_THEME])

    def _on_groups_chosen(self, mode: str) -> None:
        self._change(n_groups=self.groups_box.spins[mode].value() if mode == FIXED else mode)

    def _freeze(self) -> None:
        """The ticks, which may be ahead of the choice. A short form keeps its scales."""
        rows, is_form = self.results.model.rows, self.asked.is_per_theme
        ticked = sorted(rows.chosen, key=lambda j: rows.analysis.ranks[j])
        frozen, themes = freeze(self.analysis.variables[j] for j in ticked), self.asked.own_themes
        if is_form and self.analysis.is_ranked:
            themes = self._key().pinned(self._names(ticked), self.analysis.choice.scales.ends)
        self._change(count=FROZEN, frozen=frozen, is_frozen_form=is_form, own_themes=themes)

    def _on_picked(self, features: list[int], picked: bool) -> None:
        if self.asked.is_frozen:
            domain, ranks = self.analysis.data.domain, self.analysis.ranks
            self._change(frozen=repick(self.asked.frozen, domain, features, picked, ranks))
        else:
            self._on_marked(features, Mark.ALWAYS if picked else Mark.NEVER)

    def _on_marked(self, features: list[int], given: Mark | None) -> None:
        marks = {**self.asked.marks, **dict.fromkeys(self._names(features), given)}
        self._change(marks={name: mark for name, mark in marks.items() if mark})

    def _on_clear_clicked(self) -> None:
        if self.asked.is_frozen:
            lacking = {*not_found(self.asked.frozen, self.analysis.data.domain)}
            self._change(frozen=tuple(own for own in self.asked.frozen if own not in lacking))
        else:
            self._change(marks={})

    def _on_group_named(self, group: int, name: str) -> None:
        if self.analysis.is_ranked:
            steered, schema = self.analysis.steered, self.analysis.columns.scored
            self._change(group_names=renamed(steered, schema, self.asked.group_names, group, name))

    def _edit_themes(self, edit: Callable[..., Edits], *arguments: Any) -> None:
        if self.analysis.is_ranked:
            try:
                self._change(own_themes=edit(self._key(), *arguments))
            except Unusable as error:
                self._refused = [replace(error.notice, level="warning")]
            self._refresh()

    def _key(self) -> Key:
        """That of the choice may still lack the latest change."""
        return Key.of(self.analysis.steered, self.analysis.columns.scored, self.asked.own_themes)

    def _on_width_edited(self, width: int) -> None:
        self.image_width, self.image_columns = width, self._columns_checksum()
        self._refresh()

    def _on_run_clicked(self) -> None:
        if self._session.slow.task:
            self.Warning.stopped(shown=not self.analysis.steered)
            self._session.update(is_stopped=True)
        elif self.analysis.steered and self._is_fitted_as_asked():
            self._clear_failures()
            self._session.update(is_stopped=False)
        else:
            self._restart()
            self.commit.now()

    def _on_progress(self, progress: Progress) -> None:
        if self.processingState:
            self.progressBarSet(100 * progress.fraction)
        self.setStatusMessage(progress.phase)
        if self._session.state.is_fitting:
            self.results.convergence.set_history(progress.history)

    @gui.deferred
    def commit(self) -> None:
        if self._is_fitted_as_asked():
            self._session.update(recipe=self.asked, applied=self.asked)
        else:
            self._restart()

    def _restart(self) -> None:
        self._clear_failures()
        self._session.restart(self.data, self.asked)

    def _clear_failures(self) -> None:
        for message in (self.Error.out_of_memory, self.Error.failed, self.Warning.stopped):
            message.clear()

    def _width(self) -> int | None:
        is_own = self.image_width is not None and self.image_columns == self._columns_checksum()
        return self.image_width if is_own else None

    def _columns_checksum(self) -> int | None:
        if self.data is None:
            return None
        names = "\n".join(feature.name for feature in self.data.domain.attributes)
        return zlib.crc32(names.encode(errors="replace"))

    def _names(self, features: list[int]) -> list[str]:
        return [self.analysis.variables[j].name for j in features]

    def _is_fitted_as_asked(self) -> bool:
        domain = (self.analysis.data if self.data is None else self.data).domain
        return self.asked.of_the_fit(domain) == self.analysis.recipe

    def _refresh(self) -> None:
        state, analysis = self._session.state, self.analysis
        self.results.show_state(state, self._width(), bool(self.task))
        self.results.show_typed(state, self.asked, self._steps(), bool(self.task))
        self.show_notices([*self._refused, *messages(analysis)])
        self.Information.frozen(shown=self.asked.is_frozen and bool(analysis.kept))
        is_awaited = self.asked.aim == FOCUS and not self.asked.focus_on
        self.Warning.no_focus(shown=is_awaited and state.has_data)
        self._refresh_controls()
        for name, (source, value) in outputs_of(state).items():
            if source != self._sent.get(name):
                self._sent[name] = source
                getattr(self.Outputs, name).send(value)
        self.setInvalidated(not state.is_output_ready)
        if not self._session.slow.task:
            self.setStatusMessage("")

        # Orange holds back other widgets while a progress bar runs. So there is none for the
        # check, nor for a fit on which a frozen choice does not depend.
        is_awaited = state.is_fitting and not state.applied.is_frozen
        if is_awaited != bool(self.processingState):
            (self.progressBarInit if is_awaited else self.progressBarFinished)()

    def _refresh_controls(self) -> None:
        analysis, asked, is_ranked = self.analysis, self.asked, self.analysis.is_ranked
        found: object = None
        if is_ranked and analysis.choice.recipe.n_groups == AUTO:
            found = analysis.groups.count if analysis.groups.count > 1 else "none found"
        self.groups_box.show_value(AUTO, found)
        self.keep_box.show_value(AUTO, analysis.choice.n_suggested if is_ranked else None)
        if is_ranked:
            is_offered = bool(analysis.choice.key.own)
        else:
            is_offered = not (self.task and self.keep_box.buttons[PER_THEME].isHidden())
        self.keep_box.offer(PER_THEME, is_offered and not asked.focus_on)
        self.groups_box.setVisible(asked.is_for_groups)
        self.keep_box.show_value(FROZEN, len(asked.frozen) or None)
        self.refreeze_button.setVisible(bool(is_ranked and asked.frozen) and not asked.is_frozen)
        in_bunches = is_ranked and analysis.fit.prepared.in_bunches
        self.adjust_box.bunch_box.setVisible(in_bunches or not asked.merge_bunches)
        model = analysis.fit.solved if is_ranked else None
        self.advanced_panel.show_spread(model.spread if model else None)
        can_start = self._session.state.is_unfinished and not self.task
        self.run_button.setText("Start" if can_start else "Stop")
        self.run_button.setVisible(can_start or bool(self._session.slow.task))
        self.run_button.setEnabled(can_start or bool(self._session.slow.task))

    def send_report(self) -> None:
        if self._session.state.has_data:
            with report_style(self):
                write_report(self, self.results, self.analysis)

    def onDeleteWidget(self) -> None:
        self._session.shutdown()
        self._sent.clear()
        super().onDeleteWidget()
